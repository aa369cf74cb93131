// What a new tenant is given and asked to do, before it counts as usable.

export const ADD_ON = `
apiVersion: v1
kind: ConfigMap
metadata: {name: add-on}
data:
  add-on.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: add-on, namespace: default}
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: add-on}
spec:
  clusterSelector:
    matchExpressions: [{key: no-add-on, operator: DoesNotExist}]
  resources: [{kind: ConfigMap, name: add-on}]
`;

export const FIRST_POD = {
  metadata: { namespace: 'default', name: 'first' },
  spec: {
    terminationGracePeriodSeconds: 0,
    containers: [{ name: 'main', image: 'busybox:1', command: ['sleep', '3600'] }],
  },
};
