apiVersion: v1
kind: Namespace
metadata: { name: traefik }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: traefik, namespace: traefik }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: traefik }
rules:
  - { apiGroups: [""], resources: [configmaps, namespaces, nodes, pods, secrets, services], verbs: [get, list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingressclasses, ingresses], verbs: [get, list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [update] }
  - { apiGroups: [gateway.networking.k8s.io], resources: ["*"], verbs: [get, list, watch] }
  - { apiGroups: [gateway.networking.k8s.io], resources: ["*/status"], verbs: [update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: traefik }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: traefik }
subjects: [{ kind: ServiceAccount, name: traefik, namespace: traefik }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: traefik, namespace: traefik }
spec:
  selector:
    matchLabels: { app: traefik }
  template:
    metadata:
      labels: { app: traefik }
    spec:
      serviceAccountName: traefik
      securityContext: { runAsUser: 65532, runAsGroup: 65532 }
      containers:
        - name: traefik
          image: "@IMAGE@"
          args:
            - --global.checkNewVersion=false
            - --log.level=INFO
            - --ping
            - --entryPoints.web.address=:80
            - --entryPoints.websecure.address=:443
            - --entryPoints.websecure.http.tls=true
            # The default would cut a watch after a minute.
            - --entryPoints.websecure.transport.respondingTimeouts.readTimeout=0
            - --providers.providersThrottleDuration=100ms
            - --providers.kubernetesIngressNGINX.publishService=traefik/traefik
            - --providers.kubernetesIngress.ingressEndpoint.publishedService=traefik/traefik
            - --providers.kubernetesGateway.statusAddress.service.namespace=traefik
            - --providers.kubernetesGateway.statusAddress.service.name=traefik
          resources:
            requests: { cpu: 10m }
          readinessProbe:
            httpGet: { path: /ping, port: 8080 }
            periodSeconds: 1
            timeoutSeconds: 5
---
apiVersion: v1
kind: Service
metadata: { name: traefik, namespace: traefik }
spec:
  type: LoadBalancer
  ipFamilyPolicy: PreferDualStack
  selector: { app: traefik }
  ports: [{ name: websecure, port: 443 }, { name: web, port: 80 }]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: nginx }
spec: { controller: k8s.io/ingress-nginx }
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: { name: traefik }
spec: { controllerName: traefik.io/gateway-controller }
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: { name: passthrough, namespace: traefik }
spec:
  gatewayClassName: traefik
  listeners:
    - name: tls
      port: 443
      protocol: TLS
      tls: { mode: Passthrough }
      allowedRoutes:
        namespaces: { from: All }
        kinds: [{ kind: TLSRoute }]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: traefik }
spec: { controller: traefik.io/ingress-controller }
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: { name: web, namespace: traefik }
spec:
  gatewayClassName: traefik
  listeners:
    - name: http
      port: 80
      protocol: HTTP
      allowedRoutes:
        namespaces: { from: All }
