apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: capn
  namespace: capn-system
spec:
  groups:
    # Every manager reports every tenant. `max by` makes that one alert, which outlives a manager's pod.
    - name: capn-tenants
      rules:
        - alert: CapnTenantUnavailable
          expr: |
            max by (namespace, cluster) (capn_tenant_condition{condition="Available"}) == 0
            unless on (namespace, cluster) capn_tenant_condition{condition=~"Deleting|Asleep"} == 1
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: Tenant {{ $labels.namespace }}/{{ $labels.cluster }} is unavailable.
        - alert: CapnTenantDegraded
          expr: |
            max by (namespace, cluster, condition) (capn_tenant_condition{condition=~".*Ready|EtcdSpaceAvailable|WithinLimits"}) == 0
            and on (namespace, cluster) capn_tenant_condition{condition="Available"} == 1
            unless on (namespace, cluster) capn_tenant_condition{condition="Deleting"} == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Tenant {{ $labels.namespace }}/{{ $labels.cluster }} serves, but {{ $labels.condition }} is false.
        - alert: CapnTenantDeletionStuck
          expr: max by (namespace, cluster) (capn_tenant_condition{condition="Deleting"}) == 1
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: The deletion of tenant {{ $labels.namespace }}/{{ $labels.cluster }} does not end.
        - alert: CapnTenantAuthorityExpiring
          expr: min by (namespace, cluster) (capn_tenant_certificate_expiry_timestamp_seconds{kind="authority"}) - time() < 30 * 86400
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: A CA of tenant {{ $labels.namespace }}/{{ $labels.cluster }} ends within 30 days.
    - name: capn-pools
      rules:
        - alert: CapnPoolFailing
          expr: max by (namespace, pool) (capn_pool_start_failures) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: The members of pool {{ $labels.namespace }}/{{ $labels.pool }} do not start.
        - alert: CapnPoolEmpty
          expr: |
            max by (namespace, pool) (capn_pool_ready_members) == 0
            and on (namespace, pool) capn_pool_size > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Pool {{ $labels.namespace }}/{{ $labels.pool }} has no member to hand out.
        - alert: CapnPoolClaimsWaiting
          expr: max by (namespace, pool) (capn_pool_waiting_claims) > 0
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Claims keep waiting for pool {{ $labels.namespace }}/{{ $labels.pool }}.
    - name: capn-processes
      rules:
        - alert: CapnManagerDown
          expr: absent(capn_leader{job="capn-controller-manager"} == 1)
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: No manager leads, so no tenant is made, renewed, deleted or checked.
        - alert: CapnSyncerDown
          expr: absent(capn_leader{job="capn-syncer"} == 1)
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: No syncer works, so tenants' new pods wait and their tokens are not renewed.
        - alert: CapnReconcilesFailing
          expr: |
            sum by (job, controller) (rate(capn_reconciles_total{outcome="error"}[5m]))
            / sum by (job, controller) (rate(capn_reconciles_total[5m])) > 0.1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Over 10% of the reconciles of {{ $labels.controller }} in {{ $labels.job }} fail.
        - alert: CapnQueueBacklog
          expr: sum by (job, controller) (capn_queue_depth) > 100
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Over 100 objects wait for {{ $labels.controller }} in {{ $labels.job }}.
        - alert: CapnHostRequestsFailing
          expr: |
            sum by (job) (rate(capn_api_requests_total{target="host", code=~"0|429|5.."}[5m]))
            / sum by (job) (rate(capn_api_requests_total{target="host"}[5m])) > 0.05
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: The host's API fails or throttles over 5% of the requests of {{ $labels.job }}.
