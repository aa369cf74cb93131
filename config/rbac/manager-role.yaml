apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  # clusterctl removes a cluster-wide role only if its name begins with the provider's namespace.
  name: capn-system-manager
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines, machinedeployments]
    verbs: [list, watch]
  # A pool's members are made, handed out and deleted, and so is a Cluster whose lifetime has ended.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [clusterresourcesets, clusterresourcesetbindings]
    verbs: [list, watch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusterpools]
    verbs: [list, watch, patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusterclaims]
    verbs: [list, watch, patch, delete]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusterpools/status, nestedclusterclaims/status]
    verbs: [patch]
  # A claim's holder gets a Role, and the manager can give only what it has itself.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedmachinetemplates, nestedallowances]
    verbs: [list, watch]
  # Finalizers, the endpoint and the provider ID.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusters, nestedmachines]
    verbs: [get, list, watch, patch]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [nestedcontrolplanes]
    verbs: [get, list, watch, patch]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [nestedbackups]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [nestedrestores]
    verbs: [get, list, watch, create, patch]
  # The right to create these also lets it create a pool's Clusters with the variable `backups`.
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [nestedbackupschedules]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [nestedbootstrapconfigs]
    verbs: [get, list, watch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusters/status, nestedmachines/status, nestedmachinetemplates/status]
    verbs: [patch]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [nestedcontrolplanes/status, nestedbackups/status, nestedbackupschedules/status, nestedrestores/status]
    verbs: [patch]
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [nestedbootstrapconfigs/status]
    verbs: [patch]
  # The parts of a control plane, in the namespace of its Cluster.
  - apiGroups: [""]
    resources: [secrets, services, persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  # The encryption keys are replaced whole, and only over the version that was read.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [update]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [tlsroutes]
    verbs: [get, list, create, patch, delete]
  # Read to say why one is stuck, annotated to bring it a new certificate, and hurried when its Cluster is deleted.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, delete]
  # How far the Jobs that copy volumes have come.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # To copy volumes from snapshots, and to restore them.
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [list]
  # Ours are written. The host's are read, for the cause of a stuck pod or claim.
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, create, patch]
  # A tenant's volumes are kept at Retain, and bound again when they lose their claims.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, patch]
  # The same for its snapshots. A content is bound only once, so binding it again replaces it.
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots, volumesnapshotcontents]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents/status]
    verbs: [patch]
  # Zones, and an address for a node port.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # A workload namespace for each tenant, and the syncer's rights in it.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [capn-system-syncer-workloads, capn-system-syncer-handovers, capn-system-syncer-custom, capn-system-manager-commands]
    verbs: [bind]
  - apiGroups: [""]
    resources: [resourcequotas, limitranges]
    verbs: [get, create, patch, delete]
  # Imports, and the syncer's reports.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
  # Whether a syncer runs. Its Leases are in a namespace that does not exist until the manager has started.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
  # The kinds that tenants ask to use.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  # To delete what a tenant leaves in a workload namespace that is the user's, where no other rule here allows that.
  # Written by `make generate` from src/syncer/kinds/table.ts.
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes]
    verbs: [list, delete]
  # End of the generated rules.
  # The way from a sleeping tenant's Service to the gateway.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list, watch, create, patch, delete]
  # OpenShift asks for this of whoever writes a slice with the address of a pod.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices/restricted]
    verbs: [create]
  # The Service range that tenants share with the host.
  - apiGroups: [networking.k8s.io]
    resources: [servicecidrs]
    resourceNames: [kubernetes]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capn-system-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capn-system-manager
subjects:
  - kind: ServiceAccount
    name: capn-manager
    namespace: capn-system
---
# The manager binds this in each workload namespace, for the commands that a backup runs before and after a copy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-manager-commands
rules:
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
