# The demo's namespace, and an add-on for every Cluster in it.
apiVersion: v1
kind: Namespace
metadata:
  name: demo
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: greeting
  namespace: demo
data:
  greeting.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: greeting
      namespace: default
    data:
      message: Hello from a ClusterResourceSet
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata:
  name: greeting
  namespace: demo
spec:
  strategy: Reconcile
  # An empty selector would match no Cluster.
  clusterSelector:
    matchExpressions:
      - {key: no-greeting, operator: DoesNotExist}
  resources:
    - {kind: ConfigMap, name: greeting}
