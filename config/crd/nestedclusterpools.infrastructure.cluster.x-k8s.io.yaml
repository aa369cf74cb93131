# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedclusterpools.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedClusterPool
    listKind: NestedClusterPoolList
    plural: nestedclusterpools
    singular: nestedclusterpool
    shortNames:
      - npool
    categories:
      - cluster-api
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Size
          type: integer
          jsonPath: .spec.size
        - name: Ready
          type: integer
          jsonPath: .status.ready
        - name: Asleep
          type: integer
          jsonPath: .status.asleep
        - name: Claimed
          type: integer
          jsonPath: .status.claimed
        - name: Waiting
          type: integer
          jsonPath: .status.waiting
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.size
          statusReplicasPath: .status.size
          labelSelectorPath: .status.selector
      schema:
        openAPIV3Schema:
          type: object
          description: A NestedClusterPool keeps Clusters started, so that a NestedClusterClaim gets one at once.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 57
            spec:
              type: object
              required:
                - size
                - template
              properties:
                size:
                  type: integer
                  description: The pool keeps this many unclaimed Clusters, which are its members.
                  format: int32
                  minimum: 0
                  maximum: 1000
                template:
                  type: object
                  required:
                    - spec
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: A ClusterResourceSet can select the members by these labels.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: These annotations are put on each member.
                      description: These labels and annotations are put on each member.
                    spec:
                      type: object
                      required:
                        - topology
                      properties:
                        topology:
                          type: object
                          required:
                            - classRef
                            - version
                          properties:
                            classRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: This names the ClusterClass.
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                namespace:
                                  type: string
                                  description: "The class is in this namespace. Default: the pool's."
                                  minLength: 1
                                  maxLength: 63
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              description: The members are Clusters of this ClusterClass.
                            version:
                              type: string
                              description: The members run this Kubernetes version, such as v1.34.3.
                              minLength: 1
                              maxLength: 256
                            controlPlane:
                              type: object
                              description: This works as in a Cluster.
                              x-kubernetes-preserve-unknown-fields: true
                            workers:
                              type: object
                              description: This works as in a Cluster.
                              x-kubernetes-preserve-unknown-fields: true
                            variables:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - value
                                properties:
                                  name:
                                    type: string
                                    description: This names a variable of the ClusterClass.
                                    minLength: 1
                                    maxLength: 256
                                  value:
                                    description: This is its value.
                                    x-kubernetes-preserve-unknown-fields: true
                              description: These are the values of the class's variables.
                              maxItems: 1000
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                          description: This works as in a Cluster.
                        clusterNetwork:
                          type: object
                          description: This works as in a Cluster.
                          x-kubernetes-preserve-unknown-fields: true
                        availabilityGates:
                          type: array
                          items:
                            type: object
                            description: This names a condition of the Cluster.
                            x-kubernetes-preserve-unknown-fields: true
                          description: This works as in a Cluster. A member is not handed out until these conditions are true.
                          maxItems: 256
                      description: This is each member's spec.
                  description: Each member is a Cluster that is made from this template. A change replaces the members.
                asleep:
                  type: integer
                  description: "This many of the members are kept asleep. A claim gets one only if none is awake. Default: 0."
                  format: int32
                  minimum: 0
                maxStarting:
                  type: integer
                  description: "At most this many members start at once. Default: 2."
                  format: int32
                  minimum: 1
                startTimeoutSeconds:
                  type: integer
                  description: "A member that is not ready after this many seconds is deleted, and the pool backs off. Default: 600."
                  format: int32
                  minimum: 30
                claimLifetimeSeconds:
                  type: integer
                  description: "A claim that states no lifetime gets this one. Default: none."
                  format: int32
                  minimum: 30
                  maximum: 315360000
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
                size:
                  type: integer
                  description: The pool has this many members.
                  format: int32
                  minimum: 0
                ready:
                  type: integer
                  description: This many members can be claimed, including those that are asleep.
                  format: int32
                  minimum: 0
                asleep:
                  type: integer
                  description: This many members are asleep.
                  format: int32
                  minimum: 0
                upToDate:
                  type: integer
                  description: This many members were made from the current template.
                  format: int32
                  minimum: 0
                claimed:
                  type: integer
                  description: This many claims have a Cluster from this pool.
                  format: int32
                  minimum: 0
                waiting:
                  type: integer
                  description: This many claims wait for a member.
                  format: int32
                  minimum: 0
                selector:
                  type: string
                  description: This label selector matches the members.
                failure:
                  type: object
                  required:
                    - count
                    - time
                    - template
                    - message
                  properties:
                    count:
                      type: integer
                      description: This many members in a row have failed to start.
                      format: int32
                      minimum: 0
                    time:
                      type: string
                      description: The last one failed at this time.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    template:
                      type: string
                      description: This is a digest of their template. A change of the template ends the back-off.
                      minLength: 1
                      maxLength: 253
                    message:
                      type: string
                      description: This says why the last one failed.
                      minLength: 1
                      maxLength: 1024
                  description: This is present while the pool backs off from members that do not start.
          required:
            - spec
