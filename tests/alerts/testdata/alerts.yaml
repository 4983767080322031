# One value a minute. A case with no exp_alerts expects silence.
rule_files: [rules.yaml]
evaluation_interval: 15s
tests:
  - name: not ready for 15 minutes, seen by two replicas, then ready
    interval: 1m
    input_series:
      - {series: 'appservice_ready{namespace="shop", name="web", reason="CrashLoop", pod="a"}', values: 0x19 stale}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="CrashLoop", pod="b"}', values: 0x19 stale}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="RolledOut", pod="a"}', values: _x20 1x20}
    alert_rule_test:
      - {alertname: AppServiceNotReady, eval_time: 14m}
      - alertname: AppServiceNotReady
        eval_time: 15m
        exp_alerts: &notReady
          - exp_labels: {namespace: shop, name: web, severity: warning}
            exp_annotations:
              summary: AppService shop/web has not been ready for 15 minutes
              description: "Run: kubectl appservice status web --namespace shop"
              runbook: docs/troubleshooting.md#appservicenotready
      - {alertname: AppServiceNotReady, eval_time: 20m}
      - {alertname: AppServiceNotReady, eval_time: 40m}

  - name: a change of reason neither restarts the clock nor ends the alert
    interval: 1m
    input_series:
      - {series: 'appservice_ready{namespace="shop", name="web", reason="RollingOut"}', values: 0x7 stale}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="CrashLoop"}', values: _x8 0x8 stale}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="OOMKilled"}', values: _x17 0x5}
    alert_rule_test:
      - {alertname: AppServiceNotReady, eval_time: 14m}
      - {alertname: AppServiceNotReady, eval_time: 15m, exp_alerts: *notReady}
      - {alertname: AppServiceNotReady, eval_time: 18m, exp_alerts: *notReady}

  - name: not ready on purpose
    interval: 1m
    input_series:
      - {series: 'appservice_ready{namespace="shop", name="web", reason="Stopped"}', values: 0x19 stale}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="AwaitingPromotion"}', values: _x20 0x20}
    alert_rule_test:
      - {alertname: AppServiceNotReady, eval_time: 19m}
      - {alertname: AppServiceNotReady, eval_time: 40m}

  - name: an outage follows a failed release
    interval: 1m
    input_series:
      - {series: 'appservice_release_failed{namespace="shop", name="web"}', values: 1x40}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="RolledBack"}', values: 0x19 stale}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="Unschedulable"}', values: _x20 0x20}
      - {series: 'appservice_available{namespace="shop", name="web", reason="DeploymentAvailable"}', values: 1x19 stale}
      - {series: 'appservice_available{namespace="shop", name="web", reason="DeploymentUnavailable"}', values: _x20 0x20}
    alert_rule_test:
      - {alertname: AppServiceNotReady, eval_time: 19m}
      - {alertname: AppServiceDown, eval_time: 20m15s}
      # A minute is left for the scrape, and 15 seconds for the first evaluation.
      - alertname: AppServiceDown
        eval_time: 20m30s
        exp_alerts: &down
          - exp_labels: {namespace: shop, name: web, severity: critical}
            exp_annotations:
              summary: AppService shop/web should run, and has no ready pod
              description: "Run: kubectl appservice status web --namespace shop"
              runbook: docs/troubleshooting.md#appservicedown
      - {alertname: AppServiceNotReady, eval_time: 35m, exp_alerts: *notReady}
      - alertname: AppServiceReleaseFailed
        eval_time: 35m
        exp_alerts: &releaseFailed
          - exp_labels: {namespace: shop, name: web, severity: warning}
            exp_annotations:
              summary: AppService shop/web has a failed release
              description: "Run: kubectl appservice status web --namespace shop"
              runbook: docs/troubleshooting.md#appservicereleasefailed

  - name: another replica of the operator neither restarts the clock of an outage nor ends its alert
    interval: 15s
    input_series:
      - {series: 'appservice_available{namespace="shop", name="web", reason="DeploymentUnavailable", pod="a"}', values: 0 stale}
      - {series: 'appservice_available{namespace="shop", name="web", reason="DeploymentUnavailable", pod="b"}', values: _ 0x2 stale}
      - {series: 'appservice_available{namespace="shop", name="web", reason="DeploymentUnavailable", pod="c"}', values: _x4 0x1 stale}
      - {series: 'appservice_available{namespace="shop", name="web", reason="DeploymentAvailable", pod="c"}', values: _x6 1x2}
    alert_rule_test:
      - {alertname: AppServiceDown, eval_time: 30s, exp_alerts: *down}
      - {alertname: AppServiceDown, eval_time: 1m, exp_alerts: *down}
      - {alertname: AppServiceDown, eval_time: 1m30s}

  - name: no pod, on purpose or not yet
    interval: 1m
    input_series:
      - {series: 'appservice_available{namespace="shop", name="web", reason="NotStarted"}', values: 0x4 stale}
      - {series: 'appservice_available{namespace="shop", name="web", reason="Stopped"}', values: _x5 0x4 stale}
      - {series: 'appservice_available{namespace="shop", name="web", reason="Restoring"}', values: _x10 0x4 stale}
      - {series: 'appservice_available{namespace="shop", name="web", reason="ScaledToZero"}', values: _x15 0x4 stale}
      - {series: 'appservice_available{namespace="shop", name="web", reason="Terminating"}', values: _x20 0x4}
    alert_rule_test:
      - {alertname: AppServiceDown, eval_time: 4m}
      - {alertname: AppServiceDown, eval_time: 9m}
      - {alertname: AppServiceDown, eval_time: 14m}
      - {alertname: AppServiceDown, eval_time: 19m}
      - {alertname: AppServiceDown, eval_time: 24m}

  - name: a worker is down while the main process serves, before and after a release fails
    interval: 1m
    input_series:
      - {series: 'appservice_available{namespace="shop", name="web", reason="DeploymentAvailable"}', values: 1x30}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="OOMKilled"}', values: 0x9 stale}
      - {series: 'appservice_ready{namespace="shop", name="web", reason="HookFailed"}', values: _x10 0x20}
      - {series: 'appservice_process_ready{namespace="shop", name="web", process="main", reason="RolledOut"}', values: 1x30}
      - {series: 'appservice_process_ready{namespace="shop", name="web", process="idle", reason="Stopped"}', values: 0x30}
      - {series: 'appservice_process_ready{namespace="shop", name="web", process="worker", reason="OOMKilled"}', values: 0x19 stale}
    alert_rule_test:
      - {alertname: AppServiceDown, eval_time: 15m}
      - {alertname: AppServiceNotReady, eval_time: 15m, exp_alerts: *notReady}
      - {alertname: AppServiceNotReady, eval_time: 20m}

  - name: a release fails, and a later one succeeds
    interval: 1m
    input_series:
      - {series: 'appservice_release_failed{namespace="shop", name="web"}', values: 0x4 1x4 0x4}
    alert_rule_test:
      - {alertname: AppServiceReleaseFailed, eval_time: 4m}
      - {alertname: AppServiceReleaseFailed, eval_time: 6m, exp_alerts: *releaseFailed}
      - {alertname: AppServiceReleaseFailed, eval_time: 10m}

  - name: a backup is overdue after 10 minutes, and succeeds after 20
    interval: 1m
    input_series:
      - {series: 'appservice_backup_overdue_timestamp_seconds{namespace="shop", name="web"}', values: 600x19 86400x10}
    alert_rule_test:
      - {alertname: AppServiceBackupOverdue, eval_time: 14m}
      - alertname: AppServiceBackupOverdue
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: shop, name: web, severity: warning}
            exp_annotations:
              summary: AppService shop/web has missed a backup
              description: "Run: kubectl appservice status web --namespace shop"
              runbook: docs/troubleshooting.md#appservicebackupoverdue
      - {alertname: AppServiceBackupOverdue, eval_time: 20m}

  - name: a run of one scheduled process fails, and a later one succeeds
    interval: 1m
    input_series:
      - {series: 'appservice_run_failed{namespace="shop", name="web", process="digest", pod="a"}', values: 0x4 1x4 0x4}
      - {series: 'appservice_run_failed{namespace="shop", name="web", process="digest", pod="b"}', values: 0x4 1x4 0x4}
      - {series: 'appservice_run_failed{namespace="shop", name="web", process="sweep"}', values: 0x14}
    alert_rule_test:
      - {alertname: AppServiceRunFailed, eval_time: 4m}
      - alertname: AppServiceRunFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: shop, name: web, process: digest, severity: warning}
            exp_annotations:
              summary: AppService shop/web has a failed run of process digest
              description: "Run: kubectl appservice status web --namespace shop"
              runbook: docs/troubleshooting.md#appservicerunfailed
      - {alertname: AppServiceRunFailed, eval_time: 10m}
