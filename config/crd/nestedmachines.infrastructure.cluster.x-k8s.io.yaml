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
          description: A NestedMachine gives a tenant one Node. The Node is a share of the host with a set capacity, and has no kubelet of its own.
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
                  description: These settings choose the host nodes for the Node's pods. If the Machine has a failure domain, only that zone is used.
                capacity:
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
                  description: "The Node reports this capacity. Each entry replaces one of the defaults: cpu 4, memory 16Gi, ephemeral-storage 100Gi, pods 110. On a host with small nodes, the defaults shrink to what one host node can give a pod."
                  maxProperties: 32
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                providerID:
                  type: string
                  description: The provider sets this ID, by which Cluster API matches the Machine to its Node.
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
                lastRestore:
                  type: string
                  description: This is the UID of the last NestedRestore after which the Node was registered again.
                  minLength: 1
                  maxLength: 253
                initialization:
                  type: object
                  properties:
                    provisioned:
                      type: boolean
                      description: This is true once the Node has been registered.
                failureDomain:
                  type: string
                  description: The Node's pods run in this zone, if the Machine has one.
                  minLength: 1
                  maxLength: 253
                capacity:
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
                  description: The provider gave the Node this capacity.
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
                  description: This lists the Node's addresses.
