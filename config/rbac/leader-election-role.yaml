apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capn-leader-election
  namespace: capn-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capn-leader-election
  namespace: capn-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capn-leader-election
subjects:
  - kind: ServiceAccount
    name: capn-manager
    namespace: capn-system
