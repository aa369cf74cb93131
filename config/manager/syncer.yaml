apiVersion: apps/v1
kind: Deployment
metadata:
  name: capn-syncer
  namespace: capn-system
  labels:
    app.kubernetes.io/name: capn-syncer
spec:
  replicas: ${CAPN_SYNCER_REPLICAS:=1}
  selector:
    matchLabels:
      app.kubernetes.io/name: capn-syncer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: capn-syncer
    spec:
      serviceAccountName: capn-syncer
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: capn-syncer
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
      containers:
        - name: syncer
          # `make release` puts the real name here.
          image: capn
          imagePullPolicy: IfNotPresent
          args:
            - syncer
            - --leader-elect
            - --log-level=${CAPN_LOG_LEVEL:=info}
          env:
            - name: NODE_OPTIONS
              value: --max-semi-space-size=8
            # As for the manager, but with a threshold above the size of the buffers that the gateway relays.
            - name: GLIBC_TUNABLES
              value: glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=131072
            # Its name in the Leases by which replicas share the tenants out.
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - name: gateway
              containerPort: 10250
            - name: diagnostics
              containerPort: 8080
          startupProbe:
            httpGet: {path: /readyz, port: diagnostics}
            periodSeconds: 1
            failureThreshold: 600
          readinessProbe:
            httpGet: {path: /readyz, port: diagnostics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: diagnostics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
---
apiVersion: v1
kind: Service
metadata:
  name: capn-gateway
  namespace: capn-system
spec:
  selector:
    app.kubernetes.io/name: capn-syncer
  ports:
    - name: gateway
      port: 10250
      targetPort: gateway
