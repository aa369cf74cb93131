# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedbackups.controlplane.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedBackup
    listKind: NestedBackupList
    plural: nestedbackups
    singular: nestedbackup
    shortNames:
      - nbk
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
        - name: Bytes
          type: integer
          jsonPath: .status.bytes
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: File
          type: string
          jsonPath: .status.file
          priority: 1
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
          description: A NestedBackup takes one encrypted copy of a tenant's objects and volumes.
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
                - storage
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
                  description: These settings say where backup files are kept.
                  x-kubernetes-validations:
                    - rule: has(self.s3) != has(self.claimName)
                      message: give exactly one of s3 and claimName
                    - rule: self == oldSelf
                      message: "cannot change: make a new object"
                volumes:
                  type: object
                  properties:
                    enabled:
                      type: boolean
                      description: "If false, the backup holds only objects. Default: true."
                    exclude:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: An object must have all of these labels.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The test is about the label with this key.
                                minLength: 1
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: The operator says how the label is tested.
                              values:
                                type: array
                                items:
                                  type: string
                                  maxLength: 63
                                description: The operators In and NotIn compare the label with these values.
                                maxItems: 256
                            x-kubernetes-validations:
                              - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                message: In and NotIn need values, and the other operators take none
                          description: An object must pass all of these tests.
                          maxItems: 64
                      description: "The tenant's claims that match this selector are left out. Default: none."
                      x-kubernetes-validations:
                        - rule: (has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)
                          message: "an empty selector would leave out every claim: remove it, or set enabled to false"
                    includeAnnotated:
                      type: boolean
                      description: "If true, claims with the annotation `nested.cluster.x-k8s.io/backup=false` are copied too. Default: false."
                    snapshots:
                      type: boolean
                      description: "If false, the files are copied from the volume even if the host has snapshots. Default: true."
                    commands:
                      type: array
                      items:
                        type: object
                        required:
                          - namespace
                          - before
                        properties:
                          namespace:
                            type: string
                            description: The commands run in pods of this namespace of the tenant.
                            minLength: 1
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          podLabels:
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            description: "The commands run in the pods that have these labels and use a claim of the backup. Default: any labels."
                            maxProperties: 64
                          container:
                            type: string
                            description: "The commands run in this container. Default: the pod's first."
                            minLength: 1
                            maxLength: 253
                          after:
                            type: array
                            items:
                              type: string
                              maxLength: 4096
                            description: This runs once the volumes are copied, and also if `before` or the copy has failed.
                            minItems: 1
                            maxItems: 64
                          before:
                            type: array
                            items:
                              type: string
                              maxLength: 4096
                            description: This makes the files safe to copy. It is a program and its arguments, with no shell. It may be run twice.
                            minItems: 1
                            maxItems: 64
                      description: These commands run in pods before and after their volumes are copied.
                      maxItems: 32
                    allowStop:
                      type: boolean
                      description: "If true, the pods of a volume that has no snapshot and keeps changing are stopped for a last pass. Default: false."
                    repair:
                      type: boolean
                      description: "If true, all that earlier backups of volumes have stored is read first, and what is damaged is stored again. Default: a sample is read."
                    quiesceTimeoutSeconds:
                      type: integer
                      description: "Pods stay stopped, or between their commands, for at most this many seconds. The command after the copy waits while the manager is down. Default: 300."
                      format: int32
                      minimum: 5
                      maximum: 86400
                  description: These settings say how the data in the tenant's volumes is backed up.
                deletionPolicy:
                  type: string
                  enum:
                    - Retain
                    - Delete
                  description: "This says what happens to the backup file and the copies of volumes when this object is deleted. Default: Retain."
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
                    - Running
                    - Completed
                    - PartiallyFailed
                    - Failed
                  description: All phases but Running are final. A PartiallyFailed backup holds the objects, but it has missed a volume, has a torn one or did not store its list of volumes.
                file:
                  type: string
                  description: The backup file has this path in the bucket or the claim.
                  minLength: 1
                  maxLength: 1000
                clusterUID:
                  type: string
                  description: This is the UID of the Cluster that is backed up.
                  minLength: 1
                  maxLength: 253
                sha256:
                  type: string
                  description: This is the SHA-256 checksum of the file.
                  minLength: 1
                  maxLength: 253
                bytes:
                  type: integer
                  format: int64
                  description: This is the size of the file in bytes.
                formatVersion:
                  type: integer
                  description: This is the version of the file's format.
                  format: int32
                  minimum: 0
                kubernetesVersion:
                  type: string
                  description: The tenant ran this Kubernetes version when the backup was taken.
                  minLength: 1
                  maxLength: 253
                takenAt:
                  type: string
                  description: The snapshot began at this time.
                  minLength: 1
                  maxLength: 253
                  format: date-time
                repository:
                  type: string
                  description: The copies of the volumes are in the restic repository with this path.
                  minLength: 1
                  maxLength: 1000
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
                  description: This lists the tenant's volumes, each with its progress and its result.
                  maxItems: 501
                quiesce:
                  type: object
                  properties:
                    step:
                      type: string
                      enum:
                        - Before
                        - Copy
                        - After
                      description: The steps come in this order.
                    until:
                      type: string
                      description: The pods go on at this time at the latest.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    stopped:
                      type: array
                      items:
                        type: string
                      description: The pods of these PersistentVolumes are stopped.
                    commands:
                      type: array
                      items:
                        type: object
                        description: These are the commands of one pod.
                        x-kubernetes-preserve-unknown-fields: true
                      description: These commands have been run or are about to be.
                  description: This is set while pods are stopped, or are between their commands.
          required:
            - spec
