# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="waypost", instance="a"}', values: 1 1 1 stale}
    alert_rule_test:
      - {alertname: WaypostNotScraped, eval_time: 2m}
      - {alertname: WaypostNotScraped, eval_time: 6m}
      - alertname: WaypostNotScraped
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost}
            exp_annotations:
              summary: Prometheus has no target in the job waypost, so no other alert can fire.

  - interval: 1m
    input_series:
      - {series: 'up{job="waypost", instance="a"}', values: 1 0 1 1 0x5}
    alert_rule_test:
      - {alertname: WaypostDown, eval_time: 1m}
      - {alertname: WaypostDown, eval_time: 5m}
      - alertname: WaypostDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost, instance: a}
            exp_annotations:
              summary: The replica does not answer, or refuses the key.

  - interval: 1m
    input_series:
      - {series: 'waypost_ready{job="waypost", instance="a"}', values: 0 0 1 1 0x10}
    alert_rule_test:
      - {alertname: WaypostNotReady, eval_time: 1m}
      - {alertname: WaypostNotReady, eval_time: 6m}
      - alertname: WaypostNotReady
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost, instance: a}
            exp_annotations:
              summary: The replica is alive but not ready.

  - interval: 1m
    input_series:
      - {series: 'waypost_database_up{job="waypost", instance="a"}', values: 1 0 1 1 0x5}
    alert_rule_test:
      - {alertname: WaypostDatabaseAway, eval_time: 1m}
      - {alertname: WaypostDatabaseAway, eval_time: 5m}
      - alertname: WaypostDatabaseAway
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost, instance: a}
            exp_annotations:
              summary: The replica cannot reach the database. Only cached links redirect.

  - interval: 1m
    input_series:
      - {series: 'waypost_clicks_uncounted_total{job="waypost", instance="a"}', values: 0 0 0 7x20}
      - {series: 'process_start_time_seconds{job="waypost", instance="a"}', values: -3600x23}
    alert_rule_test:
      - {alertname: WaypostClicksUncounted, eval_time: 2m}
      - {alertname: WaypostClicksUncounted, eval_time: 20m}
      - alertname: WaypostClicksUncounted
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost, instance: a}
            exp_annotations:
              summary: Clicks were redirected but could not be written to the journal, and are lost.

  - interval: 1m
    input_series:
      - {series: 'waypost_clicks_uncounted_total{job="waypost", instance="a"}', values: 7x20}
      - {series: 'process_start_time_seconds{job="waypost", instance="a"}', values: 0x20}
    alert_rule_test:
      - {alertname: WaypostClicksUncounted, eval_time: 15m}
      - alertname: WaypostClicksUncounted
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost, instance: a}
            exp_annotations:
              summary: Clicks were redirected but could not be written to the journal, and are lost.

  - interval: 1m
    input_series:
      - {series: 'waypost_journal_bytes{job="waypost", instance="a"}', values: 80 80 80 50 50 50 80x3}
      - {series: 'waypost_journal_limit_bytes{job="waypost", instance="a"}', values: 100x9}
      - {series: 'waypost_journal_lag_seconds{job="waypost", instance="a"}', values: 0 0 0 60x6}
    alert_rule_test:
      - {alertname: WaypostJournalFilling, eval_time: 2m}
      - {alertname: WaypostJournalFilling, eval_time: 5m}
      - alertname: WaypostJournalFilling
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost, instance: a}
            exp_annotations:
              summary: The journal is over three quarters full. At its limit, clicks go uncounted.

  - interval: 1m
    input_series:
      - {series: 'waypost_journal_lag_seconds{job="waypost", instance="a"}', values: 30x9 90+60x9}
    alert_rule_test:
      - {alertname: WaypostJournalLagging, eval_time: 9m}
      - {alertname: WaypostJournalLagging, eval_time: 12m}
      - alertname: WaypostJournalLagging
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: waypost, instance: a}
            exp_annotations:
              summary: Clicks wait in the journal for over a minute.

  - interval: 1m
    input_series:
      - {series: 'waypost_redirects_total{job="waypost", instance="a", outcome="click"}', values: 0+1000x30}
      - {series: 'waypost_redirects_total{job="waypost", instance="a", outcome="prefetch"}', values: 0+500x30}
      - {series: 'waypost_redirects_total{job="waypost", instance="a", outcome="unavailable"}', values: 0+5x14 170+100x15}
    alert_rule_test:
      - {alertname: WaypostRedirectsFailing, eval_time: 14m}
      - alertname: WaypostRedirectsFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost, instance: a}
            exp_annotations:
              summary: Over 1% of visits get a 503.

  - interval: 1m
    input_series:
      - {series: 'waypost_cache_lookups_total{job="waypost", instance="a", result="hit"}', values: 0+60x90}
      - {series: 'waypost_cache_lookups_total{job="waypost", instance="a", result="miss"}', values: 0+40x90}
      - {series: 'waypost_cache_bytes{job="waypost", instance="a"}', values: 50x49 100x40}
      - {series: 'waypost_cache_limit_bytes{job="waypost", instance="a"}', values: 100x90}
    alert_rule_test:
      - {alertname: WaypostCacheTooSmall, eval_time: 49m}
      - alertname: WaypostCacheTooSmall
        eval_time: 85m
        exp_alerts:
          - exp_labels: {severity: warning, job: waypost, instance: a}
            exp_annotations:
              summary: The cache is full, and over 20% of visits wait for the database.

  - interval: 1m
    input_series:
      - {series: 'waypost_api_requests_total{job="waypost", instance="a", api="rest", outcome="refused"}', values: 0+50x30}
      - {series: 'waypost_api_requests_total{job="waypost", instance="a", api="rest", outcome="failed"}', values: 0x9 1x20}
    alert_rule_test:
      - {alertname: WaypostAPIFailing, eval_time: 9m}
      - {alertname: WaypostAPIFailing, eval_time: 25m}
      - alertname: WaypostAPIFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: waypost, instance: a}
            exp_annotations:
              summary: API calls ended in an internal error. The log has the cause.

  - interval: 1m
    input_series:
      - {series: 'waypost_rollup_lag_clicks{job="waypost", instance="a"}', values: 500000x19 3000000x20}
    alert_rule_test:
      - {alertname: WaypostRollupsLagging, eval_time: 19m}
      - {alertname: WaypostRollupsLagging, eval_time: 25m}
      - alertname: WaypostRollupsLagging
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: warning, job: waypost}
            exp_annotations:
              summary: Many clicks wait to be sealed into blocks. Statistics are exact, but slow.

  - interval: 1m
    input_series:
      - {series: 'waypost_damaged_click_blocks{job="waypost", instance="a"}', values: 0x4 1 0x3 1x10}
      - {series: 'waypost_damaged_click_blocks{job="waypost", instance="b"}', values: 0x20}
    alert_rule_test:
      - {alertname: WaypostClicksDamaged, eval_time: 5m}
      - alertname: WaypostClicksDamaged
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost}
            exp_annotations:
              summary: Stored clicks are damaged, and calls that need them fail. Run waypost doctor.

  - interval: 1m
    input_series:
      - {series: 'waypost_webhook_lag_seconds{job="waypost", instance="a"}', values: 20x14 400x15}
    alert_rule_test:
      - {alertname: WaypostWebhooksLagging, eval_time: 14m}
      - {alertname: WaypostWebhooksLagging, eval_time: 20m}
      - alertname: WaypostWebhooksLagging
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, job: waypost}
            exp_annotations:
              summary: Webhook deliveries are over five minutes past their time.

  - interval: 1m
    input_series:
      - {series: 'waypost_webhook_attempts_total{job="waypost", instance="a", outcome="retry"}', values: 0+9x20}
      - {series: 'waypost_webhook_attempts_total{job="waypost", instance="a", outcome="given_up"}', values: 0x9 1x10}
    alert_rule_test:
      - {alertname: WaypostWebhooksGivenUp, eval_time: 9m}
      - alertname: WaypostWebhooksGivenUp
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: waypost}
            exp_annotations:
              summary: Webhook deliveries have failed for good.

  - interval: 1m
    input_series:
      - {series: 'waypost_connections{job="waypost", instance="a", scheme="https"}', values: 50x14 95x15}
      - {series: 'waypost_connections{job="waypost", instance="a", scheme="http"}', values: 5x30}
      - {series: 'waypost_connections_limit{job="waypost", instance="a"}', values: 100x30}
    alert_rule_test:
      - {alertname: WaypostConnectionsNearLimit, eval_time: 14m}
      - alertname: WaypostConnectionsNearLimit
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, job: waypost, instance: a, scheme: https}
            exp_annotations:
              summary: The replica is near its limit of connections.

  - interval: 1m
    input_series:
      - {series: 'waypost_certificate_orders_total{job="waypost", instance="a", outcome="issued"}', values: 0+1x20}
      - {series: 'waypost_certificate_orders_total{job="waypost", instance="a", outcome="failed"}', values: 0x9 1 2x4 3x5}
    alert_rule_test:
      - {alertname: WaypostCertificateOrdersFailing, eval_time: 9m}
      - {alertname: WaypostCertificateOrdersFailing, eval_time: 10m}
      - alertname: WaypostCertificateOrdersFailing
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, job: waypost, instance: a, outcome: failed}
            exp_annotations:
              summary: Certificates could not be had. The log has the host and the cause.

  - interval: 1m
    input_series:
      - {series: 'waypost_certificate_expiry_timestamp_seconds{job="waypost", instance="a"}', values: 606000x40}
    alert_rule_test:
      - {alertname: WaypostCertificateExpiring, eval_time: 19m}
      - alertname: WaypostCertificateExpiring
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, job: waypost, instance: a}
            exp_annotations:
              summary: A certificate has less than a week left, and has not been renewed.
