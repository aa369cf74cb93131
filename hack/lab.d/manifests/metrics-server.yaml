apiVersion: v1
kind: ServiceAccount
metadata: { name: metrics-server, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: metrics-server }
rules:
  - { apiGroups: [""], resources: [nodes, nodes/metrics, pods], verbs: [get, list, watch] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [extension-apiserver-authentication], verbs: [get, list, watch] }
  - { apiGroups: [authentication.k8s.io, authorization.k8s.io], resources: [tokenreviews, subjectaccessreviews], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: metrics-server }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metrics-server }
subjects: [{ kind: ServiceAccount, name: metrics-server, namespace: kube-system }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: metrics-server, namespace: kube-system }
spec:
  selector:
    matchLabels: { app: metrics-server }
  template:
    metadata:
      labels: { app: metrics-server }
    spec:
      serviceAccountName: metrics-server
      containers:
        - name: metrics-server
          image: "@IMAGE@"
          args:
            - --cert-dir=/tmp
            - --secure-port=10250
            - --metric-resolution=15s
            - --kubelet-preferred-address-types=InternalIP
            # The lab's kubelets sign their own serving certificates.
            - --kubelet-insecure-tls
          resources:
            requests: { cpu: 100m }
          # No readiness probe: the host's namespaces cannot be deleted while its API is away.
          startupProbe:
            tcpSocket: { port: 10250 }
            periodSeconds: 1
            failureThreshold: 300
---
apiVersion: v1
kind: Service
metadata: { name: metrics-server, namespace: kube-system }
spec:
  selector: { app: metrics-server }
  ports: [{ port: 443, targetPort: 10250 }]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v1beta1.metrics.k8s.io }
spec:
  group: metrics.k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: { name: metrics-server, namespace: kube-system }
