# Written by `make generate` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nestedcontrolplanetemplates.controlplane.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NestedControlPlaneTemplate
    listKind: NestedControlPlaneTemplateList
    plural: nestedcontrolplanetemplates
    singular: nestedcontrolplanetemplate
    shortNames:
      - ncpt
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
          description: Cluster API creates each NestedControlPlane from this template.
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
                        imageRegistry:
                          type: string
                          description: "The default images are pulled from this registry. Default: registry.k8s.io."
                          minLength: 1
                          maxLength: 253
                          x-kubernetes-validations:
                            - rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)*/?$')
                              message: must be a registry with an optional path and no scheme, such as mirror.example.com/k8s
                        imagePullSecrets:
                          type: array
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                type: string
                                description: This names a Secret in the Cluster's namespace.
                                minLength: 1
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: This works as the field of the same name in a pod.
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
                            affinity:
                              type: object
                              properties:
                                nodeAffinity:
                                  type: object
                                  properties:
                                    requiredDuringSchedulingIgnoredDuringExecution:
                                      type: object
                                      required:
                                        - nodeSelectorTerms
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
                                                  required:
                                                    - key
                                                    - operator
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                              matchFields:
                                                type: array
                                                items:
                                                  type: object
                                                  required:
                                                    - key
                                                    - operator
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                          - weight
                                          - preference
                                        properties:
                                          weight:
                                            type: integer
                                            description: A term with a higher weight counts for more.
                                            format: int32
                                            minimum: 1
                                            maximum: 100
                                          preference:
                                            type: object
                                            properties:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                              matchFields:
                                                type: array
                                                items:
                                                  type: object
                                                  required:
                                                    - key
                                                    - operator
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                podAffinity:
                                  type: object
                                  properties:
                                    requiredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                          - weight
                                          - podAffinityTerm
                                        properties:
                                          weight:
                                            type: integer
                                            description: A term with a higher weight counts for more.
                                            format: int32
                                            minimum: 1
                                            maximum: 100
                                          podAffinityTerm:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                podAntiAffinity:
                                  type: object
                                  properties:
                                    requiredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                          - topologyKey
                                        properties:
                                          topologyKey:
                                            type: string
                                          labelSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaceSelector:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                          - weight
                                          - podAffinityTerm
                                        properties:
                                          weight:
                                            type: integer
                                            description: A term with a higher weight counts for more.
                                            format: int32
                                            minimum: 1
                                            maximum: 100
                                          podAffinityTerm:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                              description: This works as the field of the same name in a pod.
                            topologySpreadConstraints:
                              type: array
                              items:
                                type: object
                                required:
                                  - maxSkew
                                  - topologyKey
                                  - whenUnsatisfiable
                                properties:
                                  maxSkew:
                                    type: integer
                                    description: The numbers of pods in two domains may differ by at most this much.
                                    format: int32
                                    minimum: 1
                                  topologyKey:
                                    type: string
                                    description: Nodes with the same value of this label form one domain.
                                    minLength: 1
                                    maxLength: 317
                                  whenUnsatisfiable:
                                    type: string
                                    enum:
                                      - DoNotSchedule
                                      - ScheduleAnyway
                                    description: This says what happens to a pod that would exceed maxSkew.
                                  labelSelector:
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
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  minDomains:
                                    type: integer
                                    description: The skew is worked out as if there were at least this many domains.
                                    format: int32
                                    minimum: 1
                                  nodeAffinityPolicy:
                                    type: string
                                    enum:
                                      - Honor
                                      - Ignore
                                    description: Honor counts only the nodes that match the pod's node affinity and node selector.
                                  nodeTaintsPolicy:
                                    type: string
                                    enum:
                                      - Honor
                                      - Ignore
                                    description: Honor counts only the nodes whose taints the pod tolerates.
                              description: This works as the field of the same name in a pod.
                            priorityClassName:
                              type: string
                              description: This names a PriorityClass of the host.
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: These settings choose the host nodes for the control plane's pods.
                        runAs:
                          type: object
                          properties:
                            hostAssigned:
                              type: boolean
                              description: "If true, the pods get only the IDs that are given here. Use it on a host that assigns IDs itself. Default: false, but OpenShift needs no setting, because the pods take the IDs of their namespace."
                            user:
                              type: integer
                              description: "The pods run with this user ID. Default: 65532."
                              format: int64
                              minimum: 1
                              maximum: 2147483647
                            group:
                              type: integer
                              description: "The pods run with this group ID. Default: 65532."
                              format: int64
                              minimum: 0
                              maximum: 2147483647
                            fsGroup:
                              type: integer
                              description: "This group owns the pods' volumes. Default: 65532."
                              format: int64
                              minimum: 1
                              maximum: 2147483647
                          description: These settings give the user and group IDs of the control plane's pods.
                        podMetadata:
                          type: object
                          properties:
                            labels:
                              type: object
                              additionalProperties:
                                type: string
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              description: These labels are put on the pods.
                              maxProperties: 64
                              x-kubernetes-validations:
                                - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                  message: each key must be a label key, such as tier or example.com/tier
                            annotations:
                              type: object
                              additionalProperties:
                                type: string
                              description: These annotations are put on the pods.
                          description: These labels and annotations are added to the control plane's pods.
                        apiServer:
                          type: object
                          properties:
                            image:
                              type: string
                              description: "The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry."
                              minLength: 1
                              maxLength: 512
                              pattern: ^[^\s]+$
                            resources:
                              type: object
                              properties:
                                requests:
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
                                  description: Each request that is given here replaces its default.
                                  maxProperties: 32
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                                limits:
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
                                  description: "The container gets these limits. Default: none."
                                  maxProperties: 32
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                              description: These settings give the container's resource requests and limits.
                            gcPercent:
                              type: integer
                              description: "This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: 50 for etcd, else 25."
                              format: int32
                              minimum: 10
                              maximum: 1000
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
                                affinity:
                                  type: object
                                  properties:
                                    nodeAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: object
                                          required:
                                            - nodeSelectorTerms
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
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                  matchFields:
                                                    type: array
                                                    items:
                                                      type: object
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - preference
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              preference:
                                                type: object
                                                properties:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                  matchFields:
                                                    type: array
                                                    items:
                                                      type: object
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                    podAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - podAffinityTerm
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              podAffinityTerm:
                                                type: object
                                                required:
                                                  - topologyKey
                                                properties:
                                                  topologyKey:
                                                    type: string
                                                  labelSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaceSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaces:
                                                    type: array
                                                    items:
                                                      type: string
                                                  matchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                                  mismatchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                    podAntiAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - podAffinityTerm
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              podAffinityTerm:
                                                type: object
                                                required:
                                                  - topologyKey
                                                properties:
                                                  topologyKey:
                                                    type: string
                                                  labelSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaceSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaces:
                                                    type: array
                                                    items:
                                                      type: string
                                                  matchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                                  mismatchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                  description: This works as the field of the same name in a pod.
                                topologySpreadConstraints:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - maxSkew
                                      - topologyKey
                                      - whenUnsatisfiable
                                    properties:
                                      maxSkew:
                                        type: integer
                                        description: The numbers of pods in two domains may differ by at most this much.
                                        format: int32
                                        minimum: 1
                                      topologyKey:
                                        type: string
                                        description: Nodes with the same value of this label form one domain.
                                        minLength: 1
                                        maxLength: 317
                                      whenUnsatisfiable:
                                        type: string
                                        enum:
                                          - DoNotSchedule
                                          - ScheduleAnyway
                                        description: This says what happens to a pod that would exceed maxSkew.
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      minDomains:
                                        type: integer
                                        description: The skew is worked out as if there were at least this many domains.
                                        format: int32
                                        minimum: 1
                                      nodeAffinityPolicy:
                                        type: string
                                        enum:
                                          - Honor
                                          - Ignore
                                        description: Honor counts only the nodes that match the pod's node affinity and node selector.
                                      nodeTaintsPolicy:
                                        type: string
                                        enum:
                                          - Honor
                                          - Ignore
                                        description: Honor counts only the nodes whose taints the pod tolerates.
                                  description: This works as the field of the same name in a pod.
                                priorityClassName:
                                  type: string
                                  description: This names a PriorityClass of the host.
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              description: Each field that is given here replaces the same field of spec.placement, for this component.
                            extraVolumes:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - mountPath
                                properties:
                                  name:
                                    type: string
                                    description: This is the volume's name.
                                    minLength: 1
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    x-kubernetes-validations:
                                      - rule: "!self.startsWith('capn-')"
                                        message: "names that begin with capn- are the provider's: choose another"
                                  mountPath:
                                    type: string
                                    description: The volume is mounted at this path in the container.
                                    minLength: 1
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/')
                                        message: must be an absolute path outside /etc/capn
                                  readOnly:
                                    type: boolean
                                    description: "If true, the volume is mounted read-only. Default: false."
                                  configMap:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  secret:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  projected:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  emptyDir:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  persistentVolumeClaim:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  csi:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                x-kubernetes-validations:
                                  - rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                                    message: give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi
                              description: These volumes are added to the pod, and each is mounted in the container.
                              maxItems: 32
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                            extraArgs:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - value
                                properties:
                                  name:
                                    type: string
                                    description: This is the flag's name, without its dashes.
                                    minLength: 1
                                    maxLength: 128
                                    x-kubernetes-validations:
                                      - rule: self.matches('^[a-z0-9][-a-z0-9]*$')
                                        message: write the name alone, such as audit-log-path, with no leading dashes and no value
                                      - rule: "!(self in ['bind-address', 'client-ca-file', 'etcd-cafile', 'etcd-certfile', 'etcd-keyfile', 'etcd-prefix', 'etcd-servers', 'secure-port', 'service-cluster-ip-range', 'tls-cert-file', 'tls-private-key-file'])"
                                        message: "the provider sets this flag and depends on its value: remove it"
                                  value:
                                    type: string
                                    description: The value is passed on exactly as it is written.
                                    maxLength: 8192
                              description: These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.
                              maxItems: 100
                            certSANs:
                              type: array
                              items:
                                type: string
                                description: This is a DNS name or an IP address.
                                minLength: 1
                                maxLength: 253
                                x-kubernetes-validations:
                                  - rule: isIP(self) || self.matches('^([*][.])?[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$')
                                    message: must be a DNS name or an IP address, with no scheme, port or brackets
                              description: These names are added to the API server's serving certificate. A change needs no restart.
                              maxItems: 100
                            oidc:
                              type: array
                              items:
                                type: object
                                required:
                                  - issuerURL
                                  - clientIDs
                                properties:
                                  issuerURL:
                                    type: string
                                    description: This is the issuer's URL, exactly as it appears in its tokens.
                                    minLength: 1
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: self.matches('^https://[^\\s?#@]+$')
                                        message: must be an https URL with no query, fragment or user
                                  clientIDs:
                                    type: array
                                    items:
                                      type: string
                                      description: This is a client ID.
                                      minLength: 1
                                      maxLength: 253
                                    description: A token's audience must be one of these client IDs.
                                    minItems: 1
                                    maxItems: 16
                                  certificateAuthority:
                                    type: string
                                    description: "This CA, in PEM form, verifies the issuer's certificate. Default: the CAs that the API server's image trusts."
                                    minLength: 1
                                    maxLength: 16384
                                  usernameClaim:
                                    type: string
                                    description: "This claim gives the user's name. Default: sub."
                                    minLength: 1
                                    maxLength: 253
                                  usernamePrefix:
                                    type: string
                                    description: "This prefix is put before each user name, so that none can pose as one of the cluster's own. Default: oidc:"
                                    minLength: 0
                                    maxLength: 253
                                  groupsClaim:
                                    type: string
                                    description: This claim gives the user's groups. Without it, users get no groups from the token.
                                    minLength: 1
                                    maxLength: 253
                                  groupsPrefix:
                                    type: string
                                    description: "This prefix is put before each group, so that none can pose as one of the cluster's own. Default: oidc:"
                                    minLength: 0
                                    maxLength: 253
                                  requiredClaims:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - claim
                                        - value
                                      properties:
                                        claim:
                                          type: string
                                          description: This is the claim's name.
                                          minLength: 1
                                          maxLength: 253
                                        value:
                                          type: string
                                          description: The claim must have this value.
                                          minLength: 1
                                          maxLength: 253
                                    description: Every token must have these claims.
                                    maxItems: 16
                              description: The API server accepts the tokens of these OpenID Connect providers.
                              maxItems: 8
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - issuerURL
                            audit:
                              type: object
                              required:
                                - rules
                              properties:
                                rules:
                                  type: array
                                  items:
                                    type: object
                                    description: This is one rule of an audit Policy.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: This works as the field of the same name in an audit Policy.
                                  minItems: 1
                                  maxItems: 200
                                omitStages:
                                  type: array
                                  items:
                                    type: string
                                    description: This is an audit stage, such as RequestReceived.
                                    minLength: 1
                                    maxLength: 253
                                  description: This works as the field of the same name in an audit Policy.
                                  maxItems: 4
                              description: This is the API server's audit policy. Events go to the pod's standard output, as JSON lines.
                            tokenIssuer:
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  type: string
                                  description: New tokens name this issuer.
                                  minLength: 1
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: self.matches('^https://[^\\s?#@]+$')
                                      message: must be an https URL with no query, fragment or user
                                jwksURI:
                                  type: string
                                  description: Verifiers outside the cluster fetch the public keys from this URL.
                                  minLength: 1
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: self.matches('^https://[^\\s?#@]+$')
                                      message: must be an https URL with no query, fragment or user
                                earlierURLs:
                                  type: array
                                  items:
                                    type: string
                                    description: This is the URL of an issuer.
                                    minLength: 1
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: self.matches('^https://[^\\s?#@]+$')
                                        message: must be an https URL with no query, fragment or user
                                  description: Tokens of these earlier issuers are still accepted. Tokens of the default issuer are always accepted.
                                  maxItems: 8
                              description: "These settings give the issuer of service account tokens. Default: the API at `kubernetes.default.svc`."
                            encryption:
                              type: object
                              properties:
                                enabled:
                                  type: boolean
                                  description: "If true, Secrets are encrypted. Turning it off decrypts the Secrets that are already stored. Default: true."
                                rotateAfter:
                                  type: string
                                  description: At this time the encryption key is replaced, unless it was created later.
                                  minLength: 1
                                  maxLength: 253
                                  format: date-time
                              description: These settings are for the encryption of the tenant's Secrets in etcd.
                          description: These settings are for the API server.
                          x-kubernetes-validations:
                            - rule: "!has(self.extraArgs) || !self.extraArgs.exists(flag, flag.name == 'encryption-provider-config') || (has(self.encryption) && has(self.encryption.enabled) && !self.encryption.enabled)"
                              message: to give your own encryption-provider-config, first set encryption.enabled to false and wait for EncryptionSettled
                              fieldPath: .extraArgs
                        controllerManager:
                          type: object
                          properties:
                            image:
                              type: string
                              description: "The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry."
                              minLength: 1
                              maxLength: 512
                              pattern: ^[^\s]+$
                            resources:
                              type: object
                              properties:
                                requests:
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
                                  description: Each request that is given here replaces its default.
                                  maxProperties: 32
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                                limits:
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
                                  description: "The container gets these limits. Default: none."
                                  maxProperties: 32
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                              description: These settings give the container's resource requests and limits.
                            gcPercent:
                              type: integer
                              description: "This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: 50 for etcd, else 25."
                              format: int32
                              minimum: 10
                              maximum: 1000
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
                                affinity:
                                  type: object
                                  properties:
                                    nodeAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: object
                                          required:
                                            - nodeSelectorTerms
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
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                  matchFields:
                                                    type: array
                                                    items:
                                                      type: object
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - preference
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              preference:
                                                type: object
                                                properties:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                  matchFields:
                                                    type: array
                                                    items:
                                                      type: object
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                    podAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - podAffinityTerm
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              podAffinityTerm:
                                                type: object
                                                required:
                                                  - topologyKey
                                                properties:
                                                  topologyKey:
                                                    type: string
                                                  labelSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaceSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaces:
                                                    type: array
                                                    items:
                                                      type: string
                                                  matchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                                  mismatchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                    podAntiAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - podAffinityTerm
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              podAffinityTerm:
                                                type: object
                                                required:
                                                  - topologyKey
                                                properties:
                                                  topologyKey:
                                                    type: string
                                                  labelSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaceSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaces:
                                                    type: array
                                                    items:
                                                      type: string
                                                  matchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                                  mismatchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                  description: This works as the field of the same name in a pod.
                                topologySpreadConstraints:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - maxSkew
                                      - topologyKey
                                      - whenUnsatisfiable
                                    properties:
                                      maxSkew:
                                        type: integer
                                        description: The numbers of pods in two domains may differ by at most this much.
                                        format: int32
                                        minimum: 1
                                      topologyKey:
                                        type: string
                                        description: Nodes with the same value of this label form one domain.
                                        minLength: 1
                                        maxLength: 317
                                      whenUnsatisfiable:
                                        type: string
                                        enum:
                                          - DoNotSchedule
                                          - ScheduleAnyway
                                        description: This says what happens to a pod that would exceed maxSkew.
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      minDomains:
                                        type: integer
                                        description: The skew is worked out as if there were at least this many domains.
                                        format: int32
                                        minimum: 1
                                      nodeAffinityPolicy:
                                        type: string
                                        enum:
                                          - Honor
                                          - Ignore
                                        description: Honor counts only the nodes that match the pod's node affinity and node selector.
                                      nodeTaintsPolicy:
                                        type: string
                                        enum:
                                          - Honor
                                          - Ignore
                                        description: Honor counts only the nodes whose taints the pod tolerates.
                                  description: This works as the field of the same name in a pod.
                                priorityClassName:
                                  type: string
                                  description: This names a PriorityClass of the host.
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              description: Each field that is given here replaces the same field of spec.placement, for this component.
                            extraVolumes:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - mountPath
                                properties:
                                  name:
                                    type: string
                                    description: This is the volume's name.
                                    minLength: 1
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    x-kubernetes-validations:
                                      - rule: "!self.startsWith('capn-')"
                                        message: "names that begin with capn- are the provider's: choose another"
                                  mountPath:
                                    type: string
                                    description: The volume is mounted at this path in the container.
                                    minLength: 1
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/')
                                        message: must be an absolute path outside /etc/capn
                                  readOnly:
                                    type: boolean
                                    description: "If true, the volume is mounted read-only. Default: false."
                                  configMap:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  secret:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  projected:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  emptyDir:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  persistentVolumeClaim:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  csi:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                x-kubernetes-validations:
                                  - rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                                    message: give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi
                              description: These volumes are added to the pod, and each is mounted in the container.
                              maxItems: 32
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                            extraArgs:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - value
                                properties:
                                  name:
                                    type: string
                                    description: This is the flag's name, without its dashes.
                                    minLength: 1
                                    maxLength: 128
                                    x-kubernetes-validations:
                                      - rule: self.matches('^[a-z0-9][-a-z0-9]*$')
                                        message: write the name alone, such as audit-log-path, with no leading dashes and no value
                                      - rule: "!(self in ['bind-address', 'kubeconfig', 'secure-port'])"
                                        message: "the provider sets this flag and depends on its value: remove it"
                                  value:
                                    type: string
                                    description: The value is passed on exactly as it is written.
                                    maxLength: 8192
                              description: These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.
                              maxItems: 100
                          description: These settings are for the controller manager.
                        scheduler:
                          type: object
                          properties:
                            image:
                              type: string
                              description: "The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry."
                              minLength: 1
                              maxLength: 512
                              pattern: ^[^\s]+$
                            resources:
                              type: object
                              properties:
                                requests:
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
                                  description: Each request that is given here replaces its default.
                                  maxProperties: 32
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                                limits:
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
                                  description: "The container gets these limits. Default: none."
                                  maxProperties: 32
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                              description: These settings give the container's resource requests and limits.
                            gcPercent:
                              type: integer
                              description: "This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: 50 for etcd, else 25."
                              format: int32
                              minimum: 10
                              maximum: 1000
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
                                affinity:
                                  type: object
                                  properties:
                                    nodeAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: object
                                          required:
                                            - nodeSelectorTerms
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
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                  matchFields:
                                                    type: array
                                                    items:
                                                      type: object
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - preference
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              preference:
                                                type: object
                                                properties:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                  matchFields:
                                                    type: array
                                                    items:
                                                      type: object
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                    podAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - podAffinityTerm
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              podAffinityTerm:
                                                type: object
                                                required:
                                                  - topologyKey
                                                properties:
                                                  topologyKey:
                                                    type: string
                                                  labelSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaceSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaces:
                                                    type: array
                                                    items:
                                                      type: string
                                                  matchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                                  mismatchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                    podAntiAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - podAffinityTerm
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              podAffinityTerm:
                                                type: object
                                                required:
                                                  - topologyKey
                                                properties:
                                                  topologyKey:
                                                    type: string
                                                  labelSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaceSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaces:
                                                    type: array
                                                    items:
                                                      type: string
                                                  matchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                                  mismatchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                  description: This works as the field of the same name in a pod.
                                topologySpreadConstraints:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - maxSkew
                                      - topologyKey
                                      - whenUnsatisfiable
                                    properties:
                                      maxSkew:
                                        type: integer
                                        description: The numbers of pods in two domains may differ by at most this much.
                                        format: int32
                                        minimum: 1
                                      topologyKey:
                                        type: string
                                        description: Nodes with the same value of this label form one domain.
                                        minLength: 1
                                        maxLength: 317
                                      whenUnsatisfiable:
                                        type: string
                                        enum:
                                          - DoNotSchedule
                                          - ScheduleAnyway
                                        description: This says what happens to a pod that would exceed maxSkew.
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      minDomains:
                                        type: integer
                                        description: The skew is worked out as if there were at least this many domains.
                                        format: int32
                                        minimum: 1
                                      nodeAffinityPolicy:
                                        type: string
                                        enum:
                                          - Honor
                                          - Ignore
                                        description: Honor counts only the nodes that match the pod's node affinity and node selector.
                                      nodeTaintsPolicy:
                                        type: string
                                        enum:
                                          - Honor
                                          - Ignore
                                        description: Honor counts only the nodes whose taints the pod tolerates.
                                  description: This works as the field of the same name in a pod.
                                priorityClassName:
                                  type: string
                                  description: This names a PriorityClass of the host.
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              description: Each field that is given here replaces the same field of spec.placement, for this component.
                            extraVolumes:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - mountPath
                                properties:
                                  name:
                                    type: string
                                    description: This is the volume's name.
                                    minLength: 1
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    x-kubernetes-validations:
                                      - rule: "!self.startsWith('capn-')"
                                        message: "names that begin with capn- are the provider's: choose another"
                                  mountPath:
                                    type: string
                                    description: The volume is mounted at this path in the container.
                                    minLength: 1
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/')
                                        message: must be an absolute path outside /etc/capn
                                  readOnly:
                                    type: boolean
                                    description: "If true, the volume is mounted read-only. Default: false."
                                  configMap:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  secret:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  projected:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  emptyDir:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  persistentVolumeClaim:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  csi:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                x-kubernetes-validations:
                                  - rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                                    message: give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi
                              description: These volumes are added to the pod, and each is mounted in the container.
                              maxItems: 32
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                            extraArgs:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - value
                                properties:
                                  name:
                                    type: string
                                    description: This is the flag's name, without its dashes.
                                    minLength: 1
                                    maxLength: 128
                                    x-kubernetes-validations:
                                      - rule: self.matches('^[a-z0-9][-a-z0-9]*$')
                                        message: write the name alone, such as audit-log-path, with no leading dashes and no value
                                      - rule: "!(self in ['bind-address', 'config', 'secure-port'])"
                                        message: "the provider sets this flag and depends on its value: remove it"
                                  value:
                                    type: string
                                    description: The value is passed on exactly as it is written.
                                    maxLength: 8192
                              description: These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.
                              maxItems: 100
                          description: These settings are for the scheduler, which runs only while the tenant has Machines.
                        etcd:
                          type: object
                          properties:
                            image:
                              type: string
                              description: "The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry."
                              minLength: 1
                              maxLength: 512
                              pattern: ^[^\s]+$
                            resources:
                              type: object
                              properties:
                                requests:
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
                                  description: Each request that is given here replaces its default.
                                  maxProperties: 32
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                                limits:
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
                                  description: "The container gets these limits. Default: none."
                                  maxProperties: 32
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                                      message: each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu
                              description: These settings give the container's resource requests and limits.
                            gcPercent:
                              type: integer
                              description: "This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: 50 for etcd, else 25."
                              format: int32
                              minimum: 10
                              maximum: 1000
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
                                affinity:
                                  type: object
                                  properties:
                                    nodeAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: object
                                          required:
                                            - nodeSelectorTerms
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
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                  matchFields:
                                                    type: array
                                                    items:
                                                      type: object
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - preference
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              preference:
                                                type: object
                                                properties:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                  matchFields:
                                                    type: array
                                                    items:
                                                      type: object
                                                      required:
                                                        - key
                                                        - operator
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                    podAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - podAffinityTerm
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              podAffinityTerm:
                                                type: object
                                                required:
                                                  - topologyKey
                                                properties:
                                                  topologyKey:
                                                    type: string
                                                  labelSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaceSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaces:
                                                    type: array
                                                    items:
                                                      type: string
                                                  matchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                                  mismatchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                    podAntiAffinity:
                                      type: object
                                      properties:
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - topologyKey
                                            properties:
                                              topologyKey:
                                                type: string
                                              labelSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaceSelector:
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
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - weight
                                              - podAffinityTerm
                                            properties:
                                              weight:
                                                type: integer
                                                description: A term with a higher weight counts for more.
                                                format: int32
                                                minimum: 1
                                                maximum: 100
                                              podAffinityTerm:
                                                type: object
                                                required:
                                                  - topologyKey
                                                properties:
                                                  topologyKey:
                                                    type: string
                                                  labelSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaceSelector:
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
                                                            operator:
                                                              type: string
                                                            values:
                                                              type: array
                                                              items:
                                                                type: string
                                                  namespaces:
                                                    type: array
                                                    items:
                                                      type: string
                                                  matchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                                  mismatchLabelKeys:
                                                    type: array
                                                    items:
                                                      type: string
                                  description: This works as the field of the same name in a pod.
                                topologySpreadConstraints:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - maxSkew
                                      - topologyKey
                                      - whenUnsatisfiable
                                    properties:
                                      maxSkew:
                                        type: integer
                                        description: The numbers of pods in two domains may differ by at most this much.
                                        format: int32
                                        minimum: 1
                                      topologyKey:
                                        type: string
                                        description: Nodes with the same value of this label form one domain.
                                        minLength: 1
                                        maxLength: 317
                                      whenUnsatisfiable:
                                        type: string
                                        enum:
                                          - DoNotSchedule
                                          - ScheduleAnyway
                                        description: This says what happens to a pod that would exceed maxSkew.
                                      labelSelector:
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
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                      matchLabelKeys:
                                        type: array
                                        items:
                                          type: string
                                      minDomains:
                                        type: integer
                                        description: The skew is worked out as if there were at least this many domains.
                                        format: int32
                                        minimum: 1
                                      nodeAffinityPolicy:
                                        type: string
                                        enum:
                                          - Honor
                                          - Ignore
                                        description: Honor counts only the nodes that match the pod's node affinity and node selector.
                                      nodeTaintsPolicy:
                                        type: string
                                        enum:
                                          - Honor
                                          - Ignore
                                        description: Honor counts only the nodes whose taints the pod tolerates.
                                  description: This works as the field of the same name in a pod.
                                priorityClassName:
                                  type: string
                                  description: This names a PriorityClass of the host.
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              description: Each field that is given here replaces the same field of spec.placement, for this component.
                            extraVolumes:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - mountPath
                                properties:
                                  name:
                                    type: string
                                    description: This is the volume's name.
                                    minLength: 1
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    x-kubernetes-validations:
                                      - rule: "!self.startsWith('capn-')"
                                        message: "names that begin with capn- are the provider's: choose another"
                                  mountPath:
                                    type: string
                                    description: The volume is mounted at this path in the container.
                                    minLength: 1
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: self.startsWith('/') && !(self + '/').startsWith('/etc/capn/')
                                        message: must be an absolute path outside /etc/capn
                                  readOnly:
                                    type: boolean
                                    description: "If true, the volume is mounted read-only. Default: false."
                                  configMap:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  secret:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  projected:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  emptyDir:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  persistentVolumeClaim:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                  csi:
                                    type: object
                                    description: This works as the field of the same name in a pod's volume.
                                    x-kubernetes-preserve-unknown-fields: true
                                x-kubernetes-validations:
                                  - rule: "[has(self.configMap), has(self.secret), has(self.projected), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                                    message: give exactly one of configMap, secret, projected, emptyDir, persistentVolumeClaim, csi
                              description: These volumes are added to the pod, and each is mounted in the container.
                              maxItems: 32
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                            extraArgs:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - value
                                properties:
                                  name:
                                    type: string
                                    description: This is the flag's name, without its dashes.
                                    minLength: 1
                                    maxLength: 128
                                    x-kubernetes-validations:
                                      - rule: self.matches('^[a-z0-9][-a-z0-9]*$')
                                        message: write the name alone, such as audit-log-path, with no leading dashes and no value
                                      - rule: "!(self in ['advertise-client-urls', 'cert-file', 'client-cert-auth', 'config-file', 'data-dir', 'force-new-cluster', 'initial-advertise-peer-urls', 'initial-cluster', 'initial-cluster-state', 'key-file', 'listen-client-urls', 'listen-metrics-urls', 'listen-peer-urls', 'name', 'quota-backend-bytes', 'trusted-ca-file', 'wal-dir'])"
                                        message: "the provider sets this flag and depends on its value: remove it"
                                  value:
                                    type: string
                                    description: The value is passed on exactly as it is written.
                                    maxLength: 8192
                              description: These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.
                              maxItems: 100
                            members:
                              type: integer
                              description: "etcd runs with this many members: 1, 3 or 5. Default: 1."
                              format: int32
                              minimum: 0
                              enum:
                                - 1
                                - 3
                                - 5
                            quota:
                              description: "etcd refuses writes once its database reaches this size. Defragmenting needs a volume of twice this size. Default: 2Gi."
                              anyOf:
                                - type: integer
                                - type: string
                              x-kubernetes-int-or-string: true
                              minimum: 0
                              maxLength: 32
                              pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                              x-kubernetes-validations:
                                - rule: "!quantity(string(self)).isLessThan(quantity('16Mi'))"
                                  message: must be at least 16Mi
                            storage:
                              type: object
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - Persistent
                                    - Ephemeral
                                  description: "Persistent keeps the data in a PersistentVolumeClaim. Ephemeral keeps it in an emptyDir, so the tenant loses all its objects when the etcd pod goes. Default: Persistent."
                                className:
                                  type: string
                                  description: "The claim uses this StorageClass. Default: the host's default class."
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                size:
                                  description: "The claim asks for this size. You can raise it later if the StorageClass allows expansion. Default: 4Gi."
                                  anyOf:
                                    - type: integer
                                    - type: string
                                  x-kubernetes-int-or-string: true
                                  minimum: 0
                                  maxLength: 32
                                  pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                  x-kubernetes-validations:
                                    - rule: "type(self) == int ? self > 0 : self.matches('^[0.]*[1-9]')"
                                      message: must be more than 0, such as 4Gi
                                deletionPolicy:
                                  type: string
                                  enum:
                                    - Delete
                                    - Retain
                                  description: "This says what happens to etcd's data when the Cluster is deleted. Retain also keeps the tenant's encryption keys and every volume of its workloads. Default: Delete."
                                adoptExistingClaim:
                                  type: boolean
                                  description: "If true, etcd starts from the data that an earlier Cluster left, or takes back the volume of a deleted claim. Default: false."
                              description: These settings say where etcd keeps the tenant's objects.
                          description: These settings are for etcd, which stores the tenant's objects.
                          x-kubernetes-validations:
                            - rule: "!has(self.members) || self.members == 1 || (has(self.storage) && has(self.storage.type) ? self.storage.type : 'Persistent') == 'Persistent'"
                              message: more than one member needs Persistent storage
                              fieldPath: .members
                        exposure:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - ClusterIP
                                - NodePort
                                - LoadBalancer
                                - Ingress
                                - TLSRoute
                              description: "This chooses how the API server is exposed. Default: ClusterIP, which can be reached only from inside the host or by a port-forward."
                            host:
                              type: string
                              description: "Clients outside the host use this name or address. Default: the load balancer's address, or a host node's for NodePort."
                              minLength: 1
                              maxLength: 253
                              x-kubernetes-validations:
                                - rule: isIP(self) || self.matches('^[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$')
                                  message: must be a DNS name or an IP address, with no scheme, port or brackets
                            port:
                              type: integer
                              description: "Clients outside the host use this port. Default: 443 for Ingress and TLSRoute, the node port for NodePort, the port of a load balancer that has only one, and otherwise 6443."
                              format: int32
                              minimum: 1
                              maximum: 65535
                            service:
                              type: object
                              properties:
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: These annotations are put on the Service.
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  description: These labels are put on the Service.
                                  maxProperties: 64
                                  x-kubernetes-validations:
                                    - rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: each key must be a label key, such as tier or example.com/tier
                                port:
                                  type: integer
                                  description: "A LoadBalancer has only this port. Default: 6443 and 443, or one free port on a host that opens them on its nodes."
                                  format: int32
                                  minimum: 1
                                  maximum: 65535
                                nodePort:
                                  type: integer
                                  description: "A NodePort or LoadBalancer Service uses this node port. Default: the host picks one."
                                  format: int32
                                  minimum: 1
                                  maximum: 65535
                                loadBalancerClass:
                                  type: string
                                  description: A LoadBalancer Service uses the load balancer of this class.
                                  minLength: 1
                                  maxLength: 253
                                loadBalancerSourceRanges:
                                  type: array
                                  items:
                                    type: string
                                    description: This is an address range in CIDR form.
                                    minLength: 1
                                    maxLength: 64
                                    x-kubernetes-validations:
                                      - rule: isCIDR(self)
                                        message: must be a CIDR, such as 192.0.2.0/24
                                  description: "Only these address ranges may connect to a LoadBalancer Service. Default: anyone may."
                                  maxItems: 256
                              description: These settings are for the Service in front of the API server.
                            ingress:
                              type: object
                              properties:
                                className:
                                  type: string
                                  description: "The Ingress uses this IngressClass. Default: the host's default class."
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: These annotations are put on the Ingress. They override the ones with which the provider asks ingress-nginx and HAProxy for TLS passthrough.
                              description: These settings apply to the type Ingress. The ingress controller must support TLS passthrough.
                            tlsRoute:
                              type: object
                              properties:
                                parentRefs:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - name
                                    properties:
                                      name:
                                        type: string
                                        description: This is the Gateway's name.
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      namespace:
                                        type: string
                                        description: "This is the Gateway's namespace. Default: the Cluster's namespace."
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      sectionName:
                                        type: string
                                        description: "The route attaches to the listener of this name. Default: every listener that fits."
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The route attaches to these Gateways.
                                  minItems: 1
                                  maxItems: 32
                              description: These settings apply to the type TLSRoute. The Gateway's listener must have the TLS mode Passthrough.
                          description: These settings say how the API server is reached from outside the host.
                          x-kubernetes-validations:
                            - rule: "!(has(self.type) && self.type in ['Ingress', 'TLSRoute']) || (has(self.host) && !isIP(self.host))"
                              message: "Ingress and TLSRoute route by name: set host to a DNS name"
                              fieldPath: .host
                            - rule: "!(has(self.type) && self.type in ['TLSRoute']) || self.?tlsRoute.?parentRefs.hasValue()"
                              message: name the Gateway in tlsRoute.parentRefs
                              fieldPath: .tlsRoute
                        sleep:
                          type: object
                          properties:
                            afterIdleSeconds:
                              type: integer
                              description: "The tenant goes to sleep once nobody has used it for this many seconds. Adding or removing this field replaces the API server pods. Default: never."
                              format: int32
                              minimum: 60
                            stopWorkloads:
                              type: boolean
                              description: "If true, a sleep also stops the tenant's own pods, and no workload wakes the tenant. Default: false."
                            webTraffic:
                              type: object
                              properties:
                                wakes:
                                  type: boolean
                                  description: "If true, such a request wakes the tenant, and is held until its Service has a ready pod. Default: true."
                                countsAsUse:
                                  type: boolean
                                  description: "If true, such requests keep a tenant that is awake from falling asleep when idle. Default: the value of wakes."
                              description: These settings say what a request to one of the tenant's Ingresses or HTTPRoutes does. They apply only if stopWorkloads is true.
                            after:
                              type: string
                              description: The tenant goes to sleep once, at this time. A request still wakes it.
                              minLength: 1
                              maxLength: 253
                              format: date-time
                            wakeAfter:
                              type: string
                              description: The tenant wakes once, at this time.
                              minLength: 1
                              maxLength: 253
                              format: date-time
                          description: These settings stop the control plane's pods while the tenant is not used. Its data is kept, and the next request wakes it.
                        certificates:
                          type: object
                          properties:
                            lifetimeSeconds:
                              type: integer
                              description: "Each certificate other than a CA lasts for this many seconds. Default: a year."
                              format: int32
                              minimum: 600
                            rotation:
                              type: object
                              properties:
                                after:
                                  type: string
                                  description: At this time the cluster CA is replaced, unless it was created later.
                                  minLength: 1
                                  maxLength: 253
                                  format: date-time
                                overlapSeconds:
                                  type: integer
                                  description: "The old CA stays trusted for this many seconds after the new one begins to sign. Default: 3600."
                                  format: int32
                                  minimum: 0
                              description: These settings ask for a new cluster CA.
                          description: These settings are for the certificates that the provider issues.
                      default: {}
