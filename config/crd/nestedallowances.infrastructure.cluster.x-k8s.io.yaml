# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedallowances.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Cluster
  names:
    kind: NestedAllowance
    listKind: NestedAllowanceList
    plural: nestedallowances
    singular: nestedallowance
    shortNames:
      - nallow
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Namespaces
          type: string
          jsonPath: .spec.namespaces
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: With a NestedAllowance, the host's administrator lets NestedClusters and NestedControlPlanes ask for more than the defaults. It has no namespace. If several apply to a Cluster, it may have what any of them allows.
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
                namespaces:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: The allowance applies to the Clusters in these namespaces. The entry * matches every namespace.
                  maxItems: 256
                privileged:
                  type: boolean
                  description: If true, a NestedCluster may set spec.pods.allowPrivileged.
                runtimeClasses:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may list these RuntimeClasses in spec.pods.allowedRuntimeClasses.
                  maxItems: 256
                taints:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may list these taint keys in spec.pods.allowedTaints, which also limits a NestedMachine's tolerations.
                  maxItems: 256
                priorityClasses:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may map to these PriorityClasses of the host in spec.pods.priorityClasses.
                  maxItems: 256
                serviceAccounts:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      podLabels:
                        type: object
                        additionalProperties:
                          type: string
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                        description: These labels are put on each host pod that runs as this ServiceAccount.
                        maxProperties: 64
                        x-kubernetes-validations:
                          - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                            message: each key must be a label key, such as tier or example.com/tier
                  description: A NestedCluster may map to these ServiceAccounts of the host in spec.pods.serviceAccounts.
                  maxItems: 256
                annotations:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may list these annotation keys in spec.allowedAnnotations.
                  maxItems: 256
                storageClasses:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may list these StorageClasses in spec.storage.allowedClasses, and etcd's volume may use them. If no allowance has this field, every class is allowed.
                  maxItems: 256
                snapshotClasses:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may list these VolumeSnapshotClasses in spec.storage.allowedSnapshotClasses. If no allowance has this field, every class is allowed.
                  maxItems: 256
                endpointRanges:
                  type: array
                  items:
                    type: string
                    description: This is an address range in CIDR form.
                    minLength: 1
                    maxLength: 64
                    x-kubernetes-validations:
                      - rule: isCIDR(self)
                        message: must be a CIDR, such as 192.0.2.0/24
                  description: A NestedCluster's spec.services.allowedEndpointRanges must lie within these ranges.
                  maxItems: 256
                externalRanges:
                  type: array
                  items:
                    type: string
                    description: This is an address range in CIDR form.
                    minLength: 1
                    maxLength: 64
                    x-kubernetes-validations:
                      - rule: isCIDR(self)
                        message: must be a CIDR, such as 192.0.2.0/24
                  description: A NestedCluster's spec.services.allowedExternalRanges must lie within these ranges.
                  maxItems: 256
                loadBalancerPorts:
                  type: array
                  items:
                    type: string
                    description: This is a port, a range such as 8000-8099, or * for every port.
                    minLength: 1
                    maxLength: 253
                    pattern: ^([*]|[0-9]{1,5}(-[0-9]{1,5})?)$
                  description: A LoadBalancer Service may use these ports, even though a host node may need them for itself.
                  maxItems: 256
                openNetwork:
                  type: boolean
                  description: If true, a NestedCluster may set spec.network.isolated to false.
                egressRanges:
                  type: array
                  items:
                    type: string
                    description: This is an address range in CIDR form.
                    minLength: 1
                    maxLength: 64
                    x-kubernetes-validations:
                      - rule: isCIDR(self)
                        message: must be a CIDR, such as 192.0.2.0/24
                  description: A NestedCluster's spec.network.allowedEgressRanges must lie within these ranges. A link-local address is allowed only by a range that is itself link-local.
                  maxItems: 256
                egressNamespaces:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may list these namespaces in spec.network.allowedEgressNamespaces.
                  maxItems: 256
                hostnames:
                  type: array
                  items:
                    type: string
                    description: This is a DNS name, or a wildcard such as *.example.com.
                    minLength: 1
                    maxLength: 253
                    pattern: ^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: A NestedCluster may list these hostnames in spec.ingress.allowedHostnames, and a NestedControlPlane may use them in annotations. The API servers of other namespaces cannot be exposed under these names.
                  maxItems: 256
                ingressClasses:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may list these IngressClasses in spec.ingress.allowedClasses, and an API server's Ingress may use them. If no allowance has this field, every class is allowed.
                  maxItems: 256
                gateways:
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                      - name
                    properties:
                      namespace:
                        type: string
                        description: This is the Gateway's namespace on the host.
                        minLength: 1
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      name:
                        type: string
                        description: This is the Gateway's name.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: A NestedCluster may list these Gateways in spec.ingress.allowedGateways.
                  maxItems: 256
                imports:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - namespace
                      - name
                    properties:
                      kind:
                        type: string
                        enum:
                          - Secret
                          - ConfigMap
                          - Service
                        description: This is the kind of the object.
                      namespace:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      name:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: A NestedCluster may list these objects in spec.imports.
                  maxItems: 256
                customResources:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: This names a CustomResourceDefinition of the host, such as certificates.cert-manager.io.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      references:
                        type: array
                        items:
                          type: object
                          required:
                            - path
                            - kind
                          properties:
                            path:
                              type: string
                              description: This is the path of a field that names another object. Write [] after each list, as in spec.users[].secretName.
                              minLength: 1
                              maxLength: 253
                              pattern: ^spec([.][-A-Za-z0-9_]+(\[\])?)+$
                            kind:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                                - Service
                              description: The field names an object of this kind, in the same namespace.
                            madeByHost:
                              type: boolean
                              description: If true, the host's operator creates this Secret, and the tenant gets a copy.
                          x-kubernetes-validations:
                            - rule: "!has(self.madeByHost) || !self.madeByHost || self.kind == 'Secret'"
                              message: only a Secret can be madeByHost
                        description: List every field that names another object, so that the name can be translated. All other fields are copied to the host unchanged.
                        maxItems: 256
                  description: A NestedCluster may list these kinds in spec.customResources.
                  maxItems: 256
                quota:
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
                  description: Each NestedCluster's spec.quota.hard may be at most these amounts. They also apply to a NestedCluster that sets no quota.
                  maxProperties: 128
                syncLimits:
                  type: object
                  properties:
                    objects:
                      type: integer
                      description: "The syncer caches at most this many of the tenant's objects. Default: 50000."
                      format: int32
                      minimum: 100
                    bytes:
                      description: "The cached objects may take at most this much memory. Default: 256Mi."
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      maxLength: 32
                      pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                    requestsPerSecond:
                      type: integer
                      description: "The syncer sends the host at most this many requests a second for the tenant, with bursts of up to ten times as many. Default: 500."
                      format: int32
                      minimum: 1
                  description: Each NestedCluster's spec.syncLimits may be at most these amounts.
                controlPlane:
                  type: object
                  properties:
                    images:
                      type: array
                      items:
                        type: string
                        description: This is an image name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 512
                        pattern: ^[^\s*]*[*]?$
                      description: spec.imageRegistry and each component's image may use these images. registry.k8s.io and the manager's --image-registry need no entry.
                      maxItems: 256
                    replicas:
                      type: integer
                      description: "spec.replicas may be at most this. Default: 3."
                      format: int32
                      minimum: 1
                    etcdMembers:
                      type: integer
                      description: "spec.etcd.members may be at most this. Default: 5."
                      format: int32
                      minimum: 1
                    etcdStorage:
                      description: "spec.etcd.storage.size and spec.etcd.quota may each be at most this. Default: 32Gi."
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      maxLength: 32
                      pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                    resources:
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
                      description: "Each component's requests and limits may be at most these amounts. Default: cpu 4, memory 8Gi, ephemeral-storage 16Gi, and none of any other resource."
                      maxProperties: 128
                    priorityClasses:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: A placement may use these PriorityClasses, as well as those in this allowance's spec.priorityClasses.
                      maxItems: 256
                    taints:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: A placement may tolerate taints with these keys, as well as those in this allowance's spec.taints. A toleration with no key needs the entry *.
                      maxItems: 256
                    antiAffinityNamespaces:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: A placement's podAntiAffinity may name these other namespaces. A namespaceSelector needs the entry *.
                      maxItems: 256
                    secrets:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: extraVolumes may mount these Secrets of the Cluster's namespace.
                      maxItems: 256
                    claims:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: extraVolumes may mount these PersistentVolumeClaims of the Cluster's namespace.
                      maxItems: 256
                    csiDrivers:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: extraVolumes may use these CSI drivers.
                      maxItems: 256
                    serviceAccountTokens:
                      type: boolean
                      description: If true, extraVolumes may project a token or certificate of the pod's ServiceAccount on the host.
                    labels:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: spec.podMetadata and spec.exposure.service may have labels with these keys.
                      maxItems: 256
                    annotations:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: spec.podMetadata and spec.exposure may have annotations with these keys. The keys in this allowance's spec.annotations are allowed too, except on an Ingress.
                      maxItems: 256
                    nodePorts:
                      type: array
                      items:
                        type: integer
                        description: This is a node port.
                        format: int32
                        minimum: 1
                        maximum: 65535
                      description: spec.exposure.service.nodePort may be one of these ports.
                      maxItems: 256
                  description: These settings say what a NestedControlPlane may ask for.
                longestLifetimeSeconds:
                  type: integer
                  description: A new Cluster needs a lifetime, and no lifetime may be longer than this with its extensions. A claim that states none gets this one.
                  format: int32
                  minimum: 30
                  maximum: 315360000
                totals:
                  type: object
                  properties:
                    clusters:
                      type: integer
                      description: At most this many Clusters may run or sleep, including the members of pools.
                      format: int32
                      minimum: 0
                    poolSize:
                      type: integer
                      description: The sizes of the pools may add up to at most this.
                      format: int32
                      minimum: 0
                    quota:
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
                      description: The Clusters' quotas may add up to at most these amounts. A new Cluster needs a quota for each of these resources.
                      maxProperties: 128
                  description: These bound the sums over all of this allowance's namespaces. The totals of every allowance that applies must hold.
              required:
                - namespaces
          required:
            - spec
