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
          description: Cluster API creates each NestedBootstrapConfig from this template.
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
                        nodeLabels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: The Node starts with these labels.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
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
                                description: This is the taint's key.
                                minLength: 1
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              value:
                                type: string
                                description: This is the taint's value.
                                minLength: 0
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              effect:
                                type: string
                                enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                                description: The effect says what happens to a pod that does not tolerate the taint.
                          description: The Node starts with these taints.
                          maxItems: 64
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                            - key
                            - effect
                      default: {}
