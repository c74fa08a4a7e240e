# Whether every pod of a Canary's Deployment has proven no worse than the pinned baseline. canary.yaml uses it.
apiVersion: flagger.app/v1beta1
kind: MetricTemplate
metadata:
  name: sentinel
spec:
  provider:
    type: prometheus
    address: http://prometheus-operated.monitoring:9090
  # Always one number. -1: a pod is worse, or pages. 1: every pod is no worse, by a scrape of the last 90 s.
  # 0: anything else, such as no pod, or one that only a failed scrape or kube-state-metrics tells of.
  # Flagger passes no revision, so pods go by name: TARGET-HASH-SUFFIX, which leaves out TARGET-primary's.
  query: |
    -group(
      sentinel_canary_state{state="worse", namespace="{{ namespace }}", pod=~"{{ target }}-[0-9bcdf]+-[^-]{5}"}
      or sentinel_alert_firing{severity="critical", namespace="{{ namespace }}", pod=~"{{ target }}-[0-9bcdf]+-[^-]{5}"} == 1
    )
    or min(
      0 * group by (pod) (sentinel_canary_state{state!="no_worse", namespace="{{ namespace }}", pod=~"{{ target }}-[0-9bcdf]+-[^-]{5}"})
      or min by (pod) (
        time() - timestamp(sentinel_canary_state{state="no_worse", namespace="{{ namespace }}", pod=~"{{ target }}-[0-9bcdf]+-[^-]{5}"}) < bool 90
      )
      or 0 * group by (pod) (
        up{namespace="{{ namespace }}", pod=~"{{ target }}-[0-9bcdf]+-[^-]{5}"}
        or kube_pod_status_ready{condition="true", namespace="{{ namespace }}", pod=~"{{ target }}-[0-9bcdf]+-[^-]{5}"} == 1
      )
    )
    or vector(0)
