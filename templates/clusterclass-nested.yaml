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
  # Written by `make generate`: each variable has the schema of the field that its patch fills.
  patches:
    - name: workloadNamespace
      enabledIf: '{{ ne (toString (get . "workloadNamespace")) "" }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/workloadNamespace, valueFrom: {variable: workloadNamespace}}
    - name: nodes
      enabledIf: "{{ if .nodes }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/nodes, valueFrom: {variable: nodes}}
    - name: storage
      enabledIf: "{{ if .storage }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/storage, valueFrom: {variable: storage}}
    - name: services
      enabledIf: "{{ if .services }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/services, valueFrom: {variable: services}}
    - name: dns
      enabledIf: "{{ if .dns }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/dns, valueFrom: {variable: dns}}
    - name: pods
      enabledIf: "{{ if .pods }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/pods, valueFrom: {variable: pods}}
    - name: network
      enabledIf: "{{ if .network }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/network, valueFrom: {variable: network}}
    - name: ingress
      enabledIf: "{{ if .ingress }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/ingress, valueFrom: {variable: ingress}}
    - name: allowedAnnotations
      enabledIf: '{{ ne (toString (get . "allowedAnnotations")) "" }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/allowedAnnotations, valueFrom: {variable: allowedAnnotations}}
    - name: imports
      enabledIf: '{{ ne (toString (get . "imports")) "" }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/imports, valueFrom: {variable: imports}}
    - name: customResources
      enabledIf: '{{ ne (toString (get . "customResources")) "" }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/customResources, valueFrom: {variable: customResources}}
    - name: metrics
      enabledIf: "{{ if .metrics }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/metrics, valueFrom: {variable: metrics}}
    - name: quota
      enabledIf: "{{ if .quota }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/quota, valueFrom: {variable: quota}}
    - name: syncLimits
      enabledIf: "{{ if .syncLimits }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/syncLimits, valueFrom: {variable: syncLimits}}
    - name: lifetime
      enabledIf: "{{ if .lifetime }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/lifetime, valueFrom: {variable: lifetime}}
    - name: backups
      enabledIf: "{{ if .backups }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/backups, valueFrom: {variable: backups}}
    - name: imageRegistry
      enabledIf: '{{ ne (toString (get . "imageRegistry")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/imageRegistry, valueFrom: {variable: imageRegistry}}
    - name: imagePullSecrets
      enabledIf: '{{ ne (toString (get . "imagePullSecrets")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/imagePullSecrets, valueFrom: {variable: imagePullSecrets}}
    - name: placement
      enabledIf: "{{ if .placement }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/placement, valueFrom: {variable: placement}}
    - name: runAs
      enabledIf: "{{ if .runAs }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/runAs, valueFrom: {variable: runAs}}
    - name: podMetadata
      enabledIf: "{{ if .podMetadata }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/podMetadata, valueFrom: {variable: podMetadata}}
    - name: apiServer
      enabledIf: "{{ if .apiServer }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/apiServer, valueFrom: {variable: apiServer}}
    - name: controllerManager
      enabledIf: "{{ if .controllerManager }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/controllerManager, valueFrom: {variable: controllerManager}}
    - name: scheduler
      enabledIf: "{{ if .scheduler }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/scheduler, valueFrom: {variable: scheduler}}
    - name: etcdImage
      enabledIf: '{{ ne (toString (get . "etcdImage")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/image, valueFrom: {variable: etcdImage}}
    - name: etcdResources
      enabledIf: "{{ if .etcdResources }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/resources, valueFrom: {variable: etcdResources}}
    - name: etcdGcPercent
      enabledIf: '{{ ne (toString (get . "etcdGcPercent")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/gcPercent, valueFrom: {variable: etcdGcPercent}}
    - name: etcdPlacement
      enabledIf: "{{ if .etcdPlacement }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/placement, valueFrom: {variable: etcdPlacement}}
    - name: etcdExtraVolumes
      enabledIf: '{{ ne (toString (get . "etcdExtraVolumes")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/extraVolumes, valueFrom: {variable: etcdExtraVolumes}}
    - name: etcdExtraArgs
      enabledIf: '{{ ne (toString (get . "etcdExtraArgs")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/extraArgs, valueFrom: {variable: etcdExtraArgs}}
    - name: etcdMembers
      enabledIf: '{{ ne (toString (get . "etcdMembers")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/members, valueFrom: {variable: etcdMembers}}
    - name: etcdQuota
      enabledIf: '{{ ne (toString (get . "etcdQuota")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/quota, valueFrom: {variable: etcdQuota}}
    - name: etcdStorageType
      enabledIf: '{{ ne (toString (get . "etcdStorageType")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/storage/type, valueFrom: {variable: etcdStorageType}}
    - name: storageClass
      enabledIf: '{{ ne (toString (get . "storageClass")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/storage/className, valueFrom: {variable: storageClass}}
    - name: storageSize
      enabledIf: '{{ ne (toString (get . "storageSize")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/storage/size, valueFrom: {variable: storageSize}}
    - name: etcdStorageDeletionPolicy
      enabledIf: '{{ ne (toString (get . "etcdStorageDeletionPolicy")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/storage/deletionPolicy, valueFrom: {variable: etcdStorageDeletionPolicy}}
    - name: etcdStorageAdoptExistingClaim
      enabledIf: '{{ ne (toString (get . "etcdStorageAdoptExistingClaim")) "" }}'
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/etcd/storage/adoptExistingClaim, valueFrom: {variable: etcdStorageAdoptExistingClaim}}
    - name: exposure
      enabledIf: "{{ if .exposure }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/exposure, valueFrom: {variable: exposure}}
    - name: sleep
      enabledIf: "{{ if .sleep }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/sleep, valueFrom: {variable: sleep}}
    - name: certificates
      enabledIf: "{{ if .certificates }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: NestedControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/certificates, valueFrom: {variable: certificates}}
    - name: workerPlacement
      enabledIf: "{{ if .workerPlacement }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedMachineTemplate
            matchResources:
              machineDeploymentClass:
                names: [worker]
          jsonPatches:
            - {op: add, path: /spec/template/spec/placement, valueFrom: {variable: workerPlacement}}
    - name: workerCapacity
      enabledIf: "{{ if .workerCapacity }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: NestedMachineTemplate
            matchResources:
              machineDeploymentClass:
                names: [worker]
          jsonPatches:
            - {op: add, path: /spec/template/spec/capacity, valueFrom: {variable: workerCapacity}}
    - name: workerLabels
      enabledIf: "{{ if .workerLabels }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: NestedBootstrapConfigTemplate
            matchResources:
              machineDeploymentClass:
                names: [worker]
          jsonPatches:
            - {op: add, path: /spec/template/spec/nodeLabels, valueFrom: {variable: workerLabels}}
    - name: workerTaints
      enabledIf: '{{ ne (toString (get . "workerTaints")) "" }}'
      definitions:
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: NestedBootstrapConfigTemplate
            matchResources:
              machineDeploymentClass:
                names: [worker]
          jsonPatches:
            - {op: add, path: /spec/template/spec/nodeTaints, valueFrom: {variable: workerTaints}}
  variables:
    - name: workloadNamespace
      required: false
      schema:
        openAPIV3Schema: {type: string, maxLength: 63, pattern: "^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
    - name: nodes
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            mode:
              type: string
              enum: [Auto, Used, All, Machines]
            selector:
              type: object
              properties:
                matchLabels:
                  type: object
                  additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                  maxProperties: 64
                  x-kubernetes-validations:
                    - {rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))", message: "each key must be a label key, such as tier or example.com/tier"}
                matchExpressions:
                  type: array
                  items:
                    type: object
                    required: [key, operator]
                    properties:
                      key: {type: string, minLength: 1, maxLength: 317, pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"}
                      operator:
                        type: string
                        enum: [In, NotIn, Exists, DoesNotExist]
                      values:
                        type: array
                        items: {type: string, maxLength: 63}
                        maxItems: 256
                    x-kubernetes-validations:
                      - {rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)", message: "In and NotIn need values, and the other operators take none"}
                  maxItems: 64
    - name: storage
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            mirrorClasses: {type: boolean}
            allowedClasses:
              type: array
              items: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              maxItems: 256
            allowedSnapshotClasses:
              type: array
              items: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              maxItems: 256
            classes:
              type: object
              additionalProperties: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              maxProperties: 256
    - name: services
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            allowedEndpointRanges:
              type: array
              items:
                type: string
                minLength: 1
                maxLength: 64
                x-kubernetes-validations:
                  - {rule: isCIDR(self), message: "must be a CIDR, such as 192.0.2.0/24"}
              maxItems: 256
            allowedExternalRanges:
              type: array
              items:
                type: string
                minLength: 1
                maxLength: 64
                x-kubernetes-validations:
                  - {rule: isCIDR(self), message: "must be a CIDR, such as 192.0.2.0/24"}
              maxItems: 256
            publish: {type: boolean}
    - name: dns
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            image: {type: string, minLength: 1, maxLength: 512, pattern: "^[^\\s]+$"}
    - name: pods
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            allowPrivileged: {type: boolean}
            allowedRuntimeClasses:
              type: array
              items: {type: string, minLength: 1, maxLength: 317, pattern: "^[-A-Za-z0-9_./]*[*]?$"}
              maxItems: 256
            allowedTaints:
              type: array
              items: {type: string, minLength: 1, maxLength: 317, pattern: "^[-A-Za-z0-9_./]*[*]?$"}
              maxItems: 256
            priorityClasses:
              type: object
              additionalProperties: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              maxProperties: 256
            serviceAccounts:
              type: array
              items:
                type: object
                required: [namespace, name, hostName]
                properties:
                  namespace: {type: string, minLength: 1, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
                  name: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
                  hostName: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              maxItems: 256
              x-kubernetes-validations:
                - {rule: "self.all(one, self.exists_one(other, one.__namespace__ == other.__namespace__ && one.name == other.name))", message: no two items may have the same namespace and name}
    - name: network
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            isolated: {type: boolean}
            allowInternet: {type: boolean}
            allowedEgressRanges:
              type: array
              items:
                type: string
                minLength: 1
                maxLength: 64
                x-kubernetes-validations:
                  - {rule: isCIDR(self), message: "must be a CIDR, such as 192.0.2.0/24"}
              maxItems: 256
            allowedEgressNamespaces:
              type: array
              items: {type: string, minLength: 1, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
              maxItems: 256
            allowedIngressRanges:
              type: array
              items:
                type: string
                minLength: 1
                maxLength: 64
                x-kubernetes-validations:
                  - {rule: isCIDR(self), message: "must be a CIDR, such as 192.0.2.0/24"}
              maxItems: 256
          x-kubernetes-validations:
            - {rule: "self.?isolated.orValue(true) || self.?allowInternet.orValue(true)", message: "only an isolated tenant can be kept from the internet: remove isolated: false", fieldPath: .allowInternet}
    - name: ingress
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            allowedHostnames:
              type: array
              items: {type: string, minLength: 1, maxLength: 253, pattern: "^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              maxItems: 256
            allowedClasses:
              type: array
              items: {type: string, minLength: 1, maxLength: 317, pattern: "^[-A-Za-z0-9_./]*[*]?$"}
              maxItems: 256
            allowedGateways:
              type: array
              items:
                type: object
                required: [namespace, name]
                properties:
                  namespace: {type: string, minLength: 1, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
                  name: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              maxItems: 256
    - name: allowedAnnotations
      required: false
      schema:
        openAPIV3Schema:
          type: array
          items: {type: string, minLength: 1, maxLength: 317, pattern: "^[-A-Za-z0-9_./]*[*]?$"}
          maxItems: 256
    - name: imports
      required: false
      schema:
        openAPIV3Schema:
          type: array
          items:
            type: object
            required: [kind, namespace, name]
            properties:
              kind:
                type: string
                enum: [Secret, ConfigMap, Service]
              namespace: {type: string, minLength: 1, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
              name: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              toNamespace: {type: string, minLength: 1, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
              toName: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
          maxItems: 256
    - name: customResources
      required: false
      schema:
        openAPIV3Schema:
          type: array
          items: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
          maxItems: 256
    - name: metrics
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            enabled: {type: boolean}
    - name: quota
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            hard:
              type: object
              additionalProperties:
                anyOf:
                  - {type: integer}
                  - {type: string}
                x-kubernetes-int-or-string: true
                minimum: 0
                maxLength: 32
                pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
              maxProperties: 128
            defaultRequests:
              type: object
              additionalProperties:
                anyOf:
                  - {type: integer}
                  - {type: string}
                x-kubernetes-int-or-string: true
                minimum: 0
                maxLength: 32
                pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
              maxProperties: 128
            defaultLimits:
              type: object
              additionalProperties:
                anyOf:
                  - {type: integer}
                  - {type: string}
                x-kubernetes-int-or-string: true
                minimum: 0
                maxLength: 32
                pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
              maxProperties: 128
    - name: syncLimits
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            objects: {type: integer, format: int32, minimum: 100}
            bytes:
              anyOf:
                - {type: integer}
                - {type: string}
              x-kubernetes-int-or-string: true
              minimum: 0
              maxLength: 32
              pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
            requestsPerSecond: {type: integer, format: int32, minimum: 1}
    - name: lifetime
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            seconds: {type: integer, format: int32, minimum: 30, maximum: 315360000}
    - name: backups
      required: false
      schema:
        openAPIV3Schema:
          type: object
          required: [storage, schedule]
          properties:
            storage:
              type: object
              required: [passphraseSecretName]
              properties:
                s3:
                  type: object
                  required: [endpoint, bucket, secretName]
                  properties:
                    endpoint:
                      type: string
                      minLength: 1
                      maxLength: 253
                      x-kubernetes-validations:
                        - {rule: "self.matches('^https?://[^\\\\s/?#@]+/?$')", message: must be an http or https URL with no path}
                    bucket: {type: string, minLength: 1, maxLength: 63, pattern: "^[a-z0-9][-a-z0-9.]+[a-z0-9]$"}
                    region: {type: string, minLength: 1, maxLength: 253, pattern: "^[-A-Za-z0-9_]+$"}
                    secretName: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
                claimName: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
                prefix:
                  type: string
                  minLength: 1
                  maxLength: 200
                  x-kubernetes-validations:
                    - {rule: "self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*(/[A-Za-z0-9_][-A-Za-z0-9_.]*)*$')", message: "must be a relative path of letters, digits and -_. in which no part begins with a dot"}
                passphraseSecretName: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
              x-kubernetes-validations:
                - {rule: has(self.s3) != has(self.claimName), message: give exactly one of s3 and claimName}
            volumes:
              type: object
              properties:
                enabled: {type: boolean}
                exclude:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                      maxProperties: 64
                      x-kubernetes-validations:
                        - {rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))", message: "each key must be a label key, such as tier or example.com/tier"}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string, minLength: 1, maxLength: 317, pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"}
                          operator:
                            type: string
                            enum: [In, NotIn, Exists, DoesNotExist]
                          values:
                            type: array
                            items: {type: string, maxLength: 63}
                            maxItems: 256
                        x-kubernetes-validations:
                          - {rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)", message: "In and NotIn need values, and the other operators take none"}
                      maxItems: 64
                  x-kubernetes-validations:
                    - {rule: (has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0), message: "an empty selector would leave out every claim: remove it, or set enabled to false"}
                includeAnnotated: {type: boolean}
                snapshots: {type: boolean}
                commands:
                  type: array
                  items:
                    type: object
                    required: [namespace, before]
                    properties:
                      namespace: {type: string, minLength: 1, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
                      podLabels:
                        type: object
                        additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
                        maxProperties: 64
                      container: {type: string, minLength: 1, maxLength: 253}
                      after:
                        type: array
                        items: {type: string, maxLength: 4096}
                        minItems: 1
                        maxItems: 64
                      before:
                        type: array
                        items: {type: string, maxLength: 4096}
                        minItems: 1
                        maxItems: 64
                  maxItems: 32
                allowStop: {type: boolean}
                repair: {type: boolean}
                quiesceTimeoutSeconds: {type: integer, format: int32, minimum: 5, maximum: 86400}
            schedule: {type: string, minLength: 1, maxLength: 253}
            keep: {type: integer, format: int32, minimum: 1}
            suspend: {type: boolean}
    - name: imageRegistry
      required: false
      schema:
        openAPIV3Schema:
          type: string
          maxLength: 253
          x-kubernetes-validations:
            - {rule: "self == '' || (self.matches('^[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)*/?$'))", message: "must be a registry with an optional path and no scheme, such as mirror.example.com/k8s"}
    - name: imagePullSecrets
      required: false
      schema:
        openAPIV3Schema:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: {type: string, minLength: 1, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"}
    - name: placement
      required: false
      schema:
        openAPIV3Schema:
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
    - name: runAs
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            hostAssigned: {type: boolean}
            user: {type: integer, format: int64, minimum: 1, maximum: 2147483647}
            group: {type: integer, format: int64, minimum: 0, maximum: 2147483647}
            fsGroup: {type: integer, format: int64, minimum: 1, maximum: 2147483647}
    - name: podMetadata
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            labels:
              type: object
              additionalProperties: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
              maxProperties: 64
              x-kubernetes-validations:
                - {rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))", message: "each key must be a label key, such as tier or example.com/tier"}
            annotations:
              type: object
              additionalProperties: {type: string}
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
                    pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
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
                    pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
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
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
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
    - name: controllerManager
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
                    pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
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
                    pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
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
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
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
                      - {rule: "!(self in ['bind-address', 'kubeconfig', 'secure-port'])", message: "the provider sets this flag and depends on its value: remove it"}
                  value: {type: string, maxLength: 8192}
              maxItems: 100
    - name: scheduler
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
                    pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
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
                    pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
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
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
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
                      - {rule: "!(self in ['bind-address', 'config', 'secure-port'])", message: "the provider sets this flag and depends on its value: remove it"}
                  value: {type: string, maxLength: 8192}
              maxItems: 100
    - name: etcdImage
      required: false
      schema:
        openAPIV3Schema: {type: string, maxLength: 512, pattern: "^$|^[^\\s]+$"}
    - name: etcdResources
      required: false
      schema:
        openAPIV3Schema:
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
                pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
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
                pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
              maxProperties: 32
              x-kubernetes-validations:
                - {rule: "self.all(key, key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-.+|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))", message: "each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu"}
    - name: etcdGcPercent
      required: false
      schema:
        openAPIV3Schema: {type: integer, format: int32, minimum: 10, maximum: 1000}
    - name: etcdPlacement
      required: false
      schema:
        openAPIV3Schema:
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
    - name: etcdExtraVolumes
      required: false
      schema:
        openAPIV3Schema:
          type: array
          items:
            type: object
            required: [name, mountPath]
            properties:
              name:
                type: string
                minLength: 1
                maxLength: 63
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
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
    - name: etcdExtraArgs
      required: false
      schema:
        openAPIV3Schema:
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
                  - {rule: "!(self in ['advertise-client-urls', 'cert-file', 'client-cert-auth', 'config-file', 'data-dir', 'force-new-cluster', 'initial-advertise-peer-urls', 'initial-cluster', 'initial-cluster-state', 'key-file', 'listen-client-urls', 'listen-metrics-urls', 'listen-peer-urls', 'name', 'quota-backend-bytes', 'trusted-ca-file', 'wal-dir'])", message: "the provider sets this flag and depends on its value: remove it"}
              value: {type: string, maxLength: 8192}
          maxItems: 100
    - name: etcdMembers
      required: false
      schema:
        openAPIV3Schema:
          type: integer
          format: int32
          minimum: 0
          enum: [1, 3, 5]
    - name: etcdQuota
      required: false
      schema:
        openAPIV3Schema:
          anyOf:
            - {type: integer}
            - {type: string}
          x-kubernetes-int-or-string: true
          minimum: 0
          maxLength: 32
          pattern: "^$|^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
          x-kubernetes-validations:
            - {rule: self == '' || (!quantity(string(self)).isLessThan(quantity('16Mi'))), message: must be at least 16Mi}
    - name: etcdStorageType
      required: false
      schema:
        openAPIV3Schema:
          type: string
          enum: [Persistent, Ephemeral, ""]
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
          pattern: "^$|^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
          x-kubernetes-validations:
            - {rule: "self == '' || (type(self) == int ? self > 0 : self.matches('^[0.]*[1-9]'))", message: "must be more than 0, such as 4Gi"}
    - name: etcdStorageDeletionPolicy
      required: false
      schema:
        openAPIV3Schema:
          type: string
          enum: [Delete, Retain, ""]
    - name: etcdStorageAdoptExistingClaim
      required: false
      schema:
        openAPIV3Schema: {type: boolean}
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
            - {rule: "!(has(self.type) && self.type in ['LoadBalancer']) || oldSelf.?type.orValue('') != 'LoadBalancer' || (has(self.service) && has(self.service.loadBalancerClass) ? self.service.loadBalancerClass : '') == (has(oldSelf.service) && has(oldSelf.service.loadBalancerClass) ? oldSelf.service.loadBalancerClass : '')", message: "a load balancer cannot change its class: set type to ClusterIP first, then back", fieldPath: .service.loadBalancerClass}
    - name: sleep
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            afterIdleSeconds: {type: integer, format: int32, minimum: 60}
            stopWorkloads: {type: boolean}
            webTraffic:
              type: object
              properties:
                wakes: {type: boolean}
                countsAsUse: {type: boolean}
    - name: certificates
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            lifetimeSeconds: {type: integer, format: int32, minimum: 600}
            rotation:
              type: object
              properties:
                after: {type: string, minLength: 1, maxLength: 253, format: date-time}
                overlapSeconds: {type: integer, format: int32, minimum: 0}
    - name: workerPlacement
      required: false
      schema:
        openAPIV3Schema:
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
            pattern: "^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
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
    - name: workerTaints
      required: false
      schema:
        openAPIV3Schema:
          type: array
          items:
            type: object
            required: [key, effect]
            properties:
              key: {type: string, minLength: 1, maxLength: 317, pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"}
              value: {type: string, minLength: 0, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"}
              effect:
                type: string
                enum: [NoSchedule, PreferNoSchedule, NoExecute]
          maxItems: 64
