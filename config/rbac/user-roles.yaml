# Roles for the people of a team. Bind them in the team's namespace, with a RoleBinding.
#
# It reads no Secret, so whoever may view a namespace gets it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, clusterclasses, machinedeployments, machinesets, machines, machinehealthchecks]
    verbs: [get, list, watch]
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [clusterresourcesets, clusterresourcesetbindings]
    verbs: [get, list, watch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusters, nestedclustertemplates, nestedmachines, nestedmachinetemplates, nestedclusterpools, nestedclusterclaims]
    verbs: [get, list, watch]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [nestedcontrolplanes, nestedcontrolplanetemplates, nestedbackups, nestedbackupschedules, nestedrestores]
    verbs: [get, list, watch]
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [nestedbootstrapconfigs, nestedbootstrapconfigtemplates]
    verbs: [get, list, watch]
---
# Neither this nor the next is aggregated: each tenant gets a workload namespace, outside the quota of the team's own.
# The policy capn-system-claim-holder keeps each user to their own claims.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-claimer
rules:
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusterpools]
    verbs: [get, list, watch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusterclaims]
    verbs: [get, list, watch, create, update, patch, delete]
---
# It writes no status, where the manager keeps what it has admitted.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capn-system-owner
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, clusterclasses, machinedeployments, machinesets, machines, machinehealthchecks]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments/scale]
    verbs: [get, update, patch]
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [clusterresourcesets]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [clusterresourcesetbindings]
    verbs: [get, list, watch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusters, nestedclustertemplates, nestedmachines, nestedmachinetemplates, nestedclusterpools, nestedclusterclaims]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [nestedclusterpools/scale]
    verbs: [get, update, patch]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [nestedcontrolplanes, nestedcontrolplanetemplates, nestedbackups, nestedbackupschedules, nestedrestores]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [nestedcontrolplanes/scale]
    verbs: [get, update, patch]
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [nestedbootstrapconfigs, nestedbootstrapconfigtemplates]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  # For capn connect and capn doctor. With these, an owner can read every Secret of the namespace.
  - apiGroups: [""]
    resources: [secrets, configmaps, pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods, services, persistentvolumeclaims, events]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
