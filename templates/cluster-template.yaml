# Our objects come before the Cluster: core waits 30 s for one that is missing when it first looks.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: NestedCluster
metadata:
  name: "${CLUSTER_NAME}"
spec: {}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: NestedControlPlane
metadata:
  name: "${CLUSTER_NAME}"
spec:
  version: "${KUBERNETES_VERSION}"
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  imageRegistry: ${CAPN_IMAGE_REGISTRY:=null}
  etcd:
    storage:
      className: ${CAPN_STORAGE_CLASS:=null}
      size: ${CAPN_STORAGE_SIZE:=4Gi}
  exposure:
    type: ${CAPN_EXPOSURE:=ClusterIP}
    host: ${CAPN_EXPOSURE_HOST:=null}
    service:
      annotations: ${CAPN_SERVICE_ANNOTATIONS:=null}
      loadBalancerClass: ${CAPN_LOAD_BALANCER_CLASS:=null}
      loadBalancerSourceRanges: ${CAPN_LOAD_BALANCER_SOURCE_RANGES:=null}
    ingress:
      className: ${CAPN_INGRESS_CLASS:=null}
    tlsRoute:
      parentRefs: ${CAPN_GATEWAYS:=null}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: NestedMachineTemplate
metadata:
  name: "${CLUSTER_NAME}"
spec:
  template:
    spec: {}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: NestedBootstrapConfigTemplate
metadata:
  name: "${CLUSTER_NAME}"
spec:
  template:
    spec: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  clusterNetwork:
    serviceDomain: "${SERVICE_DOMAIN:=cluster.local}"
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: NestedCluster
    name: "${CLUSTER_NAME}"
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: NestedControlPlane
    name: "${CLUSTER_NAME}"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  # No suffix: core holds this name to 63 characters, as it does the Cluster's.
  name: "${CLUSTER_NAME}"
spec:
  clusterName: "${CLUSTER_NAME}"
  replicas: ${WORKER_MACHINE_COUNT}
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"
  template:
    spec:
      clusterName: "${CLUSTER_NAME}"
      version: "${KUBERNETES_VERSION}"
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: NestedBootstrapConfigTemplate
          name: "${CLUSTER_NAME}"
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: NestedMachineTemplate
        name: "${CLUSTER_NAME}"
