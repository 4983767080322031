  # Goes on from alerts.yaml, for the rules of shop/web alone.
  - name: other apps fail
    interval: 1m
    input_series:
      - {series: 'appservice_ready{namespace="shop", name="other"}', values: 0x20}
      - {series: 'appservice_release_failed{namespace="shop", name="other"}', values: 1x20}
      - {series: 'appservice_backup_overdue_timestamp_seconds{namespace="shop", name="other"}', values: 1x20}
      - {series: 'appservice_ready{namespace="other", name="web"}', values: 0x20}
      - {series: 'appservice_release_failed{namespace="other", name="web"}', values: 1x20}
      - {series: 'appservice_backup_overdue_timestamp_seconds{namespace="other", name="web"}', values: 1x20}
      - {series: 'appservice_run_failed{namespace="shop", name="other", process="digest"}', values: 1x20}
      - {series: 'appservice_available{namespace="shop", name="other", reason="DeploymentUnavailable"}', values: 0x20}
      - {series: 'appservice_available{namespace="other", name="web", reason="DeploymentUnavailable"}', values: 0x20}
    alert_rule_test:
      - {alertname: AppServiceDown, eval_time: 20m}
      - {alertname: AppServiceRunFailed, eval_time: 20m}
      - {alertname: AppServiceNotReady, eval_time: 20m}
      - {alertname: AppServiceReleaseFailed, eval_time: 20m}
      - {alertname: AppServiceBackupOverdue, eval_time: 20m}
