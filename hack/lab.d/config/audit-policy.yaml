# Lets a test see every write that the provider makes.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    userGroups: ["system:serviceaccounts:capn-system"]
    verbs: [create, update, patch, delete, deletecollection]
