# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedclusters.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedCluster
    listKind: NestedClusterList
    plural: nestedclusters
    singular: nestedcluster
    shortNames:
      - nc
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
        - name: Nodes
          type: string
          jsonPath: .status.nodeMode
        - name: Workloads
          type: string
          jsonPath: .status.workloadNamespace
        - name: Endpoint
          type: string
          jsonPath: .spec.controlPlaneEndpoint.host
        - name: Time left
          type: string
          jsonPath: .status.lifetime.timeLeft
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
          description: A NestedCluster says where a tenant's workloads run on the host, and what they may use there.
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
                controlPlaneEndpoint:
                  type: object
                  properties:
                    host:
                      type: string
                      description: This is the DNS name or the IP address.
                      minLength: 1
                      maxLength: 253
                      x-kubernetes-validations:
                        - rule: isIP(self) || self.matches('^[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$')
                          message: must be a DNS name or an IP address, with no scheme, port or brackets
                    port:
                      type: integer
                      description: This is the TCP port.
                      format: int32
                      minimum: 1
                      maximum: 65535
                  description: "This is the API server's address. Cluster API copies it to the Cluster once, and ignores later changes. Default: the DNS name of the API server's Service."
                workloadNamespace:
                  type: string
                  description: "The tenant's pods, Services and PersistentVolumeClaims go into this host namespace. Default: a namespace that is created for the tenant."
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
                      description: "Used shows the host nodes that run the tenant's pods. All shows every host node. Machines shows one Node for each Machine. Auto acts as Machines while the Cluster has or asks for Machines, and otherwise as Used. Default: Auto."
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          description: An object must have all of these labels.
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                              message: each key must be a label key, such as tier or example.com/tier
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
                                description: The test is about the label with this key.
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
                                description: The operator says how the label is tested.
                              values:
                                type: array
                                items:
                                  type: string
                                  maxLength: 63
                                description: The operators In and NotIn compare the label with these values.
                                maxItems: 256
                            x-kubernetes-validations:
                              - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                message: In and NotIn need values, and the other operators take none
                          description: An object must pass all of these tests.
                          maxItems: 64
                      description: "The tenant's pods may run only on the host nodes that match, in every node mode. Default: all nodes."
                  description: These settings say which Nodes the tenant sees.
                storage:
                  type: object
                  properties:
                    mirrorClasses:
                      type: boolean
                      description: "If true, the host's allowed StorageClasses and VolumeSnapshotClasses are copied into the tenant. Default: true."
                    allowedClasses:
                      type: array
                      items:
                        type: string
                        description: This names a StorageClass of the host.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: "The tenant's claims may use these StorageClasses of the host. Default: all."
                      maxItems: 256
                    allowedSnapshotClasses:
                      type: array
                      items:
                        type: string
                        description: This names a VolumeSnapshotClass of the host.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: "The tenant's snapshots may use these VolumeSnapshotClasses of the host. If the list is empty, a tenant that has no snapshots is not given their CRDs. Default: all."
                      maxItems: 256
                    classes:
                      type: object
                      additionalProperties:
                        type: string
                        description: This names a StorageClass of the host.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: "This maps names of StorageClasses in the tenant to allowed classes of the host. Default: the host's class of the same name or, for a class of the tenant that the host lacks, the host's default class."
                      maxProperties: 256
                  description: These settings are for the tenant's volumes.
                services:
                  type: object
                  properties:
                    allowedEndpointRanges:
                      type: array
                      items:
                        type: string
                        description: This is an address range in CIDR form.
                        minLength: 1
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: isCIDR(self)
                            message: must be a CIDR, such as 192.0.2.0/24
                      description: "A Service with no selector may have endpoints in these address ranges, besides the tenant's own pods. Default: none."
                      maxItems: 256
                    allowedExternalRanges:
                      type: array
                      items:
                        type: string
                        description: This is an address range in CIDR form.
                        minLength: 1
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: isCIDR(self)
                            message: must be a CIDR, such as 192.0.2.0/24
                      description: "A Service may use addresses in these ranges as its externalIPs or loadBalancerIP. Default: none."
                      maxItems: 256
                    publish:
                      type: boolean
                      description: "If false, Services get no load balancer, and their node ports lead nowhere. Their cluster IPs still work. Default: true."
                  description: These settings are for the tenant's Services.
                dns:
                  type: object
                  properties:
                    image:
                      type: string
                      description: "The tenant runs this CoreDNS image. Default: the upstream image, from the NestedControlPlane's spec.imageRegistry."
                      minLength: 1
                      maxLength: 512
                      pattern: ^[^\s]+$
                  description: These settings are for the tenant's DNS server.
                pods:
                  type: object
                  properties:
                    allowPrivileged:
                      type: boolean
                      description: If true, pods may use privileged containers, host paths, host ports and host namespaces. This gives the tenant full control of the host.
                    allowedRuntimeClasses:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: "Pods may use these RuntimeClasses of the host. Default: none."
                      maxItems: 256
                    allowedTaints:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: "Pods may tolerate the host's taints with these keys, besides the taints about a node's health. Default: none."
                      maxItems: 256
                    priorityClasses:
                      type: object
                      additionalProperties:
                        type: string
                        description: This names a PriorityClass of the host.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: This maps each PriorityClass of the tenant to one of the host. Pods of any other class rank below the host's default priority.
                      maxProperties: 256
                    serviceAccounts:
                      type: array
                      items:
                        type: object
                        required:
                          - namespace
                          - name
                          - hostName
                        properties:
                          namespace:
                            type: string
                            description: This is the namespace of the tenant's ServiceAccount.
                            minLength: 1
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          name:
                            type: string
                            description: This is the name of the tenant's ServiceAccount.
                            minLength: 1
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          hostName:
                            type: string
                            description: The pods run as the host ServiceAccount of this name, in the workload namespace.
                            minLength: 1
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: Each entry makes the pods of a tenant's ServiceAccount run as a ServiceAccount of the host, so that they get its cloud identity.
                      maxItems: 256
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - namespace
                        - name
                  description: These settings say what the tenant's pods may do on the host.
                network:
                  type: object
                  properties:
                    isolated:
                      type: boolean
                      description: "If true, NetworkPolicies isolate the tenant from other tenants and from the host's private addresses. Default: true."
                    allowInternet:
                      type: boolean
                      description: "If false, an isolated tenant's pods and its API server cannot connect to public addresses, and its pods can ask no DNS server but their own. Default: true."
                    allowedEgressRanges:
                      type: array
                      items:
                        type: string
                        description: This is an address range in CIDR form.
                        minLength: 1
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: isCIDR(self)
                            message: must be a CIDR, such as 192.0.2.0/24
                      description: The tenant's pods and its API server may connect to these private address ranges. A link-local address is allowed only by a range that is itself link-local.
                      maxItems: 256
                    allowedEgressNamespaces:
                      type: array
                      items:
                        type: string
                        description: This names a namespace of the host.
                        minLength: 1
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: The tenant's pods and its API server may connect to the pods in these host namespaces.
                      maxItems: 256
                    allowedIngressRanges:
                      type: array
                      items:
                        type: string
                        description: This is an address range in CIDR form.
                        minLength: 1
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: isCIDR(self)
                            message: must be a CIDR, such as 192.0.2.0/24
                      description: These address ranges may connect to the tenant's pods. An ingress controller that uses the nodes' own network needs this.
                      maxItems: 256
                  description: These settings say which connections the tenant's pods may make and accept.
                  x-kubernetes-validations:
                    - rule: self.?isolated.orValue(true) || self.?allowInternet.orValue(true)
                      message: "only an isolated tenant can be kept from the internet: remove isolated: false"
                      fieldPath: .allowInternet
                ingress:
                  type: object
                  properties:
                    allowedHostnames:
                      type: array
                      items:
                        type: string
                        description: This is a DNS name, or a wildcard such as *.example.com.
                        minLength: 1
                        maxLength: 253
                        pattern: ^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: "Ingresses and HTTPRoutes may serve these hostnames. Default: none."
                      maxItems: 256
                    allowedClasses:
                      type: array
                      items:
                        type: string
                        description: This is a whole name, or a prefix followed by *.
                        minLength: 1
                        maxLength: 317
                        pattern: ^[-A-Za-z0-9_./]*[*]?$
                      description: "Ingresses may use these IngressClasses of the host. Default: all."
                      maxItems: 256
                    allowedGateways:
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
                      description: "HTTPRoutes may attach to these Gateways of the host. Default: none."
                      maxItems: 256
                  description: These settings say how the tenant may use the host's ingress controllers.
                allowedAnnotations:
                  type: array
                  items:
                    type: string
                    description: This is a whole name, or a prefix followed by *.
                    minLength: 1
                    maxLength: 317
                    pattern: ^[-A-Za-z0-9_./]*[*]?$
                  description: "Annotations with these keys are copied to the host with the tenant's pods, Services, Ingresses, routes and custom resources. Default: none."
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
                        description: This is the object's namespace on the host.
                        minLength: 1
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      name:
                        type: string
                        description: This is the object's name on the host.
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      toNamespace:
                        type: string
                        description: "The copy goes into this namespace of the tenant, which is created if it is missing. Default: the same as on the host."
                        minLength: 1
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      toName:
                        type: string
                        description: "The copy has this name in the tenant. Default: the same as on the host."
                        minLength: 1
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: These objects of the host are copied into the tenant.
                  maxItems: 256
                customResources:
                  type: array
                  items:
                    type: string
                    description: This names a CustomResourceDefinition of the host, such as certificates.cert-manager.io.
                    minLength: 1
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: The tenant's objects of these kinds are copied to the host, where the host's operators act on them.
                  maxItems: 256
                metrics:
                  type: object
                  properties:
                    enabled:
                      type: boolean
                      description: "If true, the tenant gets a metrics API, provided that the host has one. Default: true."
                  description: These settings are for the metrics API, which kubectl top and autoscalers use.
                quota:
                  type: object
                  properties:
                    hard:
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
                      description: "These limits work as in a ResourceQuota. Default: 500 services, 2 services.loadbalancers, 10 services.nodeports, 100 count/volumesnapshots.snapshot.storage.k8s.io, and every limit that a NestedAllowance sets."
                      maxProperties: 128
                    defaultRequests:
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
                      description: A container that states no requests gets these.
                      maxProperties: 128
                    defaultLimits:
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
                      description: A container that states no limits gets these.
                      maxProperties: 128
                  description: These settings become the ResourceQuota and the LimitRange of the workload namespace.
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
                  description: These settings limit how much of the syncer one tenant can use.
                lifetime:
                  type: object
                  properties:
                    seconds:
                      type: integer
                      description: "The Cluster is deleted this many seconds after status.lifetime.since. Default: it is never deleted."
                      format: int32
                      minimum: 30
                      maximum: 315360000
                    extensionSeconds:
                      type: integer
                      description: This many seconds are added to the lifetime. `capn extend` raises it.
                      format: int32
                      minimum: 0
                      maximum: 315360000
                  description: These settings delete the Cluster, with its data, after a time.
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
                lifetime:
                  type: object
                  required:
                    - since
                    - expiresAt
                    - timeLeft
                  properties:
                    since:
                      type: string
                      description: The lifetime began at this time, when it was set or the Cluster was claimed.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    expiresAt:
                      type: string
                      description: The lifetime ends at this time.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    timeLeft:
                      type: string
                      description: This is the time until then, rounded down, such as 3h. It is 0m in the last minute.
                      minLength: 1
                      maxLength: 253
                    warnedAt:
                      type: string
                      description: The event Expiring was recorded at this time.
                      minLength: 1
                      maxLength: 253
                      format: date-time
                    message:
                      type: string
                      description: This says why the lifetime is shorter than the spec asks, or why its end deletes nothing.
                      minLength: 1
                      maxLength: 1024
                  description: This is present while the Cluster has a lifetime.
                admission:
                  type: object
                  required:
                    - admitted
                  properties:
                    admitted:
                      type: boolean
                      description: This is true once the tenant may start. It then stays true.
                    clusterName:
                      type: string
                      description: The admission is for the Cluster of this name.
                      minLength: 1
                      maxLength: 253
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
                      description: These amounts of the allowances' totals are reserved for the tenant, and bound its quota.
                      maxProperties: 128
                    needsLifetime:
                      type: boolean
                      description: This is true if the tenant was admitted while a longest lifetime applied.
                    message:
                      type: string
                      description: This says why the tenant is not admitted, or why it has less quota than it asks for.
                      minLength: 1
                      maxLength: 1024
                  description: This is present while an allowance sets totals or a longest lifetime for the Cluster's namespace.
                lastRestore:
                  type: string
                  description: This is the UID of the last NestedRestore after which the Nodes of deleted Machines were removed.
                  minLength: 1
                  maxLength: 253
                initialization:
                  type: object
                  properties:
                    provisioned:
                      type: boolean
                      description: This is true once Cluster API may connect to the tenant.
                workloadNamespace:
                  type: string
                  description: The tenant's workloads are in this host namespace.
                  minLength: 1
                  maxLength: 63
                nodeMode:
                  type: string
                  enum:
                    - Used
                    - All
                    - Machines
                  description: This node mode is in effect.
                usage:
                  type: object
                  required:
                    - pods
                    - cpu
                    - memory
                    - storage
                  properties:
                    pods:
                      type: integer
                      description: This many of the tenant's pods are on the host and have not finished.
                      format: int32
                      minimum: 0
                    cpu:
                      type: string
                      description: Those pods request this much processor time in all, as a Kubernetes quantity.
                      minLength: 1
                      maxLength: 32
                    memory:
                      type: string
                      description: Those pods request this much memory in all, as a Kubernetes quantity.
                      minLength: 1
                      maxLength: 32
                    storage:
                      type: string
                      description: The tenant's PersistentVolumeClaims request this much in all, as a Kubernetes quantity.
                      minLength: 1
                      maxLength: 32
                  description: This is what the tenant's workloads use on the host, counted as a ResourceQuota counts it. The control plane is not included.
                failureDomains:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                  description: This lists the zones of the host nodes that the tenant may use.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
          x-kubernetes-validations:
            - rule: "(has(oldSelf.status) && has(oldSelf.status.workloadNamespace) ? oldSelf.status.workloadNamespace : '') == '' || (has(self.spec) && has(self.spec.workloadNamespace) ? self.spec.workloadNamespace : '') == (has(oldSelf.spec) && has(oldSelf.spec.workloadNamespace) ? oldSelf.spec.workloadNamespace : '') || (has(self.spec) && has(self.spec.workloadNamespace) ? self.spec.workloadNamespace : '') == (has(oldSelf.status) && has(oldSelf.status.workloadNamespace) ? oldSelf.status.workloadNamespace : '')"
              message: "cannot change, since the tenant's volumes are there: make a new Cluster"
              fieldPath: .spec.workloadNamespace
