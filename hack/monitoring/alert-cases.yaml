# For `promtool test rules`, beside the rules that check.ts takes out of config/monitoring/alerts.yaml.
# A series has one sample a minute: 1x60 is 1 for an hour, and 0+5x60 rises by 5 each minute.
rule_files: [alerts.yaml]
tests:
  - name: one alert for a tenant that is down, and none for one that is up, asleep or being deleted
    interval: 1m
    input_series:
      - {series: 'capn_tenant_condition{namespace="team", cluster="down", condition="Available", pod="leader"}', values: 0x20 1x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="down", condition="Available", pod="standby"}', values: 0x20 1x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="down", condition="Deleting"}', values: 0x41}
      - {series: 'capn_tenant_condition{namespace="team", cluster="up", condition="Available"}', values: 1x41}
      - {series: 'capn_tenant_condition{namespace="team", cluster="down", condition="Asleep"}', values: 0x41}
      - {series: 'capn_tenant_condition{namespace="team", cluster="resting", condition="Available"}', values: 0x41}
      - {series: 'capn_tenant_condition{namespace="team", cluster="resting", condition="Asleep"}', values: 1x41}
      - {series: 'capn_tenant_condition{namespace="team", cluster="going", condition="Available"}', values: 0x41}
      - {series: 'capn_tenant_condition{namespace="team", cluster="going", condition="Deleting"}', values: 1x41}
    alert_rule_test:
      - {alertname: CapnTenantUnavailable, eval_time: 4m, exp_alerts: []}
      - alertname: CapnTenantUnavailable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: team, cluster: down}
            exp_annotations:
              summary: Tenant team/down is unavailable.
      - {alertname: CapnTenantUnavailable, eval_time: 22m, exp_alerts: []}

  - name: a part that is not ready counts only while the tenant serves and is to stay
    interval: 1m
    input_series:
      - {series: 'capn_tenant_condition{namespace="team", cluster="stuck", condition="Available"}', values: 1x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="stuck", condition="APIServerReady"}', values: 0x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="stuck", condition="EtcdReady"}', values: 1x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="stuck", condition="Paused"}', values: 0x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="down", condition="Available"}', values: 0x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="down", condition="EtcdReady"}', values: 0x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="going", condition="Available"}', values: 1x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="going", condition="Ready"}', values: 0x20}
      - {series: 'capn_tenant_condition{namespace="team", cluster="going", condition="Deleting"}', values: 1x20}
    alert_rule_test:
      - {alertname: CapnTenantDegraded, eval_time: 14m, exp_alerts: []}
      - alertname: CapnTenantDegraded
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: stuck, condition: APIServerReady}
            exp_annotations:
              summary: Tenant team/stuck serves, but APIServerReady is false.

  - name: a CA that ends in a day, and one that ends in a year beside a short-lived leaf
    interval: 1m
    input_series:
      - {series: 'capn_tenant_certificate_expiry_timestamp_seconds{namespace="team", cluster="old", kind="authority"}', values: 86400x20}
      - {series: 'capn_tenant_certificate_expiry_timestamp_seconds{namespace="team", cluster="new", kind="authority"}', values: 31536000x20}
      - {series: 'capn_tenant_certificate_expiry_timestamp_seconds{namespace="team", cluster="new", kind="leaf"}', values: 3600x20}
    alert_rule_test:
      - {alertname: CapnTenantAuthorityExpiring, eval_time: 14m, exp_alerts: []}
      - alertname: CapnTenantAuthorityExpiring
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: old}
            exp_annotations:
              summary: A CA of tenant team/old ends within 30 days.

  - name: a deletion that lasts, one that ends, and a tenant that stays
    interval: 1m
    input_series:
      - {series: 'capn_tenant_condition{namespace="team", cluster="stuck", condition="Deleting"}', values: 1x40}
      - {series: 'capn_tenant_condition{namespace="team", cluster="gone", condition="Deleting"}', values: 1x10 stale}
      - {series: 'capn_tenant_condition{namespace="team", cluster="up", condition="Deleting"}', values: 0x40}
    alert_rule_test:
      - {alertname: CapnTenantDeletionStuck, eval_time: 29m, exp_alerts: []}
      - alertname: CapnTenantDeletionStuck
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: stuck}
            exp_annotations:
              summary: The deletion of tenant team/stuck does not end.

  - name: the leading manager goes, and its standby does not take over
    interval: 1m
    input_series:
      - {series: 'capn_leader{job="capn-controller-manager", pod="leader"}', values: 1x10 stale}
      - {series: 'capn_leader{job="capn-controller-manager", pod="standby"}', values: 0x20}
      - {series: 'capn_leader{job="capn-syncer"}', values: 1x20}
    alert_rule_test:
      - {alertname: CapnManagerDown, eval_time: 15m, exp_alerts: []}
      - alertname: CapnManagerDown
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No manager leads, so no tenant is made, renewed, deleted or checked.
      - {alertname: CapnSyncerDown, eval_time: 17m, exp_alerts: []}

  - name: the syncer stops leading, and then goes
    interval: 1m
    input_series:
      - {series: 'capn_leader{job="capn-controller-manager"}', values: 1x20}
      - {series: 'capn_leader{job="capn-syncer"}', values: 1x10 0x2 stale}
    alert_rule_test:
      - {alertname: CapnSyncerDown, eval_time: 15m, exp_alerts: []}
      - alertname: CapnSyncerDown
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No syncer works, so tenants' new pods wait and their tokens are not renewed.
      - {alertname: CapnManagerDown, eval_time: 17m, exp_alerts: []}

  - name: many errors count, but a few do not, and neither do conflicts
    interval: 1m
    input_series:
      - {series: 'capn_reconciles_total{job="capn-syncer", controller="pods", outcome="done"}', values: 0+80x30}
      - {series: 'capn_reconciles_total{job="capn-syncer", controller="pods", outcome="error"}', values: 0+20x30}
      - {series: 'capn_reconciles_total{job="capn-syncer", controller="nodes", outcome="done"}', values: 0+45x30}
      - {series: 'capn_reconciles_total{job="capn-syncer", controller="nodes", outcome="conflict"}', values: 0+50x30}
      - {series: 'capn_reconciles_total{job="capn-syncer", controller="nodes", outcome="error"}', values: 0+5x30}
    alert_rule_test:
      - {alertname: CapnReconcilesFailing, eval_time: 14m, exp_alerts: []}
      - alertname: CapnReconcilesFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: capn-syncer, controller: pods}
            exp_annotations:
              summary: Over 10% of the reconciles of pods in capn-syncer fail.

  - name: a queue that stays long, a burst, and a short queue
    interval: 1m
    input_series:
      - {series: 'capn_queue_depth{job="capn-syncer", controller="pods"}', values: 101x20}
      - {series: 'capn_queue_depth{job="capn-syncer", controller="services"}', values: 900x10 0x10}
      - {series: 'capn_queue_depth{job="capn-syncer", controller="nodes"}', values: 100x20}
    alert_rule_test:
      - {alertname: CapnQueueBacklog, eval_time: 14m, exp_alerts: []}
      - alertname: CapnQueueBacklog
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: capn-syncer, controller: pods}
            exp_annotations:
              summary: Over 100 objects wait for pods in capn-syncer.

  - name: silence, throttling and server errors add up, but a 404 or a tenant's silence does not count
    interval: 1m
    input_series:
      - {series: 'capn_api_requests_total{job="capn-controller-manager", target="host", code="200"}', values: 0+94x20}
      - {series: 'capn_api_requests_total{job="capn-controller-manager", target="host", code="0"}', values: 0+2x20}
      - {series: 'capn_api_requests_total{job="capn-controller-manager", target="host", code="429"}', values: 0+2x20}
      - {series: 'capn_api_requests_total{job="capn-controller-manager", target="host", code="503"}', values: 0+2x20}
      - {series: 'capn_api_requests_total{job="capn-syncer", target="host", code="200"}', values: 0+50x20}
      - {series: 'capn_api_requests_total{job="capn-syncer", target="host", code="404"}', values: 0+48x20}
      - {series: 'capn_api_requests_total{job="capn-syncer", target="host", code="500"}', values: 0+2x20}
      - {series: 'capn_api_requests_total{job="capn-syncer", target="tenant", code="0"}', values: 0+100x20}
    alert_rule_test:
      - {alertname: CapnHostRequestsFailing, eval_time: 9m, exp_alerts: []}
      - alertname: CapnHostRequestsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: capn-controller-manager}
            exp_annotations:
              summary: The host's API fails or throttles over 5% of the requests of capn-controller-manager.

  - name: one alert for each fault of a pool, and none for a pool of size 0 or a short wait
    interval: 1m
    input_series:
      - {series: 'capn_pool_start_failures{namespace="team", pool="broken", pod="leader"}', values: 2x20}
      - {series: 'capn_pool_start_failures{namespace="team", pool="broken", pod="standby"}', values: 2x20}
      - {series: 'capn_pool_start_failures{namespace="team", pool="full"}', values: 0x20}
      - {series: 'capn_pool_size{namespace="team", pool="broken"}', values: 2x20}
      - {series: 'capn_pool_ready_members{namespace="team", pool="broken"}', values: 0x20}
      - {series: 'capn_pool_size{namespace="team", pool="full"}', values: 2x20}
      - {series: 'capn_pool_ready_members{namespace="team", pool="full"}', values: 2x20}
      - {series: 'capn_pool_size{namespace="team", pool="on-demand"}', values: 0x20}
      - {series: 'capn_pool_ready_members{namespace="team", pool="on-demand"}', values: 0x20}
      - {series: 'capn_pool_waiting_claims{namespace="team", pool="broken"}', values: 3x20}
      - {series: 'capn_pool_waiting_claims{namespace="team", pool="on-demand"}', values: 1x5 0x15}
    alert_rule_test:
      - {alertname: CapnPoolFailing, eval_time: 4m, exp_alerts: []}
      - alertname: CapnPoolFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, pool: broken}
            exp_annotations:
              summary: The members of pool team/broken do not start.
      - {alertname: CapnPoolEmpty, eval_time: 14m, exp_alerts: []}
      - alertname: CapnPoolEmpty
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, pool: broken}
            exp_annotations:
              summary: Pool team/broken has no member to hand out.
      - {alertname: CapnPoolClaimsWaiting, eval_time: 9m, exp_alerts: []}
      - alertname: CapnPoolClaimsWaiting
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, pool: broken}
            exp_annotations:
              summary: Claims keep waiting for pool team/broken.
