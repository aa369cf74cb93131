apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capn-system
resources:
  - pod-monitor.yaml
  - alerts.yaml
configMapGenerator:
  - name: capn-dashboard
    files:
      # Grafana's sidecar puts all dashboards in one folder, under these keys.
      - capn.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
