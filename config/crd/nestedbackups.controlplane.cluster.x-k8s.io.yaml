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
          description: A NestedBackup takes one encrypted copy of a tenant's objects.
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
                deletionPolicy:
                  type: string
                  enum:
                    - Retain
                    - Delete
                  description: "This says what happens to the backup file when this object is deleted. Default: Retain."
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
                    - Failed
                  description: The phase shows how far the backup has come. Completed and Failed are final.
                file:
                  type: string
                  description: The backup file has this path in the bucket or the claim.
                  minLength: 1
                  maxLength: 1000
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
          required:
            - spec
