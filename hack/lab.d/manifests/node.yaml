apiVersion: v1
kind: Node
metadata:
  name: "@NODE@"
  labels:
    topology.kubernetes.io/region: lab
    topology.kubernetes.io/zone: "@ZONE@"
spec:
  providerID: lab://@ZONE@/@NODE@
  podCIDR: "@POD_CIDR@"
  podCIDRs: @POD_CIDRS@
