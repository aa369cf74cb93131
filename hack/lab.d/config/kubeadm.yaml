apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: "@ADDRESS@"
nodeRegistration:
  name: lab
  criSocket: unix:///unused
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: lab
kubernetesVersion: "@VERSION@"
encryptionAlgorithm: ECDSA-P256
certificatesDir: "@PKI@"
networking:
  serviceSubnet: "@SERVICE_CIDR@"
  dnsDomain: "@DNS_DOMAIN@"
