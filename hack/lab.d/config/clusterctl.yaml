providers:
  - name: cluster-api
    type: CoreProvider
    url: "@REPOSITORY@/cluster-api/@CORE_VERSION@/core-components.yaml"
  - name: nested
    type: InfrastructureProvider
    url: "@REPOSITORY@/infrastructure-nested/latest/infrastructure-components.yaml"
CLUSTERCTL_DISABLE_VERSIONCHECK: "true"
