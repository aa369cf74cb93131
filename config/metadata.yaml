apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Metadata
# One entry for every minor version that has been released.
releaseSeries:
  - major: 0
    minor: 1
    contract: v1beta2
