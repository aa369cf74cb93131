# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedmachinetemplates.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedMachineTemplate
    listKind: NestedMachineTemplateList
    plural: nestedmachinetemplates
    singular: nestedmachinetemplate
    shortNames:
      - nmt
    categories:
      - cluster-api
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          description: Cluster API creates each NestedMachine from this template.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              default: {}
              properties:
                template:
                  type: object
                  default: {}
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                          description: These labels are put on each object that is created from the template.
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: These annotations are put on each object that is created from the template.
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
                      default: {}
            status:
              type: object
              properties:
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
                  description: Each Node will have this capacity, or less where a default meets a busy host. An autoscaler reads it to scale up from zero.
                nodeInfo:
                  type: object
                  properties:
                    architecture:
                      type: string
                    operatingSystem:
                      type: string
