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
  variables:
    - name: etcdMembers
      required: false
      schema:
        openAPIV3Schema: {type: integer, enum: [1, 3, 5]}
    - name: storageClass
      required: false
      schema:
        openAPIV3Schema: {type: string}
    - name: storageSize
      required: false
      schema:
        openAPIV3Schema: {type: string}
    - name: imageRegistry
      required: false
      schema:
        openAPIV3Schema: {type: string}
    - name: exposure
      required: false
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: apiServer
      required: false
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: workerCapacity
      required: false
      schema:
        openAPIV3Schema: {type: object, additionalProperties: {type: string}}
    - name: workerLabels
      required: false
      schema:
        openAPIV3Schema: {type: object, additionalProperties: {type: string}}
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
