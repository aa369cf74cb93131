# The syncer parses what tenants write, so across the host it may only read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-syncer
rules:
  # Written by `make generate` from src/syncer/kinds/table.ts.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [list, watch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents]
    verbs: [list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  # End of the generated rules.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capn-system-syncer
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capn-system-syncer
subjects:
  - kind: ServiceAccount
    name: capn-syncer
    namespace: capn-system
---
# The syncer sends this account's token to the host's kubelets, and never its own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-kubelet-reader
rules:
  - apiGroups: [""]
    resources: [nodes/metrics, nodes/stats]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capn-system-kubelet-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capn-system-kubelet-reader
subjects:
  - kind: ServiceAccount
    name: capn-kubelet-reader
    namespace: capn-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capn-kubelet-reader-token
  namespace: capn-system
rules:
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [capn-kubelet-reader]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capn-kubelet-reader-token
  namespace: capn-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capn-kubelet-reader-token
subjects:
  - kind: ServiceAccount
    name: capn-syncer
    namespace: capn-system
---
# The manager binds this in the hand-over namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-syncer-handovers
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch]
  # It reports a tenant that is past its limits, in use, or wanted while asleep.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create, patch, delete]
  # Replicas share the tenants out.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, patch, delete]
---
# The manager binds this in each workload namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-syncer-workloads
rules:
  # OpenShift asks for this of whoever writes a slice with the address of a pod.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices/restricted]
    verbs: [create]
  # The gateway passes these requests on.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/exec, pods/attach, pods/portforward]
    verbs: [get, create]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [get, list]
  # Written by `make generate` from src/syncer/kinds/table.ts.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, get, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/resize]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/ephemeralcontainers]
    verbs: [patch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes]
    verbs: [list, watch, get, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [list, watch, get, create, patch, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [list, watch, get, create, update, delete]
  - apiGroups: [""]
    resources: [endpoints]
    verbs: [delete]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch, get, create, update, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list, watch, get, create, patch, delete]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [list, watch, get, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch, get, create, update, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch, get, create, update, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch, get, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, watch, get, create, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  # End of the generated rules.
---
# The manager binds this in each workload namespace too. It is empty until the host's administrator adds to it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-syncer-custom
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        nested.cluster.x-k8s.io/aggregate-to-workloads: "true"
