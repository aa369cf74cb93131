# A tenant from the ClusterClass.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  clusterNetwork:
    serviceDomain: "${SERVICE_DOMAIN:=cluster.local}"
  topology:
    classRef:
      name: nested
    version: "${KUBERNETES_VERSION}"
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT}
    workers:
      machineDeployments:
        - class: worker
          name: workers
          replicas: ${WORKER_MACHINE_COUNT}
    variables:
      - name: storageSize
        value: "${CAPN_STORAGE_SIZE:=4Gi}"
