# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedmachines.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedMachine
    listKind: NestedMachineList
    plural: nestedmachines
    singular: nestedmachine
    shortNames:
      - nm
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
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Provider ID
          type: string
          jsonPath: .spec.providerID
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
          description: "One Node of a tenant: a share of the host with a capacity, not a kubelet."
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                placement:
                  type: object
                  properties:
                    nodeSelector:
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      description: As in a pod.
                      maxProperties: 64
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
                            description: How the value is compared.
                          value:
                            type: string
                          effect:
                            type: string
                            enum:
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                            description: What the taint does.
                          tolerationSeconds:
                            type: integer
                            format: int64
                      description: As in a pod.
                  description: Where on the host the Node's pods run. The Machine's failure domain narrows it to one zone.
                capacity:
                  type: object
                  additionalProperties:
                    description: An amount.
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 32
                    pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                  description: "The Node's capacity. Each entry replaces its default: cpu 4, memory 16Gi, ephemeral-storage 100Gi, pods 110."
                  maxProperties: 32
                providerID:
                  type: string
                  description: Set by the provider. It ties the Machine to its Node.
                  minLength: 1
                  maxLength: 512
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "cannot change: make a new Machine"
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
                lastRestore:
                  type: string
                  description: The last restore that the Node has been set right after, by UID.
                  minLength: 1
                  maxLength: 253
                initialization:
                  type: object
                  properties:
                    provisioned:
                      type: boolean
                      description: The Node has been registered.
                failureDomain:
                  type: string
                  description: The zone that its pods run in, if it has one.
                  minLength: 1
                  maxLength: 253
                addresses:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - address
                    properties:
                      type:
                        type: string
                      address:
                        type: string
                  description: The Node's addresses.
