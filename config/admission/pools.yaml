# RBAC cannot say "their own", so this ties a claim to the user in its spec, which cannot change.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capn-system-claim-holder
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [nestedclusterclaims]
        operations: [CREATE, UPDATE, DELETE]
  variables:
    # Whoever can read the namespace's Secrets is the administrator of all its tenants already.
    - name: actsForOthers
      expression: >-
        authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
    - name: holder
      expression: "(oldObject == null ? object : oldObject).spec.?user.orValue('')"
    - name: keepsCluster
      expression: >-
        object == null ||
        object.spec.?clusterName.orValue('') == (oldObject == null ? '' : oldObject.spec.?clusterName.orValue(''))
    - name: keepsFinalizer
      expression: >-
        object == null || oldObject == null ||
        !('nested.cluster.x-k8s.io/cleanup' in oldObject.metadata.?finalizers.orValue([])) ||
        'nested.cluster.x-k8s.io/cleanup' in object.metadata.?finalizers.orValue([])
  validations:
    - expression: variables.holder == request.userInfo.username || variables.actsForOthers
      reason: Forbidden
      messageExpression: >-
        oldObject == null ? 'A claim of yours must have spec.user: ' + request.userInfo.username :
        'This claim is not yours' + (variables.holder == '' ? '' : ', but that of ' + variables.holder)
    - expression: variables.keepsCluster || variables.actsForOthers
      reason: Forbidden
      message: Only the manager sets spec.clusterName
    - expression: variables.keepsFinalizer || variables.actsForOthers
      reason: Forbidden
      message: Only the manager removes the finalizer, once it has deleted the claim's Cluster
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capn-system-claim-holder
spec:
  policyName: capn-system-claim-holder
  validationActions: [Deny]
---
# The manager creates a pool's Clusters with its own rights.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capn-system-pool-rights
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [nestedclusterpools]
        operations: [CREATE, UPDATE]
  validations:
    - expression: >-
        (oldObject != null && object.spec.template == oldObject.spec.template) ||
        authorizer.group('cluster.x-k8s.io').resource('clusters').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: Setting a pool's spec.template takes the right to create clusters in this namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capn-system-pool-rights
spec:
  policyName: capn-system-pool-rights
  validationActions: [Deny]
