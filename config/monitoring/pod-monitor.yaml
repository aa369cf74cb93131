apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: capn
  namespace: capn-system
spec:
  # The alerts and the dashboard tell the two processes apart by `job`.
  jobLabel: app.kubernetes.io/name
  selector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [capn-controller-manager, capn-syncer]
  podMetricsEndpoints:
    - port: diagnostics
      # Or a tenant's `namespace` would be replaced by the manager's.
      honorLabels: true
