# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedbootstrapconfigtemplates.bootstrap.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: bootstrap.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedBootstrapConfigTemplate
    listKind: NestedBootstrapConfigTemplateList
    plural: nestedbootstrapconfigtemplates
    singular: nestedbootstrapconfigtemplate
    shortNames:
      - nbct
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
          description: What Cluster API makes each NestedBootstrapConfig from.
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
                        nodeLabels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: Labels that the Node starts with.
                          maxProperties: 64
                        nodeTaints:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - effect
                            properties:
                              key:
                                type: string
                                description: The key.
                                minLength: 1
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              value:
                                type: string
                                description: The value.
                                minLength: 0
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              effect:
                                type: string
                                enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                                description: What the taint does.
                          description: Taints that the Node starts with.
                          maxItems: 64
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                            - key
                            - effect
                      default: {}
