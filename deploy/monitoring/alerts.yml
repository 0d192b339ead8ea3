# docs/monitoring.md says what to do about each.
groups:
  - name: waypost
    rules:
      - alert: WaypostNotScraped
        expr: absent(up{job="waypost"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Prometheus has no target in the job waypost, so no other alert can fire.

      - alert: WaypostDown
        expr: up{job="waypost"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The replica does not answer, or refuses the key.

      - alert: WaypostNotReady
        expr: waypost_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The replica is alive but not ready.

      # A failover is over sooner.
      - alert: WaypostDatabaseAway
        expr: waypost_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The replica cannot reach the database. Only cached links redirect.

      # The second line finds those that were lost before the first scrape.
      - alert: WaypostClicksUncounted
        expr: >-
          increase(waypost_clicks_uncounted_total[10m]) > 0
          or (waypost_clicks_uncounted_total > 0 and time() - process_start_time_seconds < 600)
        labels: {severity: critical}
        annotations:
          summary: Clicks were redirected but could not be written to the journal, and are lost.

      - alert: WaypostJournalFilling
        expr: waypost_journal_bytes / waypost_journal_limit_bytes > 0.75 and waypost_journal_lag_seconds > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The journal is over three quarters full. At its limit, clicks go uncounted.

      - alert: WaypostJournalLagging
        expr: waypost_journal_lag_seconds > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Clicks wait in the journal for over a minute.

      - alert: WaypostRedirectsFailing
        expr: >-
          sum without (outcome) (rate(waypost_redirects_total{outcome="unavailable"}[5m]))
          / sum without (outcome) (rate(waypost_redirects_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of visits get a 503.

      - alert: WaypostCacheTooSmall
        expr: >-
          sum without (result) (rate(waypost_cache_lookups_total{result="miss"}[15m]))
          / sum without (result) (rate(waypost_cache_lookups_total[15m])) > 0.2
          and waypost_cache_bytes >= waypost_cache_limit_bytes
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The cache is full, and over 20% of visits wait for the database.

      - alert: WaypostAPIFailing
        expr: sum without (api, outcome) (increase(waypost_api_requests_total{outcome="failed"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: API calls ended in an internal error. The log has the cause.

      # Every replica gives the same number. In a burst, 500,000 is normal.
      - alert: WaypostRollupsLagging
        expr: max by (job) (waypost_rollup_lag_clicks) > 2000000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Many clicks wait to be sealed into blocks. Statistics are exact, but slow.

      # A replica counts the blocks that it has tried to read.
      - alert: WaypostClicksDamaged
        expr: max by (job) (waypost_damaged_click_blocks) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Stored clicks are damaged, and calls that need them fail. Run waypost doctor.

      - alert: WaypostWebhooksLagging
        expr: max by (job) (waypost_webhook_lag_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Webhook deliveries are over five minutes past their time.

      - alert: WaypostWebhooksGivenUp
        expr: sum by (job) (increase(waypost_webhook_attempts_total{outcome="given_up"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Webhook deliveries have failed for good.

      - alert: WaypostConnectionsNearLimit
        expr: waypost_connections / ignoring (scheme) group_left waypost_connections_limit > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The replica is near its limit of connections.

      # One failure passes, as when two replicas order at once.
      - alert: WaypostCertificateOrdersFailing
        expr: increase(waypost_certificate_orders_total{outcome="failed"}[2h]) >= 2
        labels: {severity: warning}
        annotations:
          summary: Certificates could not be had. The log has the host and the cause.

      # With certificates that last under a month, lower this.
      - alert: WaypostCertificateExpiring
        expr: waypost_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A certificate has less than a week left, and has not been renewed.
