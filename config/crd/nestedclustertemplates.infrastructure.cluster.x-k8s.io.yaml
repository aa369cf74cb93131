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
                        workloadNamespace:
                          type: string
                          description: "The host namespace of the tenant's pods, Services and claims. Default: one made for it."
                          minLength: 1
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        nodes:
                          type: object
                          properties:
                            mode:
                              type: string
                              enum:
                                - Auto
                                - Used
                                - All
                                - Machines
                              description: "Used: host nodes that run its pods. All: every host node. Machines: one for each Machine. Default: Auto, which is Machines while there are or should be any, and else Used."
                            selector:
                              type: object
                              properties:
                                matchLabels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  description: Labels that must all match.
                                  maxProperties: 64
                                matchExpressions:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - key
                                      - operator
                                    properties:
                                      key:
                                        type: string
                                        description: The label.
                                        minLength: 1
                                        maxLength: 317
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How it is tested.
                                      values:
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                        description: For In and NotIn.
                                        maxItems: 256
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values, and the other operators take none
                                  description: Tests that must all pass.
                                  maxItems: 64
                              description: "The host nodes that the tenant's pods may run on, in every mode. Default: all."
                          description: Which Nodes the tenant has.
                        storage:
                          type: object
                          properties:
                            mirrorClasses:
                              type: boolean
                              description: "Show the host's allowed StorageClasses in the tenant. Default: true."
                            allowedClasses:
                              type: array
                              items:
                                type: string
                                description: A StorageClass of the host.
                                minLength: 1
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              description: "The host classes that claims may use. A tenant's class maps to the host's of the same name. Default: all."
                              maxItems: 256
                          description: The tenant's volumes.
                        services:
                          type: object
                          properties:
                            allowedEndpointRanges:
                              type: array
                              items:
                                type: string
                                description: A range of addresses.
                                minLength: 1
                                maxLength: 64
                                x-kubernetes-validations:
                                  - rule: isCIDR(self)
                                    message: must be a CIDR, such as 192.0.2.0/24
                              description: "Where a Service with no selector may lead, besides the tenant's own pods. Default: nowhere."
                              maxItems: 256
                          description: The tenant's Services.
                        dns:
                          type: object
                          properties:
                            image:
                              type: string
                              description: "CoreDNS. Default: the upstream image, from the control plane's imageRegistry."
                              minLength: 1
                              maxLength: 512
                              pattern: ^[^\s]+$
                          description: The tenant's DNS server.
                      default: {}
