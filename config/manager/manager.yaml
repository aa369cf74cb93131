apiVersion: apps/v1
kind: Deployment
metadata:
  name: capn-controller-manager
  namespace: capn-system
  labels:
    app.kubernetes.io/name: capn-controller-manager
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: capn-controller-manager
  template:
    metadata:
      labels:
        app.kubernetes.io/name: capn-controller-manager
    spec:
      serviceAccountName: capn-manager
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
      containers:
        # clusterctl looks for this name.
        - name: manager
          # `make release` puts the real name here.
          image: capn
          imagePullPolicy: IfNotPresent
          args:
            - manager
            - --leader-elect
            - --log-level=${CAPN_LOG_LEVEL:=info}
            - --service-cidr=${CAPN_SERVICE_CIDR:=auto}
            - --image-registry=${CAPN_IMAGE_REGISTRY:=registry.k8s.io}
          env:
            # V8 would otherwise grow its young generation to tens of MiB during a burst, and keep it.
            - name: NODE_OPTIONS
              value: --max-semi-space-size=2
            # glibc would otherwise keep what V8's compiler threads have freed, which is a quarter of the process.
            - name: GLIBC_TUNABLES
              value: glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=32768
            # Backup and restore Jobs run this pod's image.
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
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
              memory: 100Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
