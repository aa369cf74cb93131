# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedclusterclaims.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedClusterClaim
    listKind: NestedClusterClaimList
    plural: nestedclusterclaims
    singular: nestedclusterclaim
    shortNames:
      - nclaim
    categories:
      - cluster-api
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Pool
          type: string
          jsonPath: .spec.poolName
        - name: Cluster
          type: string
          jsonPath: .spec.clusterName
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Time left
          type: string
          jsonPath: .status.timeLeft
        - name: User
          type: string
          jsonPath: .spec.user
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          description: A NestedClusterClaim takes one Cluster out of a pool, for good. Deleting the claim deletes that Cluster.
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
                  maxLength: 63
            spec:
              type: object
              required:
                - poolName
              properties:
                poolName:
                  type: string
                  description: This names the NestedClusterPool, which must be in the same namespace.
                  minLength: 1
                  maxLength: 57
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "cannot change: make a new object"
                user:
                  type: string
                  description: "This user of the host holds the claim, and is given access to its Cluster. Someone who may only claim must give their own name. Default: nobody is given access."
                  minLength: 1
                  maxLength: 1024
                lifetime:
                  type: object
                  properties:
                    seconds:
                      type: integer
                      description: "The Cluster is deleted this many seconds after status.lifetime.since. Default: it is never deleted."
                      format: int32
                      minimum: 30
                      maximum: 315360000
                    extensionSeconds:
                      type: integer
                      description: This many seconds are added to the lifetime. `capn extend` raises it.
                      format: int32
                      minimum: 0
                      maximum: 315360000
                  description: These settings delete the Cluster, with its data, after a time.
                wakeAfter:
                  type: string
                  description: Each change of this time wakes the Cluster, for a holder who may not edit its control plane.
                  minLength: 1
                  maxLength: 253
                  format: date-time
                clusterName:
                  type: string
                  description: The manager sets this to the name of the Cluster that the claim gets.
                  minLength: 1
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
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
                position:
                  type: integer
                  description: While the claim waits, this is its place in the queue. The first is 1.
                  format: int32
                  minimum: 0
                boundAt:
                  type: string
                  description: The claim got its Cluster at this time.
                  minLength: 1
                  maxLength: 253
                  format: date-time
                kubeconfigSecretName:
                  type: string
                  description: This Secret holds the kubeconfig of the Cluster's administrator.
                  minLength: 1
                  maxLength: 253
                apiServerPods:
                  type: array
                  items:
                    type: string
                  description: These are the Cluster's ready API servers, newest first. The holder may forward a port to them.
                wokenFor:
                  type: string
                  description: This is the latest `spec.wakeAfter` that has been acted on.
                  minLength: 1
                  maxLength: 253
                  format: date-time
                lifetime:
                  type: object
                  required:
                    - since
                    - expiresAt
                    - timeLeft
                  properties:
                    since:
                      type: string
                      description: The lifetime began at this time, when it was set or the Cluster was claimed.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    expiresAt:
                      type: string
                      description: The lifetime ends at this time.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    timeLeft:
                      type: string
                      description: This is the time until then, rounded down, such as 3h. It is 0m in the last minute.
                      minLength: 1
                      maxLength: 253
                    warnedAt:
                      type: string
                      description: The event Expiring was recorded at this time.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    message:
                      type: string
                      description: This says why the lifetime is shorter than the spec asks, or why its end deletes nothing.
                      minLength: 1
                      maxLength: 1024
                  description: This is present while the Cluster has a lifetime.
                timeLeft:
                  type: string
                  description: This is the time left of the claim's lifetime, or of its Cluster's own if that ends sooner.
                  minLength: 1
                  maxLength: 253
          required:
            - spec
          x-kubernetes-validations:
            - rule: "(has(self.spec) && has(self.spec.user) ? self.spec.user : '') == (has(oldSelf.spec) && has(oldSelf.spec.user) ? oldSelf.spec.user : '')"
              message: "cannot change: make a new claim"
              fieldPath: .spec.user
            - rule: "(has(self.spec) && has(self.spec.clusterName) ? self.spec.clusterName : '') == (has(oldSelf.spec) && has(oldSelf.spec.clusterName) ? oldSelf.spec.clusterName : '') || (has(self.spec.clusterName) && (has(oldSelf.status) && has(oldSelf.status.kubeconfigSecretName) ? oldSelf.status.kubeconfigSecretName : '') == '')"
              message: "cannot change once the claim has a Cluster: use kubectl apply or patch, which keep this field"
              fieldPath: .spec.clusterName
