# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedcontrolplanes.controlplane.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedControlPlane
    listKind: NestedControlPlaneList
    plural: nestedcontrolplanes
    singular: nestedcontrolplane
    shortNames:
      - ncp
    categories:
      - cluster-api
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
        - name: Available
          type: string
          jsonPath: .status.conditions[?(@.type=="Available")].status
        - name: Desired
          type: integer
          jsonPath: .spec.replicas
        - name: Ready
          type: integer
          jsonPath: .status.readyReplicas
        - name: Up-to-date
          type: integer
          jsonPath: .status.upToDateReplicas
        - name: Version
          type: string
          jsonPath: .status.version
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Available")].reason
        - name: Exposed at
          type: string
          jsonPath: .status.externalEndpoint.host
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
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
      schema:
        openAPIV3Schema:
          type: object
          description: A NestedControlPlane runs a tenant's etcd, API server and controller manager as pods on the host.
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
                - version
              properties:
                version:
                  type: string
                  description: The control plane runs this Kubernetes version, such as v1.34.3. The v may be left out.
                  minLength: 1
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches('^v?[0-9]+[.][0-9]+[.](0|[1-9][0-9]*)(-[-0-9A-Za-z.]+)?([+][-0-9A-Za-z.]+)?$')
                      message: must be a whole version with its patch number, such as v1.34.3
                    - rule: "!self.matches('^v?[0-9]+[.][0-9]+[.](0|[1-9][0-9]*)(-[-0-9A-Za-z.]+)?([+][-0-9A-Za-z.]+)?$') || self.matches('^v?1[.](31|32|33|34|35|36|37)([.]|$)')"
                      message: this provider supports Kubernetes 1.31 to 1.37
                replicas:
                  type: integer
                  description: The control plane runs this many API servers.
                  format: int32
                  minimum: 1
                  default: 1
                rollout:
                  type: object
                  properties:
                    after:
                      type: string
                      description: At this time the control plane's pods are restarted, except for those that were created later.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                  description: This asks for a restart of the control plane's pods.
                restoreFrom:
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
                  description: A new control plane starts from this backup, and never starts empty. The field has no effect once the API server has answered.
                  x-kubernetes-validations:
                    - rule: has(self.backupName) != has(self.storage) && has(self.storage) == has(self.file)
                      message: give either backupName, or storage and file
                    - rule: "!has(self.volumes) || !has(self.volumes.claims)"
                      message: "a new control plane needs the objects too: leave out volumes.claims"
                backups:
                  type: object
                  required:
                    - storage
                    - schedule
                  properties:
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
                    schedule:
                      type: string
                      description: Backups start at these times. Give five cron fields in UTC, such as `0 3 * * *`, or a word such as `@daily`.
                      minLength: 1
                      maxLength: 253
                    keep:
                      type: integer
                      description: "The schedule keeps this many completed backups, and deletes older ones together with their files. Default: 7."
                      format: int32
                      minimum: 1
                    suspend:
                      type: boolean
                      description: "If true, the schedule starts no new backup. Default: false."
                  description: The provider keeps a NestedBackupSchedule with these settings. Removing the field removes that schedule, and deletes no backup.
                prepareMove:
                  type: object
                  required:
                    - controlPlaneUID
                    - storage
                  properties:
                    controlPlaneUID:
                      type: string
                      description: Set this to the UID of this NestedControlPlane. Its copy on the target host has another UID, and so starts instead of staying stopped.
                      minLength: 1
                      maxLength: 253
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
                      description: The backup for the move goes to this S3 storage, which both hosts must be able to reach.
                      x-kubernetes-validations:
                        - rule: has(self.s3) != has(self.claimName)
                          message: give exactly one of s3 and claimName
                    leaveVolumes:
                      type: boolean
                      description: "If true, the workloads' volumes are not copied, and their data stays on this host. Default: false."
                  description: Setting this stops the tenant's API and its pods, takes a backup, and then allows `clusterctl move`. Removing it starts them again.
                  x-kubernetes-validations:
                    - rule: has(self.storage.s3) || !has(self.storage.claimName)
                      message: must be s3, because a claim stays on this host
                      fieldPath: .storage
                imageRegistry:
                  type: string
                  description: "The default images are pulled from this registry. Default: registry.k8s.io."
                  minLength: 1
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)*/?$')
                      message: must be a registry with an optional path and no scheme, such as mirror.example.com/k8s
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: This names a Secret in the Cluster's namespace.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: This works as the field of the same name in a pod.
                placement:
                  type: object
                  properties:
                    nodeSelector:
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      description: This works as the field of the same name in a pod.
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          message: each key must be a label key, such as tier or example.com/tier
                    tolerations:
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                          operator:
                            type: string
                            enum:
                              - Equal
                              - Exists
                            description: The operator says how the taint's value is compared.
                          value:
                            type: string
                          effect:
                            type: string
                            enum:
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                            description: The effect says what happens to a pod that does not tolerate the taint.
                          tolerationSeconds:
                            type: integer
                            format: int64
                      description: This works as the field of the same name in a pod.
                    affinity:
                      type: object
                      properties:
                        nodeAffinity:
                          type: object
                          properties:
                            requiredDuringSchedulingIgnoredDuringExecution:
                              type: object
                              required:
                                - nodeSelectorTerms
                              properties:
                                nodeSelectorTerms:
                                  type: array
                                  items:
                                    type: object
                                    properties:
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
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                      matchFields:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                            preferredDuringSchedulingIgnoredDuringExecution:
                              type: array
                              items:
                                type: object
                                required:
                                  - weight
                                  - preference
                                properties:
                                  weight:
                                    type: integer
                                    description: A term with a higher weight counts for more.
                                    format: int32
                                    minimum: 1
                                    maximum: 100
                                  preference:
                                    type: object
                                    properties:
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
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                      matchFields:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                        podAffinity:
                          type: object
                          properties:
                            requiredDuringSchedulingIgnoredDuringExecution:
                              type: array
                              items:
                                type: object
                                required:
                                  - topologyKey
                                properties:
                                  topologyKey:
                                    type: string
                                  labelSelector:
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
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                  namespaceSelector:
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
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                  namespaces:
                                    type: array
                                    items:
                                      type: string
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  mismatchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                            preferredDuringSchedulingIgnoredDuringExecution:
                              type: array
                              items:
                                type: object
                                required:
                                  - weight
                                  - podAffinityTerm
                                properties:
                                  weight:
                                    type: integer
                                    description: A term with a higher weight counts for more.
                                    format: int32
                                    minimum: 1
                                    maximum: 100
                                  podAffinityTerm:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                        podAntiAffinity:
                          type: object
                          properties:
                            requiredDuringSchedulingIgnoredDuringExecution:
                              type: array
                              items:
                                type: object
                                required:
                                  - topologyKey
                                properties:
                                  topologyKey:
                                    type: string
                                  labelSelector:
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
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                  namespaceSelector:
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
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                  namespaces:
                                    type: array
                                    items:
                                      type: string
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  mismatchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                            preferredDuringSchedulingIgnoredDuringExecution:
                              type: array
                              items:
                                type: object
                                required:
                                  - weight
                                  - podAffinityTerm
                                properties:
                                  weight:
                                    type: integer
                                    description: A term with a higher weight counts for more.
                                    format: int32
                                    minimum: 1
                                    maximum: 100
                                  podAffinityTerm:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                      description: This works as the field of the same name in a pod.
                    topologySpreadConstraints:
                      type: array
                      items:
                        type: object
                        required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                        properties:
                          maxSkew:
                            type: integer
                            description: The numbers of pods in two domains may differ by at most this much.
                            format: int32
                            minimum: 1
                          topologyKey:
                            type: string
                            description: Nodes with the same value of this label form one domain.
                            minLength: 1
                            maxLength: 317
                          whenUnsatisfiable:
                            type: string
                            enum:
                              - DoNotSchedule
                              - ScheduleAnyway
                            description: This says what happens to a pod that would exceed maxSkew.
                          labelSelector:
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
                                    operator:
                                      type: string
                                    values:
                                      type: array
                                      items:
                                        type: string
                          matchLabelKeys:
                            type: array
                            items:
                              type: string
                          minDomains:
                            type: integer
                            description: The skew is worked out as if there were at least this many domains.
                            format: int32
                            minimum: 1
                          nodeAffinityPolicy:
                            type: string
                            enum:
                              - Honor
                              - Ignore
                            description: Honor counts only the nodes that match the pod's node affinity and node selector.
                          nodeTaintsPolicy:
                            type: string
                            enum:
                              - Honor
                              - Ignore
                            description: Honor counts only the nodes whose taints the pod tolerates.
                      description: This works as the field of the same name in a pod.
                    priorityClassName:
                      type: string
                      description: This names a PriorityClass of the host.
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: These settings choose the host nodes for the control plane's pods.
                runAs:
                  type: object
                  properties:
                    hostAssigned:
                      type: boolean
                      description: "If true, the pods get only the IDs that are given here. Use it on a host that assigns IDs itself. Default: false, but OpenShift needs no setting, because the pods take the IDs of their namespace."
                    user:
                      type: integer
                      description: "The pods run with this user ID. Default: 65532."
                      format: int64
                      minimum: 1
                      maximum: 2147483647
                    group:
                      type: integer
                      description: "The pods run with this group ID. Default: 65532."
                      format: int64
                      minimum: 0
                      maximum: 2147483647
                    fsGroup:
                      type: integer
                      description: "This group owns the pods' volumes. Default: 65532."
                      format: int64
                      minimum: 1
                      maximum: 2147483647
                  description: These settings give the user and group IDs of the control plane's pods.
                podMetadata:
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      description: These labels are put on the pods.
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          message: each key must be a label key, such as tier or example.com/tier
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: These annotations are put on the pods.
                  description: These labels and annotations are added to the control plane's pods.
                apiServer:
                  type: object
                  properties:
                    image:
                      type: string
                      description: "The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry."
                      minLength: 1
                      maxLength: 512
                      pattern: ^[^\s]+$
                    resources:
                      type: object
                      properties:
                        requests:
                          type: object
                          additionalProperties:
                            description: The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 32
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          description: Each request that is given here replaces its default.
                          maxProperties: 32
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                              message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                        limits:
                          type: object
                          additionalProperties:
                            description: The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 32
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          description: "The container gets these limits. Default: none."
                          maxProperties: 32
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                              message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                      description: These settings give the container's resource requests and limits.
                    gcPercent:
                      type: integer
                      description: "This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: 50 for etcd, else 25."
                      format: int32
                      minimum: 10
                      maximum: 1000
                    placement:
                      type: object
                      properties:
                        nodeSelector:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: This works as the field of the same name in a pod.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
                        tolerations:
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                                enum:
                                  - Equal
                                  - Exists
                                description: The operator says how the taint's value is compared.
                              value:
                                type: string
                              effect:
                                type: string
                                enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                                description: The effect says what happens to a pod that does not tolerate the taint.
                              tolerationSeconds:
                                type: integer
                                format: int64
                          description: This works as the field of the same name in a pod.
                        affinity:
                          type: object
                          properties:
                            nodeAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: object
                                  required:
                                    - nodeSelectorTerms
                                  properties:
                                    nodeSelectorTerms:
                                      type: array
                                      items:
                                        type: object
                                        properties:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchFields:
                                            type: array
                                            items:
                                              type: object
                                              required:
                                                - key
                                                - operator
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - preference
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      preference:
                                        type: object
                                        properties:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchFields:
                                            type: array
                                            items:
                                              type: object
                                              required:
                                                - key
                                                - operator
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                            podAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - podAffinityTerm
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      podAffinityTerm:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                            podAntiAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - podAffinityTerm
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      podAffinityTerm:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                          description: This works as the field of the same name in a pod.
                        topologySpreadConstraints:
                          type: array
                          items:
                            type: object
                            required:
                              - maxSkew
                              - topologyKey
                              - whenUnsatisfiable
                            properties:
                              maxSkew:
                                type: integer
                                description: The numbers of pods in two domains may differ by at most this much.
                                format: int32
                                minimum: 1
                              topologyKey:
                                type: string
                                description: Nodes with the same value of this label form one domain.
                                minLength: 1
                                maxLength: 317
                              whenUnsatisfiable:
                                type: string
                                enum:
                                  - DoNotSchedule
                                  - ScheduleAnyway
                                description: This says what happens to a pod that would exceed maxSkew.
                              labelSelector:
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
                                        operator:
                                          type: string
                                        values:
                                          type: array
                                          items:
                                            type: string
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                              minDomains:
                                type: integer
                                description: The skew is worked out as if there were at least this many domains.
                                format: int32
                                minimum: 1
                              nodeAffinityPolicy:
                                type: string
                                enum:
                                  - Honor
                                  - Ignore
                                description: Honor counts only the nodes that match the pod's node affinity and node selector.
                              nodeTaintsPolicy:
                                type: string
                                enum:
                                  - Honor
                                  - Ignore
                                description: Honor counts only the nodes whose taints the pod tolerates.
                          description: This works as the field of the same name in a pod.
                        priorityClassName:
                          type: string
                          description: This names a PriorityClass of the host.
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: Each field that is given here replaces the same field of spec.placement, for this component.
                    extraVolumes:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - mountPath
                        properties:
                          name:
                            type: string
                            description: This is the volume's name.
                            minLength: 1
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            x-kubernetes-validations:
                              - rule: "!self.startsWith('capn-')"
                                message: "names that begin with capn- are the provider's: choose another"
                          mountPath:
                            type: string
                            description: The volume is mounted at this path in the container.
                            minLength: 1
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/')
                                message: must be an absolute path outside /etc/capn
                          readOnly:
                            type: boolean
                            description: "If true, the volume is mounted read-only. Default: false."
                          configMap:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          secret:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          projected:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          emptyDir:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          persistentVolumeClaim:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          csi:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                          - rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                            message: give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi
                      description: These volumes are added to the pod, and each is mounted in the container.
                      maxItems: 32
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                    extraArgs:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - value
                        properties:
                          name:
                            type: string
                            description: This is the flag's name, without its dashes.
                            minLength: 1
                            maxLength: 128
                            x-kubernetes-validations:
                              - rule: self.matches('^[a-z0-9][-a-z0-9]*$')
                                message: write the name alone, such as audit-log-path, with no leading dashes and no value
                              - rule: "!(self in ['bind-address', 'client-ca-file', 'etcd-cafile', 'etcd-certfile', 'etcd-keyfile', 'etcd-prefix', 'etcd-servers', 'secure-port', 'service-cluster-ip-range', 'tls-cert-file', 'tls-private-key-file'])"
                                message: "the provider sets this flag and depends on its value: remove it"
                          value:
                            type: string
                            description: The value is passed on exactly as it is written.
                            maxLength: 8192
                      description: These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.
                      maxItems: 100
                    certSANs:
                      type: array
                      items:
                        type: string
                        description: This is a DNS name or an IP address.
                        minLength: 1
                        maxLength: 253
                        x-kubernetes-validations:
                          - rule: isIP(self) || self.matches('^([*][.])?[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$')
                            message: must be a DNS name or an IP address, with no scheme, port or brackets
                      description: These names are added to the API server's serving certificate. A change needs no restart.
                      maxItems: 100
                    oidc:
                      type: array
                      items:
                        type: object
                        required:
                          - issuerURL
                          - clientIDs
                        properties:
                          issuerURL:
                            type: string
                            description: This is the issuer's URL, exactly as it appears in its tokens.
                            minLength: 1
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: self.matches('^https://[^\\s?#@]+$')
                                message: must be an https URL with no query, fragment or user
                          clientIDs:
                            type: array
                            items:
                              type: string
                              description: This is a client ID.
                              minLength: 1
                              maxLength: 253
                            description: A token's audience must be one of these client IDs.
                            minItems: 1
                            maxItems: 16
                          certificateAuthority:
                            type: string
                            description: "This CA, in PEM form, verifies the issuer's certificate. Default: the CAs that the API server's image trusts."
                            minLength: 1
                            maxLength: 16384
                          usernameClaim:
                            type: string
                            description: "This claim gives the user's name. Default: sub."
                            minLength: 1
                            maxLength: 253
                          usernamePrefix:
                            type: string
                            description: "This prefix is put before each user name, so that none can pose as one of the cluster's own. Default: oidc:"
                            minLength: 0
                            maxLength: 253
                          groupsClaim:
                            type: string
                            description: This claim gives the user's groups. Without it, users get no groups from the token.
                            minLength: 1
                            maxLength: 253
                          groupsPrefix:
                            type: string
                            description: "This prefix is put before each group, so that none can pose as one of the cluster's own. Default: oidc:"
                            minLength: 0
                            maxLength: 253
                          requiredClaims:
                            type: array
                            items:
                              type: object
                              required:
                                - claim
                                - value
                              properties:
                                claim:
                                  type: string
                                  description: This is the claim's name.
                                  minLength: 1
                                  maxLength: 253
                                value:
                                  type: string
                                  description: The claim must have this value.
                                  minLength: 1
                                  maxLength: 253
                            description: Every token must have these claims.
                            maxItems: 16
                      description: The API server accepts the tokens of these OpenID Connect providers.
                      maxItems: 8
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - issuerURL
                    audit:
                      type: object
                      required:
                        - rules
                      properties:
                        rules:
                          type: array
                          items:
                            type: object
                            description: This is one rule of an audit Policy.
                            x-kubernetes-preserve-unknown-fields: true
                          description: This works as the field of the same name in an audit Policy.
                          minItems: 1
                          maxItems: 200
                        omitStages:
                          type: array
                          items:
                            type: string
                            description: This is an audit stage, such as RequestReceived.
                            minLength: 1
                            maxLength: 253
                          description: This works as the field of the same name in an audit Policy.
                          maxItems: 4
                      description: This is the API server's audit policy. Events go to the pod's standard output, as JSON lines.
                    tokenIssuer:
                      type: object
                      required:
                        - url
                      properties:
                        url:
                          type: string
                          description: New tokens name this issuer.
                          minLength: 1
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: self.matches('^https://[^\\s?#@]+$')
                              message: must be an https URL with no query, fragment or user
                        jwksURI:
                          type: string
                          description: Verifiers outside the cluster fetch the public keys from this URL.
                          minLength: 1
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: self.matches('^https://[^\\s?#@]+$')
                              message: must be an https URL with no query, fragment or user
                        earlierURLs:
                          type: array
                          items:
                            type: string
                            description: This is the URL of an issuer.
                            minLength: 1
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: self.matches('^https://[^\\s?#@]+$')
                                message: must be an https URL with no query, fragment or user
                          description: Tokens of these earlier issuers are still accepted. Tokens of the default issuer are always accepted.
                          maxItems: 8
                      description: "These settings give the issuer of service account tokens. Default: the API at `kubernetes.default.svc`."
                    encryption:
                      type: object
                      properties:
                        enabled:
                          type: boolean
                          description: "If true, Secrets are encrypted. Turning it off decrypts the Secrets that are already stored. Default: true."
                        rotateAfter:
                          type: string
                          description: At this time the encryption key is replaced, unless it was created later.
                          minLength: 1
                          maxLength: 253
                          format: date-time
                      description: These settings are for the encryption of the tenant's Secrets in etcd.
                  description: These settings are for the API server.
                  x-kubernetes-validations:
                    - rule: "!has(self.extraArgs) || !self.extraArgs.exists(flag, flag.name == 'encryption-provider-config') || (has(self.encryption) && has(self.encryption.enabled) && !self.encryption.enabled)"
                      message: to give your own encryption-provider-config, first set encryption.enabled to false and wait for EncryptionSettled
                      fieldPath: .extraArgs
                controllerManager:
                  type: object
                  properties:
                    image:
                      type: string
                      description: "The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry."
                      minLength: 1
                      maxLength: 512
                      pattern: ^[^\s]+$
                    resources:
                      type: object
                      properties:
                        requests:
                          type: object
                          additionalProperties:
                            description: The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 32
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          description: Each request that is given here replaces its default.
                          maxProperties: 32
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                              message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                        limits:
                          type: object
                          additionalProperties:
                            description: The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 32
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          description: "The container gets these limits. Default: none."
                          maxProperties: 32
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                              message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                      description: These settings give the container's resource requests and limits.
                    gcPercent:
                      type: integer
                      description: "This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: 50 for etcd, else 25."
                      format: int32
                      minimum: 10
                      maximum: 1000
                    placement:
                      type: object
                      properties:
                        nodeSelector:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: This works as the field of the same name in a pod.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
                        tolerations:
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                                enum:
                                  - Equal
                                  - Exists
                                description: The operator says how the taint's value is compared.
                              value:
                                type: string
                              effect:
                                type: string
                                enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                                description: The effect says what happens to a pod that does not tolerate the taint.
                              tolerationSeconds:
                                type: integer
                                format: int64
                          description: This works as the field of the same name in a pod.
                        affinity:
                          type: object
                          properties:
                            nodeAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: object
                                  required:
                                    - nodeSelectorTerms
                                  properties:
                                    nodeSelectorTerms:
                                      type: array
                                      items:
                                        type: object
                                        properties:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchFields:
                                            type: array
                                            items:
                                              type: object
                                              required:
                                                - key
                                                - operator
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - preference
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      preference:
                                        type: object
                                        properties:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchFields:
                                            type: array
                                            items:
                                              type: object
                                              required:
                                                - key
                                                - operator
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                            podAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - podAffinityTerm
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      podAffinityTerm:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                            podAntiAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - podAffinityTerm
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      podAffinityTerm:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                          description: This works as the field of the same name in a pod.
                        topologySpreadConstraints:
                          type: array
                          items:
                            type: object
                            required:
                              - maxSkew
                              - topologyKey
                              - whenUnsatisfiable
                            properties:
                              maxSkew:
                                type: integer
                                description: The numbers of pods in two domains may differ by at most this much.
                                format: int32
                                minimum: 1
                              topologyKey:
                                type: string
                                description: Nodes with the same value of this label form one domain.
                                minLength: 1
                                maxLength: 317
                              whenUnsatisfiable:
                                type: string
                                enum:
                                  - DoNotSchedule
                                  - ScheduleAnyway
                                description: This says what happens to a pod that would exceed maxSkew.
                              labelSelector:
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
                                        operator:
                                          type: string
                                        values:
                                          type: array
                                          items:
                                            type: string
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                              minDomains:
                                type: integer
                                description: The skew is worked out as if there were at least this many domains.
                                format: int32
                                minimum: 1
                              nodeAffinityPolicy:
                                type: string
                                enum:
                                  - Honor
                                  - Ignore
                                description: Honor counts only the nodes that match the pod's node affinity and node selector.
                              nodeTaintsPolicy:
                                type: string
                                enum:
                                  - Honor
                                  - Ignore
                                description: Honor counts only the nodes whose taints the pod tolerates.
                          description: This works as the field of the same name in a pod.
                        priorityClassName:
                          type: string
                          description: This names a PriorityClass of the host.
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: Each field that is given here replaces the same field of spec.placement, for this component.
                    extraVolumes:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - mountPath
                        properties:
                          name:
                            type: string
                            description: This is the volume's name.
                            minLength: 1
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            x-kubernetes-validations:
                              - rule: "!self.startsWith('capn-')"
                                message: "names that begin with capn- are the provider's: choose another"
                          mountPath:
                            type: string
                            description: The volume is mounted at this path in the container.
                            minLength: 1
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/')
                                message: must be an absolute path outside /etc/capn
                          readOnly:
                            type: boolean
                            description: "If true, the volume is mounted read-only. Default: false."
                          configMap:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          secret:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          projected:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          emptyDir:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          persistentVolumeClaim:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          csi:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                          - rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                            message: give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi
                      description: These volumes are added to the pod, and each is mounted in the container.
                      maxItems: 32
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                    extraArgs:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - value
                        properties:
                          name:
                            type: string
                            description: This is the flag's name, without its dashes.
                            minLength: 1
                            maxLength: 128
                            x-kubernetes-validations:
                              - rule: self.matches('^[a-z0-9][-a-z0-9]*$')
                                message: write the name alone, such as audit-log-path, with no leading dashes and no value
                              - rule: "!(self in ['bind-address', 'kubeconfig', 'secure-port'])"
                                message: "the provider sets this flag and depends on its value: remove it"
                          value:
                            type: string
                            description: The value is passed on exactly as it is written.
                            maxLength: 8192
                      description: These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.
                      maxItems: 100
                  description: These settings are for the controller manager.
                scheduler:
                  type: object
                  properties:
                    image:
                      type: string
                      description: "The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry."
                      minLength: 1
                      maxLength: 512
                      pattern: ^[^\s]+$
                    resources:
                      type: object
                      properties:
                        requests:
                          type: object
                          additionalProperties:
                            description: The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 32
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          description: Each request that is given here replaces its default.
                          maxProperties: 32
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                              message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                        limits:
                          type: object
                          additionalProperties:
                            description: The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 32
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          description: "The container gets these limits. Default: none."
                          maxProperties: 32
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                              message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                      description: These settings give the container's resource requests and limits.
                    gcPercent:
                      type: integer
                      description: "This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: 50 for etcd, else 25."
                      format: int32
                      minimum: 10
                      maximum: 1000
                    placement:
                      type: object
                      properties:
                        nodeSelector:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: This works as the field of the same name in a pod.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
                        tolerations:
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                                enum:
                                  - Equal
                                  - Exists
                                description: The operator says how the taint's value is compared.
                              value:
                                type: string
                              effect:
                                type: string
                                enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                                description: The effect says what happens to a pod that does not tolerate the taint.
                              tolerationSeconds:
                                type: integer
                                format: int64
                          description: This works as the field of the same name in a pod.
                        affinity:
                          type: object
                          properties:
                            nodeAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: object
                                  required:
                                    - nodeSelectorTerms
                                  properties:
                                    nodeSelectorTerms:
                                      type: array
                                      items:
                                        type: object
                                        properties:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchFields:
                                            type: array
                                            items:
                                              type: object
                                              required:
                                                - key
                                                - operator
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - preference
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      preference:
                                        type: object
                                        properties:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchFields:
                                            type: array
                                            items:
                                              type: object
                                              required:
                                                - key
                                                - operator
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                            podAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - podAffinityTerm
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      podAffinityTerm:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                            podAntiAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - podAffinityTerm
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      podAffinityTerm:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                          description: This works as the field of the same name in a pod.
                        topologySpreadConstraints:
                          type: array
                          items:
                            type: object
                            required:
                              - maxSkew
                              - topologyKey
                              - whenUnsatisfiable
                            properties:
                              maxSkew:
                                type: integer
                                description: The numbers of pods in two domains may differ by at most this much.
                                format: int32
                                minimum: 1
                              topologyKey:
                                type: string
                                description: Nodes with the same value of this label form one domain.
                                minLength: 1
                                maxLength: 317
                              whenUnsatisfiable:
                                type: string
                                enum:
                                  - DoNotSchedule
                                  - ScheduleAnyway
                                description: This says what happens to a pod that would exceed maxSkew.
                              labelSelector:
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
                                        operator:
                                          type: string
                                        values:
                                          type: array
                                          items:
                                            type: string
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                              minDomains:
                                type: integer
                                description: The skew is worked out as if there were at least this many domains.
                                format: int32
                                minimum: 1
                              nodeAffinityPolicy:
                                type: string
                                enum:
                                  - Honor
                                  - Ignore
                                description: Honor counts only the nodes that match the pod's node affinity and node selector.
                              nodeTaintsPolicy:
                                type: string
                                enum:
                                  - Honor
                                  - Ignore
                                description: Honor counts only the nodes whose taints the pod tolerates.
                          description: This works as the field of the same name in a pod.
                        priorityClassName:
                          type: string
                          description: This names a PriorityClass of the host.
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: Each field that is given here replaces the same field of spec.placement, for this component.
                    extraVolumes:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - mountPath
                        properties:
                          name:
                            type: string
                            description: This is the volume's name.
                            minLength: 1
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            x-kubernetes-validations:
                              - rule: "!self.startsWith('capn-')"
                                message: "names that begin with capn- are the provider's: choose another"
                          mountPath:
                            type: string
                            description: The volume is mounted at this path in the container.
                            minLength: 1
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/')
                                message: must be an absolute path outside /etc/capn
                          readOnly:
                            type: boolean
                            description: "If true, the volume is mounted read-only. Default: false."
                          configMap:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          secret:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          projected:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          emptyDir:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          persistentVolumeClaim:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          csi:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                          - rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                            message: give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi
                      description: These volumes are added to the pod, and each is mounted in the container.
                      maxItems: 32
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                    extraArgs:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - value
                        properties:
                          name:
                            type: string
                            description: This is the flag's name, without its dashes.
                            minLength: 1
                            maxLength: 128
                            x-kubernetes-validations:
                              - rule: self.matches('^[a-z0-9][-a-z0-9]*$')
                                message: write the name alone, such as audit-log-path, with no leading dashes and no value
                              - rule: "!(self in ['bind-address', 'config', 'secure-port'])"
                                message: "the provider sets this flag and depends on its value: remove it"
                          value:
                            type: string
                            description: The value is passed on exactly as it is written.
                            maxLength: 8192
                      description: These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.
                      maxItems: 100
                  description: These settings are for the scheduler, which runs only while the tenant has Machines.
                etcd:
                  type: object
                  properties:
                    image:
                      type: string
                      description: "The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry."
                      minLength: 1
                      maxLength: 512
                      pattern: ^[^\s]+$
                    resources:
                      type: object
                      properties:
                        requests:
                          type: object
                          additionalProperties:
                            description: The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 32
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          description: Each request that is given here replaces its default.
                          maxProperties: 32
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                              message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                        limits:
                          type: object
                          additionalProperties:
                            description: The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 32
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          description: "The container gets these limits. Default: none."
                          maxProperties: 32
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                              message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                      description: These settings give the container's resource requests and limits.
                    gcPercent:
                      type: integer
                      description: "This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: 50 for etcd, else 25."
                      format: int32
                      minimum: 10
                      maximum: 1000
                    placement:
                      type: object
                      properties:
                        nodeSelector:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: This works as the field of the same name in a pod.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
                        tolerations:
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                                enum:
                                  - Equal
                                  - Exists
                                description: The operator says how the taint's value is compared.
                              value:
                                type: string
                              effect:
                                type: string
                                enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                                description: The effect says what happens to a pod that does not tolerate the taint.
                              tolerationSeconds:
                                type: integer
                                format: int64
                          description: This works as the field of the same name in a pod.
                        affinity:
                          type: object
                          properties:
                            nodeAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: object
                                  required:
                                    - nodeSelectorTerms
                                  properties:
                                    nodeSelectorTerms:
                                      type: array
                                      items:
                                        type: object
                                        properties:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchFields:
                                            type: array
                                            items:
                                              type: object
                                              required:
                                                - key
                                                - operator
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - preference
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      preference:
                                        type: object
                                        properties:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchFields:
                                            type: array
                                            items:
                                              type: object
                                              required:
                                                - key
                                                - operator
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                            podAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - podAffinityTerm
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      podAffinityTerm:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                            podAntiAffinity:
                              type: object
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - topologyKey
                                    properties:
                                      topologyKey:
                                        type: string
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaceSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      namespaces:
                                        type: array
                                        items:
                                          type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      mismatchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                preferredDuringSchedulingIgnoredDuringExecution:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - weight
                                      - podAffinityTerm
                                    properties:
                                      weight:
                                        type: integer
                                        description: A term with a higher weight counts for more.
                                        format: int32
                                        minimum: 1
                                        maximum: 100
                                      podAffinityTerm:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                          description: This works as the field of the same name in a pod.
                        topologySpreadConstraints:
                          type: array
                          items:
                            type: object
                            required:
                              - maxSkew
                              - topologyKey
                              - whenUnsatisfiable
                            properties:
                              maxSkew:
                                type: integer
                                description: The numbers of pods in two domains may differ by at most this much.
                                format: int32
                                minimum: 1
                              topologyKey:
                                type: string
                                description: Nodes with the same value of this label form one domain.
                                minLength: 1
                                maxLength: 317
                              whenUnsatisfiable:
                                type: string
                                enum:
                                  - DoNotSchedule
                                  - ScheduleAnyway
                                description: This says what happens to a pod that would exceed maxSkew.
                              labelSelector:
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
                                        operator:
                                          type: string
                                        values:
                                          type: array
                                          items:
                                            type: string
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                              minDomains:
                                type: integer
                                description: The skew is worked out as if there were at least this many domains.
                                format: int32
                                minimum: 1
                              nodeAffinityPolicy:
                                type: string
                                enum:
                                  - Honor
                                  - Ignore
                                description: Honor counts only the nodes that match the pod's node affinity and node selector.
                              nodeTaintsPolicy:
                                type: string
                                enum:
                                  - Honor
                                  - Ignore
                                description: Honor counts only the nodes whose taints the pod tolerates.
                          description: This works as the field of the same name in a pod.
                        priorityClassName:
                          type: string
                          description: This names a PriorityClass of the host.
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: Each field that is given here replaces the same field of spec.placement, for this component.
                    extraVolumes:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - mountPath
                        properties:
                          name:
                            type: string
                            description: This is the volume's name.
                            minLength: 1
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            x-kubernetes-validations:
                              - rule: "!self.startsWith('capn-')"
                                message: "names that begin with capn- are the provider's: choose another"
                          mountPath:
                            type: string
                            description: The volume is mounted at this path in the container.
                            minLength: 1
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/')
                                message: must be an absolute path outside /etc/capn
                          readOnly:
                            type: boolean
                            description: "If true, the volume is mounted read-only. Default: false."
                          configMap:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          secret:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          projected:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          emptyDir:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          persistentVolumeClaim:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                          csi:
                            type: object
                            description: This works as the field of the same name in a pod's volume.
                            x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                          - rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                            message: give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi
                      description: These volumes are added to the pod, and each is mounted in the container.
                      maxItems: 32
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                    extraArgs:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - value
                        properties:
                          name:
                            type: string
                            description: This is the flag's name, without its dashes.
                            minLength: 1
                            maxLength: 128
                            x-kubernetes-validations:
                              - rule: self.matches('^[a-z0-9][-a-z0-9]*$')
                                message: write the name alone, such as audit-log-path, with no leading dashes and no value
                              - rule: "!(self in ['advertise-client-urls', 'cert-file', 'client-cert-auth', 'config-file', 'data-dir', 'force-new-cluster', 'initial-advertise-peer-urls', 'initial-cluster', 'initial-cluster-state', 'key-file', 'listen-client-urls', 'listen-metrics-urls', 'listen-peer-urls', 'name', 'quota-backend-bytes', 'trusted-ca-file', 'wal-dir'])"
                                message: "the provider sets this flag and depends on its value: remove it"
                          value:
                            type: string
                            description: The value is passed on exactly as it is written.
                            maxLength: 8192
                      description: These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.
                      maxItems: 100
                    members:
                      type: integer
                      description: "etcd runs with this many members: 1, 3 or 5. Default: 1."
                      format: int32
                      minimum: 0
                      enum:
                        - 1
                        - 3
                        - 5
                    quota:
                      description: "etcd refuses writes once its database reaches this size. Defragmenting needs a volume of twice this size. Default: 2Gi."
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      maxLength: 32
                      pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                      x-kubernetes-validations:
                        - rule: "!quantity(string(self)).isLessThan(quantity('16Mi'))"
                          message: must be at least 16Mi
                    storage:
                      type: object
                      properties:
                        type:
                          type: string
                          enum:
                            - Persistent
                            - Ephemeral
                          description: "Persistent keeps the data in a PersistentVolumeClaim. Ephemeral keeps it in an emptyDir, so the tenant loses all its objects when the etcd pod goes. Default: Persistent."
                        className:
                          type: string
                          description: "The claim uses this StorageClass. Default: the host's default class."
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        size:
                          description: "The claim asks for this size. You can raise it later if the StorageClass allows expansion. Default: 4Gi."
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          minimum: 0
                          maxLength: 32
                          pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self > 0 : self.matches('^[0.]*[1-9]')"
                              message: must be more than 0, such as 4Gi
                        deletionPolicy:
                          type: string
                          enum:
                            - Delete
                            - Retain
                          description: "This says what happens to etcd's data when the Cluster is deleted. Retain also keeps the tenant's encryption keys and every volume of its workloads. Default: Delete."
                        adoptExistingClaim:
                          type: boolean
                          description: "If true, etcd starts from the data that an earlier Cluster left, or takes back the volume of a deleted claim. Default: false."
                      description: These settings say where etcd keeps the tenant's objects.
                  description: These settings are for etcd, which stores the tenant's objects.
                  x-kubernetes-validations:
                    - rule: "!has(self.members) || self.members == 1 || (has(self.storage) && has(self.storage.type) ? self.storage.type : 'Persistent') == 'Persistent'"
                      message: more than one member needs Persistent storage
                      fieldPath: .members
                exposure:
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        - Ingress
                        - TLSRoute
                      description: "This chooses how the API server is exposed. Default: ClusterIP, which can be reached only from inside the host or by a port-forward."
                    host:
                      type: string
                      description: "Clients outside the host use this name or address. Default: the load balancer's address, or a host node's for NodePort."
                      minLength: 1
                      maxLength: 253
                      x-kubernetes-validations:
                        - rule: isIP(self) || self.matches('^[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$')
                          message: must be a DNS name or an IP address, with no scheme, port or brackets
                    port:
                      type: integer
                      description: "Clients outside the host use this port. Default: 443 for Ingress and TLSRoute, the node port for NodePort, the port of a load balancer that has only one, and otherwise 6443."
                      format: int32
                      minimum: 1
                      maximum: 65535
                    service:
                      type: object
                      properties:
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: These annotations are put on the Service.
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: These labels are put on the Service.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
                        port:
                          type: integer
                          description: "A LoadBalancer has only this port. Default: 6443 and 443, or one free port on a host that opens them on its nodes."
                          format: int32
                          minimum: 1
                          maximum: 65535
                        nodePort:
                          type: integer
                          description: "A NodePort or LoadBalancer Service uses this node port. Default: the host picks one."
                          format: int32
                          minimum: 1
                          maximum: 65535
                        loadBalancerClass:
                          type: string
                          description: A LoadBalancer Service uses the load balancer of this class.
                          minLength: 1
                          maxLength: 253
                        loadBalancerSourceRanges:
                          type: array
                          items:
                            type: string
                            description: This is an address range in CIDR form.
                            minLength: 1
                            maxLength: 64
                            x-kubernetes-validations:
                              - rule: isCIDR(self)
                                message: must be a CIDR, such as 192.0.2.0/24
                          description: "Only these address ranges may connect to a LoadBalancer Service. Default: anyone may."
                          maxItems: 256
                      description: These settings are for the Service in front of the API server.
                    ingress:
                      type: object
                      properties:
                        className:
                          type: string
                          description: "The Ingress uses this IngressClass. Default: the host's default class."
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: These annotations are put on the Ingress. They override the ones with which the provider asks ingress-nginx and HAProxy for TLS passthrough.
                      description: These settings apply to the type Ingress. The ingress controller must support TLS passthrough.
                    tlsRoute:
                      type: object
                      properties:
                        parentRefs:
                          type: array
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                type: string
                                description: This is the Gateway's name.
                                minLength: 1
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              namespace:
                                type: string
                                description: "This is the Gateway's namespace. Default: the Cluster's namespace."
                                minLength: 1
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              sectionName:
                                type: string
                                description: "The route attaches to the listener of this name. Default: every listener that fits."
                                minLength: 1
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The route attaches to these Gateways.
                          minItems: 1
                          maxItems: 32
                      description: These settings apply to the type TLSRoute. The Gateway's listener must have the TLS mode Passthrough.
                  description: These settings say how the API server is reached from outside the host.
                  x-kubernetes-validations:
                    - rule: "!(has(self.type) && self.type in ['Ingress', 'TLSRoute']) || (has(self.host) && !isIP(self.host))"
                      message: "Ingress and TLSRoute route by name: set host to a DNS name"
                      fieldPath: .host
                    - rule: "!(has(self.type) && self.type in ['TLSRoute']) || self.?tlsRoute.?parentRefs.hasValue()"
                      message: name the Gateway in tlsRoute.parentRefs
                      fieldPath: .tlsRoute
                    - rule: "!(has(self.type) && self.type in ['LoadBalancer']) || oldSelf.?type.orValue('') != 'LoadBalancer' || (has(self.service) && has(self.service.loadBalancerClass) ? self.service.loadBalancerClass : '') == (has(oldSelf.service) && has(oldSelf.service.loadBalancerClass) ? oldSelf.service.loadBalancerClass : '')"
                      message: "a load balancer cannot change its class: set type to ClusterIP first, then back"
                      fieldPath: .service.loadBalancerClass
                sleep:
                  type: object
                  properties:
                    afterIdleSeconds:
                      type: integer
                      description: "The tenant goes to sleep once nobody has used it for this many seconds. Adding or removing this field replaces the API server pods. Default: never."
                      format: int32
                      minimum: 60
                    stopWorkloads:
                      type: boolean
                      description: "If true, a sleep also stops the tenant's own pods, and no workload wakes the tenant. Default: false."
                    webTraffic:
                      type: object
                      properties:
                        wakes:
                          type: boolean
                          description: "If true, such a request wakes the tenant, and is held until its Service has a ready pod. Default: true."
                        countsAsUse:
                          type: boolean
                          description: "If true, such requests keep a tenant that is awake from falling asleep when idle. Default: the value of wakes."
                      description: These settings say what a request to one of the tenant's Ingresses or HTTPRoutes does. They apply only if stopWorkloads is true.
                    after:
                      type: string
                      description: The tenant goes to sleep once, at this time. A request still wakes it.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    wakeAfter:
                      type: string
                      description: The tenant wakes once, at this time.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                  description: These settings stop the control plane's pods while the tenant is not used. Its data is kept, and the next request wakes it.
                certificates:
                  type: object
                  properties:
                    lifetimeSeconds:
                      type: integer
                      description: "Each certificate other than a CA lasts for this many seconds. Default: a year."
                      format: int32
                      minimum: 600
                    rotation:
                      type: object
                      properties:
                        after:
                          type: string
                          description: At this time the cluster CA is replaced, unless it was created later.
                          minLength: 1
                          maxLength: 253
                          format: date-time
                        overlapSeconds:
                          type: integer
                          description: "The old CA stays trusted for this many seconds after the new one begins to sign. Default: 3600."
                          format: int32
                          minimum: 0
                      description: These settings ask for a new cluster CA.
                  description: These settings are for the certificates that the provider issues.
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
                initialization:
                  type: object
                  properties:
                    controlPlaneInitialized:
                      type: boolean
                      description: This is true once the API server has answered through its Service.
                externalManagedControlPlane:
                  type: boolean
                  description: This is always true, because the control plane has no Machines.
                version:
                  type: string
                  description: This is the lowest version that an API server runs.
                  minLength: 1
                  maxLength: 253
                versions:
                  type: array
                  items:
                    type: object
                    required:
                      - version
                      - replicas
                    properties:
                      version:
                        type: string
                        maxLength: 64
                      replicas:
                        type: integer
                        description: This many API servers run the version.
                        format: int32
                        minimum: 0
                  description: This lists the versions that the API servers run, oldest first.
                  maxItems: 32
                selector:
                  type: string
                  description: This label selector matches the API server pods.
                replicas:
                  type: integer
                  description: This many API server pods exist.
                  format: int32
                  minimum: 0
                readyReplicas:
                  type: integer
                  description: This many API server pods are ready.
                  format: int32
                  minimum: 0
                availableReplicas:
                  type: integer
                  description: This many API server pods are available.
                  format: int32
                  minimum: 0
                upToDateReplicas:
                  type: integer
                  description: This many API server pods were created from the current spec.
                  format: int32
                  minimum: 0
                certificatesExpireAt:
                  type: string
                  description: The first of the control plane's certificates and kubeconfigs expires at this time.
                  minLength: 1
                  maxLength: 253
                  format: date-time
                authoritiesExpireAt:
                  type: string
                  description: The first of the control plane's CAs expires at this time.
                  minLength: 1
                  maxLength: 253
                  format: date-time
                stoppedFor:
                  type: string
                  description: "While the control plane is stopped, this says what for: the UID of a NestedRestore, or `move`."
                  minLength: 1
                  maxLength: 253
                workloadsStoppedAt:
                  type: string
                  description: The tenant's pods were last stopped for a move at this time.
                  minLength: 1
                  maxLength: 253
                  format: date-time
                sleep:
                  type: object
                  required:
                    - state
                    - since
                  properties:
                    state:
                      type: string
                      enum:
                        - Awake
                        - Asleep
                        - Waking
                      description: The state is Asleep from the moment that the pods begin to stop.
                    since:
                      type: string
                      description: The state began at this time.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    answered:
                      type: string
                      description: This is the latest `spec.sleep.after` or `spec.sleep.wakeAfter` that has been acted on.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    inputs:
                      type: string
                      description: This is a digest of the spec with which the tenant fell asleep. A change of the spec wakes it.
                      minLength: 1
                      maxLength: 253
                    workloadsStoppedAt:
                      type: string
                      description: The tenant's pods that started before this time were stopped for a sleep.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    heldUntil:
                      type: string
                      description: A wake waits until this time at most for the pods of the tenant's webhooks and aggregated APIs. The field is set only during that wait.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    reason:
                      type: string
                      enum:
                        - Requested
                        - Idle
                        - Workloads
                        - WebTraffic
                      description: This says why the state began. A tenant that woke for its Workloads or for WebTraffic goes back to sleep afterwards.
                    awakeSeconds:
                      type: integer
                      description: After a wake for its workloads, the tenant stays awake for this many seconds if nobody uses it.
                      format: int32
                      minimum: 0
                    keptAwakeBy:
                      type: string
                      description: This names the workload that keeps the tenant awake, and says why.
                      minLength: 1
                      maxLength: 1024
                    nextWake:
                      type: object
                      required:
                        - time
                        - workload
                      properties:
                        time:
                          type: string
                          description: The wake begins at this time.
                          minLength: 1
                          maxLength: 253
                          format: date-time
                        workload:
                          type: string
                          description: This gives the workload's kind, namespace and name.
                          minLength: 1
                          maxLength: 1024
                      description: This is the next workload that needs the control plane at a set time. It is ignored if spec.sleep.stopWorkloads is true.
                    scheduled:
                      type: array
                      items:
                        type: string
                        description: This gives the workload's kind, namespace and name.
                        minLength: 1
                        maxLength: 1024
                      description: This lists the first few of the CronJobs, unfinished Jobs, autoscalers and rollouts that the tenant had when it fell asleep.
                  description: This says whether the tenant is asleep. It is present once spec.sleep has been set.
                lastRestore:
                  type: string
                  description: This is the UID of the NestedRestore that the tenant's data last came from.
                  minLength: 1
                  maxLength: 253
                etcdMembers:
                  type: integer
                  description: etcd had this many voting members when it was last reached.
                  format: int32
                  minimum: 0
                etcdVolumeSize:
                  type: string
                  description: etcd's bound PersistentVolumeClaim asks for this size.
                  minLength: 1
                  maxLength: 32
                externalEndpoint:
                  type: object
                  required:
                    - host
                    - port
                  properties:
                    host:
                      type: string
                    port:
                      type: integer
                      description: This is the TCP port.
                      format: int32
                      minimum: 0
                  description: Clients outside the host reach the API server at this address. It is set once there is one.
          required:
            - spec
          x-kubernetes-validations:
            - rule: "!oldSelf.?status.?version.hasValue() || self.spec.version == oldSelf.spec.version || !self.spec.version.matches('^v?[0-9]+[.][0-9]+[.](0|[1-9][0-9]*)(-[-0-9A-Za-z.]+)?([+][-0-9A-Za-z.]+)?$') || (int(self.spec.version.split('.')[1]) - int(oldSelf.status.version.split('.')[1]) >= 0 && (!has(oldSelf.status.versions) || oldSelf.status.versions.all(one, int(self.spec.version.split('.')[1]) >= int(one.version.split('.')[1]))))"
              message: cannot go back to an older minor version than one in status.versions, which may have changed the stored data
              fieldPath: .spec.version
            - rule: "!oldSelf.?status.?version.hasValue() || self.spec.version == oldSelf.spec.version || !self.spec.version.matches('^v?[0-9]+[.][0-9]+[.](0|[1-9][0-9]*)(-[-0-9A-Za-z.]+)?([+][-0-9A-Za-z.]+)?$') || int(self.spec.version.split('.')[1]) - int(oldSelf.status.version.split('.')[1]) <= 1"
              message: "cannot skip a minor version: go to the one after status.version first"
              fieldPath: .spec.version
            - rule: "!oldSelf.?status.?initialization.?controlPlaneInitialized.orValue(false) || (has(self.spec.etcd) && has(self.spec.etcd.storage) && has(self.spec.etcd.storage.type) ? self.spec.etcd.storage.type : 'Persistent') == (has(oldSelf.spec.etcd) && has(oldSelf.spec.etcd.storage) && has(oldSelf.spec.etcd.storage.type) ? oldSelf.spec.etcd.storage.type : 'Persistent')"
              message: "cannot change once etcd holds data: make a new Cluster"
              fieldPath: .spec.etcd.storage.type
            - rule: "!oldSelf.?status.?initialization.?controlPlaneInitialized.orValue(false) || (has(self.spec.etcd) && has(self.spec.etcd.storage) && has(self.spec.etcd.storage.className) ? self.spec.etcd.storage.className : '') == (has(oldSelf.spec.etcd) && has(oldSelf.spec.etcd.storage) && has(oldSelf.spec.etcd.storage.className) ? oldSelf.spec.etcd.storage.className : '')"
              message: "cannot change once etcd holds data: make a new Cluster"
              fieldPath: .spec.etcd.storage.className
            - rule: "!quantity(string((has(self.spec.etcd) && has(self.spec.etcd.storage) && has(self.spec.etcd.storage.size) ? self.spec.etcd.storage.size : '4Gi'))).isLessThan(quantity(string((has(oldSelf.spec.etcd) && has(oldSelf.spec.etcd.storage) && has(oldSelf.spec.etcd.storage.size) ? oldSelf.spec.etcd.storage.size : '4Gi')))) || !quantity(string((has(self.spec.etcd) && has(self.spec.etcd.storage) && has(self.spec.etcd.storage.size) ? self.spec.etcd.storage.size : '4Gi'))).isLessThan(quantity((has(oldSelf.status) && has(oldSelf.status.etcdVolumeSize) ? oldSelf.status.etcdVolumeSize : '0')))"
              message: "a volume cannot shrink: give at least status.etcdVolumeSize"
              fieldPath: .spec.etcd.storage.size
            - rule: "!has(self.spec.sleep) || (has(self.spec.etcd) && has(self.spec.etcd.storage) && has(self.spec.etcd.storage.type) ? self.spec.etcd.storage.type : 'Persistent') == 'Persistent'"
              message: needs Persistent etcd storage, or the tenant's objects would go with its pods
              fieldPath: .spec.sleep
            - rule: "!self.spec.?sleep.?afterIdleSeconds.hasValue() || !self.spec.?apiServer.?extraArgs.hasValue() || !self.spec.apiServer.extraArgs.exists(flag, flag.name in ['audit-policy-file', 'audit-webhook-config-file'])"
              message: "idle time is measured with the audit webhook: remove audit-policy-file and audit-webhook-config-file from extraArgs"
              fieldPath: .spec.sleep.afterIdleSeconds
