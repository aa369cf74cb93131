apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection:
  kubeconfig: "@PKI@/kube-proxy.conf"
  qps: 100
  burst: 200
clusterCIDR: "@CLUSTER_CIDR@"
mode: iptables
iptables:
  # Zero in this file would mean the default of one second.
  minSyncPeriod: 1ns
# Zeros leave the machine's own settings alone.
oomScoreAdj: 0
conntrack:
  maxPerCore: 0
  tcpEstablishedTimeout: 0s
  tcpCloseWaitTimeout: 0s
