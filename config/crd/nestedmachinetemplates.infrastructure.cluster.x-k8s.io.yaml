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
                      default: {}
            status:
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
                  description: What each Node will have, for scaling from zero.
                nodeInfo:
                  type: object
                  properties:
                    architecture:
                      type: string
                    operatingSystem:
                      type: string
