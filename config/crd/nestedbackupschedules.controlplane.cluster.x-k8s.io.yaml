# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedbackupschedules.controlplane.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedBackupSchedule
    listKind: NestedBackupScheduleList
    plural: nestedbackupschedules
    singular: nestedbackupschedule
    shortNames:
      - nbks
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
        - name: Schedule
          type: string
          jsonPath: .spec.schedule
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Last success
          type: date
          jsonPath: .status.lastSuccessTime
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
          description: Makes NestedBackups at set times, and deletes old ones.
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
                - schedule
              properties:
                clusterName:
                  type: string
                  description: The Cluster, in this namespace.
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
                          description: The URL of the service, such as https://s3.eu-west-1.amazonaws.com.
                          minLength: 1
                          maxLength: 253
                          x-kubernetes-validations:
                            - rule: self.matches('^https?://[^\\s/?#@]+/?$')
                              message: must be an http or https URL with no path
                        bucket:
                          type: string
                          description: A bucket that exists.
                          minLength: 1
                          maxLength: 63
                          pattern: ^[a-z0-9][-a-z0-9.]+[a-z0-9]$
                        region:
                          type: string
                          description: "Default: the one that the service tells."
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-A-Za-z0-9_]+$
                        secretName:
                          type: string
                          description: A Secret with `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and, for a private CA, `ca.crt`.
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: S3-compatible storage.
                    claimName:
                      type: string
                      description: A PersistentVolumeClaim in the Cluster's namespace.
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    prefix:
                      type: string
                      description: The folder that new files go under.
                      minLength: 1
                      maxLength: 200
                      x-kubernetes-validations:
                        - rule: self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*(/[A-Za-z0-9_][-A-Za-z0-9_.]*)*$')
                          message: must be a relative path of letters, digits and -_. in which no part begins with a dot
                    passphraseSecretName:
                      type: string
                      description: A Secret whose `passphrase` encrypts the file. Keep a copy off the host.
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: Where the file is kept.
                  x-kubernetes-validations:
                    - rule: has(self.s3) != has(self.claimName)
                      message: give exactly one of s3 and claimName
                schedule:
                  type: string
                  description: When, as five cron fields in UTC, such as `0 3 * * *`, or a word such as `@daily`.
                  minLength: 1
                  maxLength: 253
                keep:
                  type: integer
                  description: "How many completed backups to keep. Older ones go with their files. Default: 7."
                  format: int32
                  minimum: 1
                suspend:
                  type: boolean
                  description: "Start no backup. Default: false."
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
                        description: Whether the condition holds.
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
                  description: The state of the object, and the reason for it.
                  maxItems: 32
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation that this status describes.
                lastScheduleTime:
                  type: string
                  description: When a backup was last due.
                  minLength: 1
                  maxLength: 253
                  format: date-time
                lastSuccessTime:
                  type: string
                  description: When the newest completed backup was taken.
                  minLength: 1
                  maxLength: 253
                  format: date-time
          required:
            - spec
