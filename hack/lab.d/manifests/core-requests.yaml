# Core asks for no CPU, so on a small machine tenants that are starting would starve it until it lost its Lease.
apiVersion: v1
kind: LimitRange
metadata:
  name: requests
  namespace: capi-system
spec:
  limits:
    - type: Container
      defaultRequest: {cpu: 200m}
