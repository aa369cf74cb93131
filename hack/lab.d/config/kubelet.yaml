apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://@DIR@/containerd.sock
volumePluginDir: "@DIR@/flex-volumes"
authentication:
  x509:
    clientCAFile: "@PKI@/ca.crt"
clusterDNS: ["@DNS_IP@"]
clusterDomain: "@DNS_DOMAIN@"
resolvConf: /run/resolv.conf
cgroupDriver: cgroupfs
failSwapOn: false
failCgroupV1: false
featureGates:
  # On by default from 1.35.
  HostnameOverride: true
  # Makes the kubelet bear with the sysctls and limits that it may not set.
  KubeletInUserNamespace: true
# How soon a pod sees a change to a mounted ConfigMap or Secret.
syncFrequency: 10s
maxPods: 500
kubeAPIQPS: 1000
kubeAPIBurst: 2000
eventRecordQPS: 0
registryPullQPS: 0
serializeImagePulls: false
# No image could be pulled again, and the disk is the whole machine's.
imageGCHighThresholdPercent: 100
evictionHard:
  nodefs.available: 0%
  imagefs.available: 0%
