apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: NestedClusterTemplate
metadata:
  name: nested
spec:
  template:
    spec: {}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: NestedControlPlaneTemplate
metadata:
  name: nested
spec:
  template:
    spec:
      # The class's patches need this parent.
      etcd:
        storage:
          type: Persistent
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: NestedMachineTemplate
metadata:
  name: nested
spec:
  template:
    spec: {}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: NestedBootstrapConfigTemplate
metadata:
  name: nested
spec:
  template:
    spec: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: nested
spec:
  infrastructure:
    naming:
      template: "{{ .cluster.name }}"
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: NestedClusterTemplate
      name: nested
  controlPlane:
    naming:
      template: "{{ .cluster.name }}"
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: NestedControlPlaneTemplate
      name: nested
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: NestedBootstrapConfigTemplate
            name: nested
        infrastructure:
          templateRef:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedMachineTemplate
            name: nested
  patches:
    - name: etcdMembers
      enabledIf: "{{ if .etcdMembers }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/members, valueFrom: {variable: etcdMembers}}
    - name: storageClass
      enabledIf: "{{ if .storageClass }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/storage/className, valueFrom: {variable: storageClass}}
    - name: storageSize
      enabledIf: "{{ if .storageSize }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/storage/size, valueFrom: {variable: storageSize}}
    - name: imageRegistry
      enabledIf: "{{ if .imageRegistry }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/imageRegistry, valueFrom: {variable: imageRegistry}}
    - name: exposure
      enabledIf: "{{ if .exposure }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/exposure, valueFrom: {variable: exposure}}
    - name: apiServer
      enabledIf: "{{ if .apiServer }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/apiServer, valueFrom: {variable: apiServer}}
    - name: workerCapacity
      enabledIf: "{{ if .workerCapacity }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedMachineTemplate
            matchResources: {machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/capacity, valueFrom: {variable: workerCapacity}}
    - name: workerLabels
      enabledIf: "{{ if .workerLabels }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: NestedBootstrapConfigTemplate
            matchResources: {machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/nodeLabels, valueFrom: {variable: workerLabels}}
  # Written by `make generate`: each variable has the schema of the field that its patch fills.
  variables:
    - name: etcdMembers
      required: false
      schema:
        openAPIV3Schema:
          type: integer
          format: int32
          minimum: 0
          enum: [1, 3, 5]
    - name: storageClass
      required: false
      schema:
        openAPIV3Schema: {type: string, maxLength: 253, pattern: "^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
    - name: storageSize
      required: false
      schema:
        openAPIV3Schema:
          anyOf:
            - {type: integer}
            - {type: string}
          x-kubernetes-int-or-string: true
          minimum: 0
          maxLength: 32
          pattern: ^$|^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
          x-kubernetes-validations:
            - {rule: "self == '' || (type(self) == int ? self > 0 : self.matches('^[0.]*[1-9]'))", message: "must be more than 0, such as 4Gi"}
    - name: imageRegistry
      required: false
      schema:
        openAPIV3Schema:
          type: string
          maxLength: 253
          x-kubernetes-validations:
            - {rule: "self == '' || (self.matches('^[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)*/?$'))", message: "must be a registry with an optional path and no scheme, such as mirror.example.com/k8s"}
    - name: exposure
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            type:
              type: string
              enum: [ClusterIP, NodePort, LoadBalancer, Ingress, TLSRoute]
            host:
              type: string
              minLength: 1
              maxLength: 253
              x-kubernetes-validations:
                - {rule: "isIP(self) || self.matches('^[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$')", message: "must be a DNS name or an IP address, with no scheme, port or brackets"}
            port: {type: integer, format: int32, minimum: 1, maximum: 65535}
            service:
              type: object
              properties:
                annotations:
                  type: object
                  additionalProperties: {type: string}
                labels:
                  type: object
                  additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                  maxProperties: 64
                  x-kubernetes-validations:
                    - {rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))", message: "each key must be a label key, such as tier or example.com/tier"}
                port: {type: integer, format: int32, minimum: 1, maximum: 65535}
                nodePort: {type: integer, format: int32, minimum: 1, maximum: 65535}
                loadBalancerClass: {type: string, minLength: 1, maxLength: 253}
                loadBalancerSourceRanges:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 64
                    x-kubernetes-validations:
                      - {rule: isCIDR(self), message: "must be a CIDR, such as 192.0.2.0/24"}
                  maxItems: 256
            ingress:
              type: object
              properties:
                className: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
                annotations:
                  type: object
                  additionalProperties: {type: string}
            tlsRoute:
              type: object
              properties:
                parentRefs:
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
                      namespace: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
                      sectionName: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
                  minItems: 1
                  maxItems: 32
          x-kubernetes-validations:
            - {rule: "!(has(self.type) && self.type in ['Ingress', 'TLSRoute']) || (has(self.host) && !isIP(self.host))", message: "Ingress and TLSRoute route by name: set host to a DNS name", fieldPath: .host}
            - {rule: "!(has(self.type) && self.type in ['TLSRoute']) || self.?tlsRoute.?parentRefs.hasValue()", message: name the Gateway in tlsRoute.parentRefs, fieldPath: .tlsRoute}
    - name: apiServer
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            image: {type: string, minLength: 1, maxLength: 512, pattern: "^[^\\s]+$"}
            resources:
              type: object
              properties:
                requests:
                  type: object
                  additionalProperties:
                    anyOf:
                      - {type: integer}
                      - {type: string}
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 32
                    pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                  maxProperties: 32
                  x-kubernetes-validations:
                    - {rule: "self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))", message: "each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu"}
                limits:
                  type: object
                  additionalProperties:
                    anyOf:
                      - {type: integer}
                      - {type: string}
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 32
                    pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                  maxProperties: 32
                  x-kubernetes-validations:
                    - {rule: "self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))", message: "each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu"}
            gcPercent: {type: integer, format: int32, minimum: 10, maximum: 1000}
            placement:
              type: object
              properties:
                nodeSelector:
                  type: object
                  additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                  maxProperties: 64
                  x-kubernetes-validations:
                    - {rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))", message: "each key must be a label key, such as tier or example.com/tier"}
                tolerations:
                  type: array
                  items:
                    type: object
                    properties:
                      key: {type: string}
                      operator:
                        type: string
                        enum: [Equal, Exists]
                      value: {type: string}
                      effect:
                        type: string
                        enum: [NoSchedule, PreferNoSchedule, NoExecute]
                      tolerationSeconds: {type: integer, format: int64}
                affinity:
                  type: object
                  properties:
                    nodeAffinity:
                      type: object
                      properties:
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: object
                          required: [nodeSelectorTerms]
                          properties:
                            nodeSelectorTerms:
                              type: array
                              items:
                                type: object
                                properties:
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string}
                                        operator: {type: string}
                                        values:
                                          type: array
                                          items: {type: string}
                                  matchFields:
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string}
                                        operator: {type: string}
                                        values:
                                          type: array
                                          items: {type: string}
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required: [weight, preference]
                            properties:
                              weight: {type: integer, format: int32, minimum: 1, maximum: 100}
                              preference:
                                type: object
                                properties:
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string}
                                        operator: {type: string}
                                        values:
                                          type: array
                                          items: {type: string}
                                  matchFields:
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string}
                                        operator: {type: string}
                                        values:
                                          type: array
                                          items: {type: string}
                    podAffinity:
                      type: object
                      properties:
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required: [topologyKey]
                            properties:
                              topologyKey: {type: string}
                              labelSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                                    maxProperties: 64
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string}
                                        operator: {type: string}
                                        values:
                                          type: array
                                          items: {type: string}
                              namespaceSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                                    maxProperties: 64
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string}
                                        operator: {type: string}
                                        values:
                                          type: array
                                          items: {type: string}
                              namespaces:
                                type: array
                                items: {type: string}
                              matchLabelKeys:
                                type: array
                                items: {type: string}
                              mismatchLabelKeys:
                                type: array
                                items: {type: string}
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required: [weight, podAffinityTerm]
                            properties:
                              weight: {type: integer, format: int32, minimum: 1, maximum: 100}
                              podAffinityTerm:
                                type: object
                                required: [topologyKey]
                                properties:
                                  topologyKey: {type: string}
                                  labelSelector:
                                    type: object
                                    properties:
                                      matchLabels:
                                        type: object
                                        additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                                        maxProperties: 64
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required: [key, operator]
                                          properties:
                                            key: {type: string}
                                            operator: {type: string}
                                            values:
                                              type: array
                                              items: {type: string}
                                  namespaceSelector:
                                    type: object
                                    properties:
                                      matchLabels:
                                        type: object
                                        additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                                        maxProperties: 64
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required: [key, operator]
                                          properties:
                                            key: {type: string}
                                            operator: {type: string}
                                            values:
                                              type: array
                                              items: {type: string}
                                  namespaces:
                                    type: array
                                    items: {type: string}
                                  matchLabelKeys:
                                    type: array
                                    items: {type: string}
                                  mismatchLabelKeys:
                                    type: array
                                    items: {type: string}
                    podAntiAffinity:
                      type: object
                      properties:
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required: [topologyKey]
                            properties:
                              topologyKey: {type: string}
                              labelSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                                    maxProperties: 64
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string}
                                        operator: {type: string}
                                        values:
                                          type: array
                                          items: {type: string}
                              namespaceSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                                    maxProperties: 64
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string}
                                        operator: {type: string}
                                        values:
                                          type: array
                                          items: {type: string}
                              namespaces:
                                type: array
                                items: {type: string}
                              matchLabelKeys:
                                type: array
                                items: {type: string}
                              mismatchLabelKeys:
                                type: array
                                items: {type: string}
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required: [weight, podAffinityTerm]
                            properties:
                              weight: {type: integer, format: int32, minimum: 1, maximum: 100}
                              podAffinityTerm:
                                type: object
                                required: [topologyKey]
                                properties:
                                  topologyKey: {type: string}
                                  labelSelector:
                                    type: object
                                    properties:
                                      matchLabels:
                                        type: object
                                        additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                                        maxProperties: 64
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required: [key, operator]
                                          properties:
                                            key: {type: string}
                                            operator: {type: string}
                                            values:
                                              type: array
                                              items: {type: string}
                                  namespaceSelector:
                                    type: object
                                    properties:
                                      matchLabels:
                                        type: object
                                        additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                                        maxProperties: 64
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required: [key, operator]
                                          properties:
                                            key: {type: string}
                                            operator: {type: string}
                                            values:
                                              type: array
                                              items: {type: string}
                                  namespaces:
                                    type: array
                                    items: {type: string}
                                  matchLabelKeys:
                                    type: array
                                    items: {type: string}
                                  mismatchLabelKeys:
                                    type: array
                                    items: {type: string}
                topologySpreadConstraints:
                  type: array
                  items:
                    type: object
                    required: [maxSkew, topologyKey, whenUnsatisfiable]
                    properties:
                      maxSkew: {type: integer, format: int32, minimum: 1}
                      topologyKey: {type: string, minLength: 1, maxLength: 317}
                      whenUnsatisfiable:
                        type: string
                        enum: [DoNotSchedule, ScheduleAnyway]
                      labelSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                            maxProperties: 64
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required: [key, operator]
                              properties:
                                key: {type: string}
                                operator: {type: string}
                                values:
                                  type: array
                                  items: {type: string}
                      matchLabelKeys:
                        type: array
                        items: {type: string}
                      minDomains: {type: integer, format: int32, minimum: 1}
                      nodeAffinityPolicy:
                        type: string
                        enum: [Honor, Ignore]
                      nodeTaintsPolicy:
                        type: string
                        enum: [Honor, Ignore]
                priorityClassName: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
            extraVolumes:
              type: array
              items:
                type: object
                required: [name, mountPath]
                properties:
                  name:
                    type: string
                    minLength: 1
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    x-kubernetes-validations:
                      - {rule: "!self.startsWith('capn-')", message: "names that begin with capn- are the provider's: choose another"}
                  mountPath:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    x-kubernetes-validations:
                      - {rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/'), message: must be an absolute path outside /etc/capn}
                  readOnly: {type: boolean}
                  configMap: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  secret: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  projected: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  emptyDir: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  persistentVolumeClaim: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  csi: {type: object, x-kubernetes-preserve-unknown-fields: true}
                x-kubernetes-validations:
                  - {rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)", message: "give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi"}
              maxItems: 32
              x-kubernetes-validations:
                - {rule: "self.all(one, self.exists_one(other, one.name == other.name))", message: no two items may have the same name}
            extraArgs:
              type: array
              items:
                type: object
                required: [name, value]
                properties:
                  name:
                    type: string
                    minLength: 1
                    maxLength: 128
                    x-kubernetes-validations:
                      - {rule: "self.matches('^[a-z0-9][-a-z0-9]*$')", message: "write the name alone, such as audit-log-path, with no leading dashes and no value"}
                      - {rule: "!(self in ['bind-address', 'client-ca-file', 'etcd-cafile', 'etcd-certfile', 'etcd-keyfile', 'etcd-prefix', 'etcd-servers', 'secure-port', 'service-cluster-ip-range', 'tls-cert-file', 'tls-private-key-file'])", message: "the provider sets this flag and depends on its value: remove it"}
                  value: {type: string, maxLength: 8192}
              maxItems: 100
            certSANs:
              type: array
              items:
                type: string
                minLength: 1
                maxLength: 253
                x-kubernetes-validations:
                  - {rule: "isIP(self) || self.matches('^([*][.])?[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$')", message: "must be a DNS name or an IP address, with no scheme, port or brackets"}
              maxItems: 100
            oidc:
              type: array
              items:
                type: object
                required: [issuerURL, clientIDs]
                properties:
                  issuerURL:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    x-kubernetes-validations:
                      - {rule: "self.matches('^https://[^\\\\s?#@]+$')", message: "must be an https URL with no query, fragment or user"}
                  clientIDs:
                    type: array
                    items: {type: string, minLength: 1, maxLength: 253}
                    minItems: 1
                    maxItems: 16
                  certificateAuthority: {type: string, minLength: 1, maxLength: 16384}
                  usernameClaim: {type: string, minLength: 1, maxLength: 253}
                  usernamePrefix: {type: string, minLength: 0, maxLength: 253}
                  groupsClaim: {type: string, minLength: 1, maxLength: 253}
                  groupsPrefix: {type: string, minLength: 0, maxLength: 253}
                  requiredClaims:
                    type: array
                    items:
                      type: object
                      required: [claim, value]
                      properties:
                        claim: {type: string, minLength: 1, maxLength: 253}
                        value: {type: string, minLength: 1, maxLength: 253}
                    maxItems: 16
              maxItems: 8
              x-kubernetes-validations:
                - {rule: "self.all(one, self.exists_one(other, one.issuerURL == other.issuerURL))", message: no two items may have the same issuerURL}
            audit:
              type: object
              required: [rules]
              properties:
                rules:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  minItems: 1
                  maxItems: 200
                omitStages:
                  type: array
                  items: {type: string, minLength: 1, maxLength: 253}
                  maxItems: 4
            tokenIssuer:
              type: object
              required: [url]
              properties:
                url:
                  type: string
                  minLength: 1
                  maxLength: 1024
                  x-kubernetes-validations:
                    - {rule: "self.matches('^https://[^\\\\s?#@]+$')", message: "must be an https URL with no query, fragment or user"}
                jwksURI:
                  type: string
                  minLength: 1
                  maxLength: 1024
                  x-kubernetes-validations:
                    - {rule: "self.matches('^https://[^\\\\s?#@]+$')", message: "must be an https URL with no query, fragment or user"}
                earlierURLs:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    x-kubernetes-validations:
                      - {rule: "self.matches('^https://[^\\\\s?#@]+$')", message: "must be an https URL with no query, fragment or user"}
                  maxItems: 8
            encryption:
              type: object
              properties:
                enabled: {type: boolean}
                rotateAfter: {type: string, minLength: 1, maxLength: 253, format: date-time}
          x-kubernetes-validations:
            - {rule: "!has(self.extraArgs) || !self.extraArgs.exists(flag, flag.name == 'encryption-provider-config') || (has(self.encryption) && has(self.encryption.enabled) && !self.encryption.enabled)", message: "to give your own encryption-provider-config, first set encryption.enabled to false and wait for EncryptionSettled", fieldPath: .extraArgs}
    - name: workerCapacity
      required: false
      schema:
        openAPIV3Schema:
          type: object
          additionalProperties:
            anyOf:
              - {type: integer}
              - {type: string}
            x-kubernetes-int-or-string: true
            minimum: 0
            maxLength: 32
            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
          maxProperties: 32
          x-kubernetes-validations:
            - {rule: "self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))", message: "each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu"}
    - name: workerLabels
      required: false
      schema:
        openAPIV3Schema:
          type: object
          additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
          maxProperties: 64
          x-kubernetes-validations:
            - {rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))", message: "each key must be a label key, such as tier or example.com/tier"}
