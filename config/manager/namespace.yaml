apiVersion: v1
kind: Namespace
metadata:
  name: capn-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
