# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedclustertemplates.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedClusterTemplate
    listKind: NestedClusterTemplateList
    plural: nestedclustertemplates
    singular: nestedclustertemplate
    shortNames:
      - nct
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
          description: What Cluster API makes each NestedCluster from.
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
                        controlPlaneEndpoint:
                          type: object
                          properties:
                            host:
                              type: string
                              description: The address.
                              minLength: 1
                              maxLength: 253
                              x-kubernetes-validations:
                                - rule: isIP(self) || self.matches('^[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$')
                                  message: must be a DNS name or an IP address, with no scheme, port or brackets
                            port:
                              type: integer
                              description: The port.
                              format: int32
                              minimum: 1
                              maximum: 65535
                          description: "The API server's address, which Cluster API copies once. Default: its Service's name."
                      default: {}
