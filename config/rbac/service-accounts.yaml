apiVersion: v1
kind: ServiceAccount
metadata:
  name: capn-manager
  namespace: capn-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capn-syncer
  namespace: capn-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capn-kubelet-reader
  namespace: capn-system
