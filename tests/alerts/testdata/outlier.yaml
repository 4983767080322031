# The query is judged against its max: 1 is a pod that fails. Each pod takes 100 orders a minute.
tests:
  - name: one pod fails far more than the others
    interval: 1m
    input_series:
      - {series: 'orders_total{namespace="shop", pod="a"}', values: 0+100x5}
      - {series: 'orders_failed_total{namespace="shop", pod="a"}', values: 0+2x5}
      - {series: 'orders_total{namespace="shop", pod="b"}', values: 0+100x5}
      - {series: 'orders_failed_total{namespace="shop", pod="b"}', values: 0+60x5}
      - {series: 'orders_total{namespace="shop", pod="c"}', values: 0+100x5}
      - {series: 'orders_failed_total{namespace="shop", pod="c"}', values: 0+5x5}
      # Not one of the app's pods.
      - {series: 'orders_total{namespace="shop", pod="ab"}', values: 0+100x5}
      - {series: 'orders_failed_total{namespace="shop", pod="ab"}', values: 0+100x5}
    promql_expr_test:
      - expr: $judged
        eval_time: 5m
        exp_samples:
          - {labels: '{pod="a"}', value: 0}
          - {labels: '{pod="b"}', value: 1}
          - {labels: '{pod="c"}', value: 0}
  - name: all pods fail alike, so none is an outlier
    interval: 1m
    input_series:
      - {series: 'orders_total{namespace="shop", pod="a"}', values: 0+100x5}
      - {series: 'orders_failed_total{namespace="shop", pod="a"}', values: 0+55x5}
      - {series: 'orders_total{namespace="shop", pod="b"}', values: 0+100x5}
      - {series: 'orders_failed_total{namespace="shop", pod="b"}', values: 0+60x5}
      - {series: 'orders_total{namespace="shop", pod="c"}', values: 0+100x5}
      - {series: 'orders_failed_total{namespace="shop", pod="c"}', values: 0+65x5}
    promql_expr_test:
      - expr: $judged
        eval_time: 5m
        exp_samples:
          - {labels: '{pod="a"}', value: 0}
          - {labels: '{pod="b"}', value: 0}
          - {labels: '{pod="c"}', value: 0}
