# The manager makes a NestedRestore, a NestedBackup or a NestedBackupSchedule from these fields, and its Jobs mount the
# Secrets and the claim that they name. So setting one takes the right to make that object.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capn-system-backup-rights
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [controlplane.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [nestedcontrolplanes]
        operations: [CREATE, UPDATE]
  variables:
    - name: restores
      expression: >-
        has(object.spec.restoreFrom) &&
        (oldObject == null || !has(oldObject.spec.restoreFrom) || object.spec.restoreFrom != oldObject.spec.restoreFrom)
    - name: backsUp
      expression: >-
        has(object.spec.prepareMove) &&
        (oldObject == null || !has(oldObject.spec.prepareMove) || object.spec.prepareMove != oldObject.spec.prepareMove)
    - name: schedules
      expression: >-
        has(object.spec.backups) &&
        (oldObject == null || !has(oldObject.spec.backups) || object.spec.backups != oldObject.spec.backups)
  validations:
    - expression: >-
        !variables.schedules || authorizer.group('controlplane.cluster.x-k8s.io').resource('nestedbackupschedules')
        .namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: Setting spec.backups takes the right to create nestedbackupschedules in this namespace
    # For a ClusterClass, Cluster API writes that field with its own rights, and adds this label. With the label, the
    # manager acts only on a value that is also in the Cluster's variable, which the next policy guards.
    - expression: >-
        !has(object.spec.backups) || oldObject == null ||
        !oldObject.metadata.?labels['topology.cluster.x-k8s.io/owned'].hasValue() ||
        object.metadata.?labels['topology.cluster.x-k8s.io/owned'].hasValue()
      reason: Forbidden
      message: Remove spec.backups before the label topology.cluster.x-k8s.io/owned, and then set it again
    - expression: >-
        !variables.restores || authorizer.group('controlplane.cluster.x-k8s.io').resource('nestedrestores')
        .namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: Setting spec.restoreFrom takes the right to create nestedrestores in this namespace
    - expression: >-
        !variables.backsUp || authorizer.group('controlplane.cluster.x-k8s.io').resource('nestedbackups')
        .namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: Setting spec.prepareMove takes the right to create nestedbackups in this namespace
    # A template has neither field, but a class's patch can add one. Cluster API would write it with its own rights.
    - expression: >-
        !(variables.restores || variables.backsUp) ||
        !has(request.options.fieldManager) || request.options.fieldManager != 'capi-topology'
      reason: Forbidden
      message: >-
        A ClusterClass cannot set spec.restoreFrom or spec.prepareMove. Create the Cluster, and then use capn restore
        or capn prepare-move
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capn-system-backup-rights
spec:
  policyName: capn-system-backup-rights
  validationActions: [Deny]
---
# The same for the variable `backups`. Another provider's class may have a variable of that name, so a value counts only
# if it names a passphrase, as each of ours must. The manager has the right, and so may create a pool's Clusters.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capn-system-backup-variable
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [clusters]
        operations: [CREATE, UPDATE]
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [nestedclusterpools]
        operations: [CREATE, UPDATE]
  variables:
    # The values in the object, and those that it had before.
    - name: values
      expression: >-
        [object, oldObject]
        .map(one, one == null ? {} : request.resource.resource == 'clusters'
        ? one.?spec.?topology.orValue({}) : one.?spec.?template.?spec.?topology.orValue({}))
        .map(topology, (topology.?variables.orValue([]) + topology.?controlPlane.?variables.?overrides.orValue([]))
        .filter(one, one.?name.orValue('') == 'backups' && has(one.value) && type(one.value) == map &&
        has(one.value.storage) && type(one.value.storage) == map && has(one.value.storage.passphraseSecretName))
        .map(one, one.value))
  validations:
    - expression: >-
        variables.values[0].all(value, value in variables.values[1]) ||
        authorizer.group('controlplane.cluster.x-k8s.io').resource('nestedbackupschedules')
        .namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: Setting the variable backups takes the right to create nestedbackupschedules in this namespace
    # Another class could add defaults to the value in each member, which the manager creates with its own rights.
    - expression: >-
        request.resource.resource == 'clusters' || variables.values[0].size() == 0 || oldObject == null ||
        object.spec.template.spec.topology.classRef == oldObject.spec.template.spec.topology.classRef ||
        authorizer.group('controlplane.cluster.x-k8s.io').resource('nestedbackupschedules')
        .namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: Changing the class of a pool with backups takes the right to create nestedbackupschedules in this namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capn-system-backup-variable
spec:
  policyName: capn-system-backup-variable
  validationActions: [Deny]
---
# Cluster API adds a variable's default to a Cluster at any write, and so with the rights of whoever writes it next.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capn-system-backup-default
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [clusterclasses]
        operations: [CREATE, UPDATE]
  variables:
    - name: schemas
      expression: >-
        object.?spec.?variables.orValue([]).filter(one, one.name == 'backups').map(one, one.schema.openAPIV3Schema)
    - name: earlier
      expression: >-
        oldObject == null ? [] :
        oldObject.?spec.?variables.orValue([]).filter(one, one.name == 'backups').map(one, one.schema.openAPIV3Schema)
    # The schemas that a value's `storage` can have.
    - name: storages
      expression: >-
        variables.schemas.map(one, one.?properties.?storage.orValue({})) +
        variables.schemas.map(one, one.?additionalProperties.orValue({}))
    - name: defaults
      expression: >-
        variables.schemas.filter(one, has(one.default) && type(one.default) == map && has(one.default.storage))
        .map(one, one.default.storage) + variables.storages.filter(one, has(one.default)).map(one, one.default)
  validations:
    - expression: >-
        !variables.defaults.exists(one, type(one) == map && has(one.passphraseSecretName)) &&
        !variables.storages.exists(one, one.?properties.?passphraseSecretName.?default.hasValue())
      reason: Forbidden
      message: >-
        The variable backups cannot have a default that names a passphrase Secret. Set the variable on each Cluster
    # Any new default, such as one for `keep`, would reach the Clusters that have the variable already.
    - expression: >-
        variables.earlier.size() == 0 || variables.earlier == variables.schemas ||
        object.spec.?controlPlane.?templateRef.?kind.orValue(object.spec.?controlPlane.?ref.?kind.orValue('')) !=
        'NestedControlPlaneTemplate' ||
        authorizer.group('controlplane.cluster.x-k8s.io').resource('nestedbackupschedules')
        .namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: Changing the schema of the variable backups takes the right to create nestedbackupschedules in this namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capn-system-backup-default
spec:
  policyName: capn-system-backup-default
  validationActions: [Deny]
