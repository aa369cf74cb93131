apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: csi.lab.local }
spec: { attachRequired: false, fsGroupPolicy: File }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: csi }
provisioner: csi.lab.local
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  name: csi
  annotations:
    snapshot.storage.kubernetes.io/is-default-class: "true"
driver: csi.lab.local
deletionPolicy: Delete
