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
      schema:
        openAPIV3Schema:
          type: object
          description: What Cluster API makes each NestedMachine from.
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
                          description: Put on each object.
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: Put on each object.
                    spec:
                      type: object
                      properties:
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
                      default: {}
