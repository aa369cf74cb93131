# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedrestores.controlplane.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedRestore
    listKind: NestedRestoreList
    plural: nestedrestores
    singular: nestedrestore
    shortNames:
      - nrs
    categories:
      - cluster-api
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .spec.clusterName
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Paused
          type: string
          jsonPath: .status.conditions[?(@.type=="Paused")].status
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          description: A NestedRestore replaces a tenant's objects and volumes with those of a backup. It acts only once.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - clusterName
                - source
              properties:
                clusterName:
                  type: string
                  description: This names the Cluster, which must be in the same namespace.
                  minLength: 1
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "cannot change: make a new object"
                source:
                  type: object
                  properties:
                    backupName:
                      type: string
                      description: This names a NestedBackup in the same namespace.
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    storage:
                      type: object
                      required:
                        - passphraseSecretName
                      properties:
                        s3:
                          type: object
                          required:
                            - endpoint
                            - bucket
                            - secretName
                          properties:
                            endpoint:
                              type: string
                              description: This is the URL of the storage service, such as https://s3.eu-west-1.amazonaws.com.
                              minLength: 1
                              maxLength: 253
                              x-kubernetes-validations:
                                - rule: self.matches('^https?://[^\\s/?#@]+/?$')
                                  message: must be an http or https URL with no path
                            bucket:
                              type: string
                              description: The files go into this bucket, which must already exist.
                              minLength: 1
                              maxLength: 63
                              pattern: ^[a-z0-9][-a-z0-9.]+[a-z0-9]$
                            region:
                              type: string
                              description: "This is the bucket's region. Default: the region that the storage service reports."
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-A-Za-z0-9_]+$
                            secretName:
                              type: string
                              description: This names a Secret with the keys `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and, for a private CA, `ca.crt`.
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The files are kept in this S3-compatible storage.
                        claimName:
                          type: string
                          description: The files are kept in this PersistentVolumeClaim of the Cluster's namespace.
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        prefix:
                          type: string
                          description: New files go under this folder.
                          minLength: 1
                          maxLength: 200
                          x-kubernetes-validations:
                            - rule: self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*(/[A-Za-z0-9_][-A-Za-z0-9_.]*)*$')
                              message: must be a relative path of letters, digits and -_. in which no part begins with a dot
                        passphraseSecretName:
                          type: string
                          description: This names a Secret whose key `passphrase` encrypts the file. Keep a copy of it outside the host, because the file cannot be restored without it.
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: These settings say where the file is, if there is no NestedBackup for it.
                      x-kubernetes-validations:
                        - rule: has(self.s3) != has(self.claimName)
                          message: give exactly one of s3 and claimName
                    file:
                      type: string
                      description: This is the file's whole path in the bucket or the claim, as in a NestedBackup's status.file.
                      minLength: 1
                      maxLength: 1000
                      x-kubernetes-validations:
                        - rule: self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*(/[A-Za-z0-9_][-A-Za-z0-9_.]*)*$')
                          message: must be a relative path of letters, digits and -_. in which no part begins with a dot
                    sha256:
                      type: string
                      description: If set, the file must have this SHA-256 checksum.
                      minLength: 1
                      maxLength: 253
                      pattern: ^[0-9a-f]{64}$
                    suspendCronJobs:
                      type: boolean
                      description: "If true, the restored CronJobs are suspended before any of them can run. Default: true for a new control plane and for a backup of another Cluster. A move never suspends them."
                    suspendJobs:
                      type: boolean
                      description: "If true, every unfinished Job is suspended along with the CronJobs, and not only those of CronJobs. Default: false."
                    volumes:
                      type: object
                      properties:
                        enabled:
                          type: boolean
                          description: "If false, only the objects are restored, and the present volumes stay in use. Default: true."
                        claims:
                          type: array
                          items:
                            type: string
                            description: This names a claim of the tenant as namespace/name.
                            minLength: 1
                            maxLength: 317
                            pattern: ^[-a-z0-9]+/[-a-z0-9.]+$
                          description: Only these claims are restored. The tenant's objects stay as they are, and its API keeps running.
                          maxItems: 256
                          minItems: 1
                        skipClaims:
                          type: array
                          items:
                            type: string
                            description: This names a claim of the tenant as namespace/name.
                            minLength: 1
                            maxLength: 317
                            pattern: ^[-a-z0-9]+/[-a-z0-9.]+$
                          description: The volumes of these claims are not restored.
                          maxItems: 256
                          minItems: 1
                        allowTorn:
                          type: boolean
                          description: "If true, volumes that changed while they were copied are restored too. Default: false."
                        storageClassName:
                          type: string
                          description: "The new volumes are of this StorageClass of the host. Default: the class that a new claim would get, or else the host's default."
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: These settings say which of the backup's volumes are restored, and where.
                  description: This says which backup to restore.
                  x-kubernetes-validations:
                    - rule: has(self.backupName) != has(self.storage) && has(self.storage) == has(self.file)
                      message: give either backupName, or storage and file
                    - rule: "!has(self.volumes) || !has(self.volumes.claims) || !has(self.volumes.enabled) || self.volumes.enabled"
                      message: cannot name volumes.claims while volumes.enabled is false
                    - rule: self == oldSelf
                      message: "cannot change: make a new object"
                controlPlaneUID:
                  type: string
                  description: If set, only the NestedControlPlane with this UID is restored, so that a copy of this object on another host does nothing.
                  minLength: 1
                  maxLength: 253
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        maxLength: 316
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: The status says whether the condition is true.
                      reason:
                        type: string
                        maxLength: 1024
                      message:
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                        format: int64
                  description: The conditions describe the state of the object, and the reasons for it.
                  maxItems: 32
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedGeneration:
                  type: integer
                  format: int64
                  description: The status describes this generation of the object.
                phase:
                  type: string
                  enum:
                    - Verifying
                    - Filling
                    - Stopping
                    - Staging
                    - Swapping
                    - Starting
                    - Completed
                    - Failed
                  description: A restore goes through the phases in this order. The tenant's data changes only in Swapping, which cannot be cancelled.
                source:
                  type: object
                  description: This is the file that was verified, in the same form as `spec.source`.
                  x-kubernetes-preserve-unknown-fields: true
                controlPlaneUID:
                  type: string
                  description: This is the UID of the NestedControlPlane that is being restored.
                  minLength: 1
                  maxLength: 253
                snapshotRevision:
                  type: integer
                  format: int64
                  description: etcd was at this revision when the backup was taken.
                backupOf:
                  type: string
                  description: The backup is of this Cluster, as namespace/name.
                  minLength: 1
                  maxLength: 317
                volumes:
                  type: array
                  items:
                    type: object
                    required:
                      - claim
                      - volume
                      - phase
                    properties:
                      claim:
                        type: string
                        description: This is the tenant's claim, as namespace/name.
                        minLength: 1
                        maxLength: 317
                      volume:
                        type: string
                        description: This is the PersistentVolume that was backed up.
                        minLength: 1
                        maxLength: 253
                      phase:
                        type: string
                        enum:
                          - Pending
                          - Copying
                          - Quiescing
                          - Completed
                          - Failed
                          - Skipped
                        description: A volume is Quiescing while it waits for its commands or its stop, and during the last pass.
                      message:
                        type: string
                        description: This says why the volume failed, waits, was skipped or is torn.
                        minLength: 1
                        maxLength: 1024
                      consistency:
                        type: string
                        enum:
                          - Snapshot
                          - Clone
                          - Commands
                          - Stopped
                          - Unchanged
                          - Torn
                        description: This says what makes the copy usable. A Torn copy may not be.
                      bytes:
                        type: integer
                        format: int64
                        description: The volume's files have this many bytes.
                      copiedBytes:
                        type: integer
                        format: int64
                        description: This many of them have been copied.
                      addedBytes:
                        type: integer
                        format: int64
                        description: The backup added this many bytes to the storage for the volume.
                      snapshotID:
                        type: string
                        description: This is restic's ID of the copy.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[0-9a-f]{64}$
                      newVolume:
                        type: string
                        description: A restore has made this PersistentVolume.
                        minLength: 1
                        maxLength: 253
                      claimUID:
                        type: string
                        description: This is the UID of the tenant's claim.
                        minLength: 1
                        maxLength: 253
                      released:
                        type: boolean
                        description: If true, the tenant's claim had been deleted, and the volume was retained.
                      reclaimPolicy:
                        type: string
                        enum:
                          - Retain
                          - Delete
                        description: The volume had this reclaim policy in the tenant.
                      size:
                        type: string
                        description: The claim asked for this size.
                        minLength: 1
                        maxLength: 32
                      capacity:
                        type: string
                        description: The volume had this capacity.
                        minLength: 1
                        maxLength: 32
                      accessModes:
                        type: array
                        items:
                          type: string
                          maxLength: 32
                        description: The claim had these access modes.
                        maxItems: 4
                      volumeMode:
                        type: string
                        description: The claim had this volume mode.
                        minLength: 1
                        maxLength: 32
                      storageClassName:
                        type: string
                        description: The claim named this StorageClass in the tenant.
                        minLength: 1
                        maxLength: 253
                      hostClassName:
                        type: string
                        description: The volume was of this StorageClass of the host.
                        minLength: 1
                        maxLength: 253
                      nodeAffinity:
                        type: object
                        description: The volume was used on these nodes of the host.
                        x-kubernetes-preserve-unknown-fields: true
                  description: This lists the backup's volumes, each with its progress and its result.
                  maxItems: 501
                replacedVolumes:
                  type: array
                  items:
                    type: string
                  description: These PersistentVolumes of the host hold the data that was replaced, and are retained.
                claimsBound:
                  type: boolean
                  description: This is true once the tenant's claims name their new volumes.
                missingVolumes:
                  type: array
                  items:
                    type: string
                  description: This lists up to 100 of the tenant's claims, as namespace/name, whose volumes are no longer on the host.
                keptVolumes:
                  type: array
                  items:
                    type: string
                  description: This lists up to 100 claims in the workload namespace that the restored tenant does not know.
                suspendedCronJobs:
                  type: array
                  items:
                    type: string
                  description: This lists up to 100 of the tenant's CronJobs, as namespace/name, that this restore suspended.
                suspendedJobs:
                  type: array
                  items:
                    type: string
                  description: This lists up to 100 unfinished Jobs, as namespace/name, that this restore suspended.
          required:
            - spec
