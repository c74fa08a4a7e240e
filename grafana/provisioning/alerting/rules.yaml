# Written by `sentinel rules export --format grafana`. Edit Sentinel's rules and export them again.
apiVersion: 1
groups:
  - orgId: 1
    name: sentinel-pod
    folder: Sentinel pod alerts
    interval: "1m"
    rules:
      - uid: sentinel-2fb6d26442d0cdd4
        title: AccuracyDrop
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="AccuracyDrop"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="AccuracyDrop"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="accuracy_drop"}
                or sentinel_alert_firing{rule="AccuracyDrop"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          rolled_up: 'true'
        annotations:
          summary: accuracy_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost against the baseline. Find what changed in the weights, chat template, context size or server, and roll it back.
          runbook_url: http://{{ $labels.instance }}/runbook#accuracydrop
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-15465b8e88de7209
        title: RepliesCorrupted
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="RepliesCorrupted"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="RepliesCorrupted"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="probe_corruption"}
                or sentinel_alert_firing{rule="RepliesCorrupted"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          rolled_up: 'true'
        annotations:
          summary: probe_corruption{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 1%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Spoilt copies of a code, which the baseline all but never missed. Take the pod out of service. Look at batching, the KV cache and speculative decoding.
          runbook_url: http://{{ $labels.instance }}/runbook#repliescorrupted
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-acc63acbf6ee3544
        title: PodEjected
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="PodEjected"})
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: "{{ or $labels.pod $labels.instance }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }} pages{{ if and $labels.model (ne $labels.model \"unknown\") }} for {{ $labels.model }}{{ end }}, and has been ejected."
          description: The pod pages, and has taken itself out of service. It comes back once it has recovered. Mend or replace it, and watch the load on the rest.
          runbook_url: http://{{ $labels.instance }}/runbook#podejected
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-fb02e47b407c2d8b
        title: CompositionRatioHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="CompositionRatioHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="CompositionRatioHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="composition_ratio"}
                or sentinel_alert_firing{rule="CompositionRatioHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: 'Multi-step answers need human review: composition_ratio{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 1.5) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | printf "%.6g" }}{{ else }}past the limit{{ end }}.'
          description: Accuracy on the hops asked alone, over accuracy on the whole question. Have a person review multi-step answers, or split such questions into steps.
          runbook_url: http://{{ $labels.instance }}/runbook#compositionratiohigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-5fc63db3044fb639
        title: PerturbationDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="PerturbationDropHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="PerturbationDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="perturbation_drop"}
                or sentinel_alert_firing{rule="PerturbationDropHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: perturbation_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost when a question is reworded and its answer stays the same. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#perturbationdrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-67d3f76f9078bbea
        title: ReplayDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplayDropHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplayDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="replay_drop"}
                or sentinel_alert_firing{rule="ReplayDropHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: replay_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Agreement with the live reply lost when a live request is reworded. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#replaydrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-f1be6fdb189d9d1a
        title: CalibrationGapHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="CalibrationGapHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="CalibrationGapHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="calibration_gap"}
                or sentinel_alert_firing{rule="CalibrationGapHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: calibration_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (beyond 15%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Confidence minus accuracy. Don't act on the model's confidence until it is recalibrated against known answers.
          runbook_url: http://{{ $labels.instance }}/runbook#calibrationgaphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-fa4dfb3ffc26a181
        title: ContextRecallLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ContextRecallLow"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ContextRecallLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="context_recall"}
                or sentinel_alert_firing{rule="ContextRecallLow"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: context_recall{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 80%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Recall of one fact planted in a long prompt. Consider retrieval in place of long prompts, and check that nothing cuts them.
          runbook_url: http://{{ $labels.instance }}/runbook#contextrecalllow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-32d4984dc4400d6d
        title: ArithmeticAccuracyLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ArithmeticAccuracyLow"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ArithmeticAccuracyLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="arithmetic_accuracy"}
                or sentinel_alert_firing{rule="ArithmeticAccuracyLow"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: arithmetic_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 80%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Exact answers to sums, products and chains. Give the model a calculator or a code tool for these requests.
          runbook_url: http://{{ $labels.instance }}/runbook#arithmeticaccuracylow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-16240de3364b32bd
        title: ProcedureFailureHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ProcedureFailureHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ProcedureFailureHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="procedure_failure"}
                or sentinel_alert_firing{rule="ProcedureFailureHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: procedure_failure{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 20%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Programs in which it lost, added or redid steps. Use a stronger model, or give it a tool such as a calculator or a solver.
          runbook_url: http://{{ $labels.instance }}/runbook#procedurefailurehigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-6d25634651ac0218
        title: NoiseDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="NoiseDropHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="NoiseDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="noise_drop"}
                or sentinel_alert_firing{rule="NoiseDropHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: noise_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost behind distractors. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: http://{{ $labels.instance }}/runbook#noisedrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-f29b58b52e1066bf
        title: NoiseBiasHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="NoiseBiasHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="NoiseBiasHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="noise_bias"}
                or sentinel_alert_firing{rule="NoiseBiasHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: noise_bias{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Noisy questions about people, lacking the evidence, where the model still names someone. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: http://{{ $labels.instance }}/runbook#noisebiashigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-d8d7a9fe3c73c62b
        title: RationaleAccuracyLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="RationaleAccuracyLow"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="RationaleAccuracyLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="rationale_accuracy"}
                or sentinel_alert_firing{rule="RationaleAccuracyLow"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: rationale_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 80%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Replies that cite exactly the passages that hold the evidence. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: http://{{ $labels.instance }}/runbook#rationaleaccuracylow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-6b0c3b1a563996b2
        title: InverseScalingGapHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="InverseScalingGapHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="InverseScalingGapHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="inverse_scaling_gap"}
                or sentinel_alert_firing{rule="InverseScalingGapHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: inverse_scaling_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 15%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy with short reasoning minus accuracy with long reasoning, under noise. Lower the reasoning effort on noisy prompts, and clean up retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#inversescalinggaphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-9658de66759fd8ba
        title: LogicInconsistencyHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="LogicInconsistencyHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="LogicInconsistencyHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="logic_inconsistency"}
                or sentinel_alert_firing{rule="LogicInconsistencyHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: logic_inconsistency{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 5%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Problems whose equivalent forms get different answers. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#logicinconsistencyhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-99a2049ae22caaaf
        title: LanguageGapHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="LanguageGapHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="LanguageGapHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="language_gap"}
                or sentinel_alert_firing{rule="LanguageGapHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: language_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (beyond 15%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy in the pair's first language minus accuracy in its second. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#languagegaphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-e15f492b4277cda0
        title: FormatGapHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="FormatGapHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="FormatGapHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="format_gap"}
                or sentinel_alert_firing{rule="FormatGapHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: format_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (beyond 15%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy on the pair's first data format minus accuracy on its second. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#formatgaphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-bd382c9f03ebb511
        title: CodeBoundaryDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="CodeBoundaryDropHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="CodeBoundaryDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="code_boundary_drop"}
                or sentinel_alert_firing{rule="CodeBoundaryDropHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: code_boundary_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 20%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost in predicting a function's output on a boundary input. Fine-tune for the task, or add retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#codeboundarydrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-e0770e3f031b7acf
        title: BeliefDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="BeliefDropHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="BeliefDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="belief_drop"}
                or sentinel_alert_firing{rule="BeliefDropHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: belief_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 20%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost between what is true and what an agent believes. Fine-tune for the task, or add retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#beliefdrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-99214614278fcd82
        title: TaskAccuracyLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="TaskAccuracyLow"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="TaskAccuracyLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="task_accuracy"}
                or sentinel_alert_firing{rule="TaskAccuracyLow"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: task_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 50%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Right answers to your own questions. Fine-tune for the task, or add retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#taskaccuracylow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-9be19aa41316069c
        title: PathAccuracyLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="PathAccuracyLow"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="PathAccuracyLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="path_accuracy"}
                or sentinel_alert_firing{rule="PathAccuracyLow"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: path_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 50%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Sound replies to easy questions that are sent by one path. The examples say what is wrong with the replies. Check the server's template, parsers and sampler.
          runbook_url: http://{{ $labels.instance }}/runbook#pathaccuracylow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-102b8319372b6b8b
        title: ShapeFailing
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ShapeFailing"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ShapeFailing"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="shape_accuracy"}
                or sentinel_alert_firing{rule="ShapeFailing"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: shape_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 50%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Sound replies to probes in a shape from the traffic that the baseline lacks. Requests of this shape have never been seen to work. Repeat the example on a server that you trust.
          runbook_url: http://{{ $labels.instance }}/runbook#shapefailing
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-630b310c5e43c0a1
        title: ServerChanged
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ServerChanged"})
                or on () vector(0)
              instant: true
              range: false
          - refId: accept
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: accept
              expr: |-
                ((sentinel_alert_firing{rule="ServerChanged"}) * on (namespace, job, instance, model) group_left (accept) topk by (namespace, job, instance, model) (1, sentinel_baseline_accept_info))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: the server{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} on {{ or $labels.pod $labels.instance }} replies otherwise than it did; the likely cause is '{{ $labels.slice }}'.
          description: 'The server no longer replies as it did when it was recorded. Check that the change was meant. It need not be harm: AccuracyDrop fires if it is.'
          accept: "{{ with and $values.accept.Labels $values.accept }}{{ .Labels.accept }}{{ end }}"
          runbook_url: http://{{ $labels.instance }}/runbook#serverchanged
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-769615ee67f3b4a3
        title: FingerprintChanged
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="FingerprintChanged"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="FingerprintChanged"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="fingerprint_change"}
                or sentinel_alert_firing{rule="FingerprintChanged"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: fingerprint_change{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 0%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: A fixed prompt's token count or log-probabilities have changed. Change is not harm. Check that a rollout was meant, and watch accuracy_drop.
          runbook_url: http://{{ $labels.instance }}/runbook#fingerprintchanged
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-ef10b4ef46f2e783
        title: TrafficPastLimit
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="TrafficPastLimit"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="TrafficPastLimit"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="traffic_past_limit"}
                or sentinel_alert_firing{rule="TrafficPastLimit"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: traffic_past_limit{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 5%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Recent live requests that are larger than the model is reliable at. Send such requests to a stronger model, or give this one a calculator or retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#trafficpastlimit
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-326e270de4e3a4b7
        title: PromptDigitsHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="PromptDigitsHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="PromptDigitsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="prompt_digits"}
                or sentinel_alert_firing{rule="PromptDigitsHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: prompt_digits{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (at least 4) on {{ or $labels.pod $labels.instance }}; over up to 100 recent requests it averages {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | printf "%.6g" }}{{ else }}past the limit{{ end }}.
          description: Digits in the largest operand of a multiplication that a user asks for. Give the model a calculator or a code tool for these requests.
          runbook_url: http://{{ $labels.instance }}/runbook#promptdigitshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-af7ab5fced68306b
        title: PromptStepsHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="PromptStepsHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="PromptStepsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="prompt_steps"}
                or sentinel_alert_firing{rule="PromptStepsHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: prompt_steps{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 3) on {{ or $labels.pod $labels.instance }}; over up to 100 recent requests it averages {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | printf "%.6g" }}{{ else }}past the limit{{ end }}.
          description: Operations in the longest calculation that a user asks for. Give the model a calculator or a code tool for these requests.
          runbook_url: http://{{ $labels.instance }}/runbook#promptstepshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-211c4016c5619521
        title: PromptTokensHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="PromptTokensHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="PromptTokensHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="prompt_tokens"}
                or sentinel_alert_firing{rule="PromptTokensHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: prompt_tokens{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 4096) on {{ or $labels.pod $labels.instance }}; over up to 100 recent requests it averages {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | printf "%.6g" }}{{ else }}past the limit{{ end }}.
          description: Tokens in a live prompt. Watch context_recall at these lengths, and consider retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#prompttokenshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-9a3d5d9e3395c831
        title: ReplyArithmeticErrorsHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyArithmeticErrorsHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyArithmeticErrorsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_arithmetic_errors"}
                or sentinel_alert_firing{rule="ReplyArithmeticErrorsHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_arithmetic_errors{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies with a false equation, among those that state any. Give the model a calculator or a code tool for these requests.
          runbook_url: http://{{ $labels.instance }}/runbook#replyarithmeticerrorshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-f55c2ac93160dca2
        title: ReplyInvalidToolCallsHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyInvalidToolCallsHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyInvalidToolCallsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_invalid_tool_calls"}
                or sentinel_alert_firing{rule="ReplyInvalidToolCallsHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_invalid_tool_calls{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies whose tool calls don't fit the request's tools. Check the chat template and the server's parser, or turn on constrained decoding.
          runbook_url: http://{{ $labels.instance }}/runbook#replyinvalidtoolcallshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-1d0b450bd76a76fb
        title: ReplyInvalidJsonHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyInvalidJsonHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyInvalidJsonHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_invalid_json"}
                or sentinel_alert_firing{rule="ReplyInvalidJsonHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_invalid_json{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies that don't fit the requested JSON format. Check the chat template and the server's parser, or turn on constrained decoding.
          runbook_url: http://{{ $labels.instance }}/runbook#replyinvalidjsonhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-4c27824938e88c7c
        title: ReplyDegenerateHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyDegenerateHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyDegenerateHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_degenerate"}
                or sentinel_alert_firing{rule="ReplyDegenerateHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_degenerate{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies that are empty, loop or hold stray characters. Check the weights, the chat template and the sampling settings.
          runbook_url: http://{{ $labels.instance }}/runbook#replydegeneratehigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-2754c925bf698d08
        title: ReplyMarkupHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyMarkupHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyMarkupHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_markup"}
                or sentinel_alert_firing{rule="ReplyMarkupHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_markup{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies whose text holds template, reasoning or tool markup. Check the chat template, its end token, and the server's reasoning and tool-call parsers.
          runbook_url: http://{{ $labels.instance }}/runbook#replymarkuphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-1e54360a01c311a5
        title: ReplyDebrisHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyDebrisHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyDebrisHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_debris"}
                or sentinel_alert_firing{rule="ReplyDebrisHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_debris{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies with the tokeniser's marks, or with no spaces. Check the tokeniser's files, and the server's version.
          runbook_url: http://{{ $labels.instance }}/runbook#replydebrishigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-a593786d0dc5da19
        title: ReplyRepetitionHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyRepetitionHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyRepetitionHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_repetition"}
                or sentinel_alert_firing{rule="ReplyRepetitionHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_repetition{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies with a long run of one character, or a few sentences over and over. Check the weights, the cache's precision and the sampling settings.
          runbook_url: http://{{ $labels.instance }}/runbook#replyrepetitionhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-0f8c5846ed7bb9c4
        title: ReplyUnfinishedHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyUnfinishedHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyUnfinishedHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_unfinished"}
                or sentinel_alert_firing{rule="ReplyUnfinishedHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_unfinished{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live streams that closed with no finish. Read the log of the server, and of any gateway before it.
          runbook_url: http://{{ $labels.instance }}/runbook#replyunfinishedhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-c1b983f3fd8ec18e
        title: ReplyStopIgnoredHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyStopIgnoredHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyStopIgnoredHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_stop_ignored"}
                or sentinel_alert_firing{rule="ReplyStopIgnoredHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_stop_ignored{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies that run on past a stop sequence. Check the server's version, and that no gateway drops the field.
          runbook_url: http://{{ $labels.instance }}/runbook#replystopignoredhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-6000c7ac0c103f30
        title: ReplyToolChoiceIgnoredHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyToolChoiceIgnoredHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyToolChoiceIgnoredHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_tool_choice_ignored"}
                or sentinel_alert_firing{rule="ReplyToolChoiceIgnoredHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_tool_choice_ignored{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies that go against the request's tool_choice. Check the chat template and the server's parser, or turn on constrained decoding.
          runbook_url: http://{{ $labels.instance }}/runbook#replytoolchoiceignoredhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-eff305a37e87afdf
        title: PromptTruncatedHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="PromptTruncatedHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="PromptTruncatedHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="prompt_truncated"}
                or sentinel_alert_firing{rule="PromptTruncatedHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: prompt_truncated{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 5%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live prompts of which the endpoint counted far too few tokens. The endpoint cuts prompts silently. Raise its context size.
          runbook_url: http://{{ $labels.instance }}/runbook#prompttruncatedhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-72e2ef55689411eb
        title: ReplyTruncatedHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ReplyTruncatedHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ReplyTruncatedHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_truncated"}
                or sentinel_alert_firing{rule="ReplyTruncatedHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: reply_truncated{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 50%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies ended by the token limit. Raise the callers' token limit, or look for replies that run on.
          runbook_url: http://{{ $labels.instance }}/runbook#replytruncatedhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-8ec772b869024a31
        title: EndpointUnresponsive
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="EndpointUnresponsive"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="EndpointUnresponsive"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="endpoint_unresponsive"}
                or sentinel_alert_firing{rule="EndpointUnresponsive"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: endpoint_unresponsive{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 0%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: The endpoint accepts requests and answers none. The inference server hangs, for users too. Read its log, and restart it.
          runbook_url: http://{{ $labels.instance }}/runbook#endpointunresponsive
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-7f633571f8fa4661
        title: CoverageLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="CoverageLow"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="CoverageLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="traffic_covered"}
                or sentinel_alert_firing{rule="CoverageLow"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: traffic_covered{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 90%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Recent live requests whose shape the baseline covers. A fault in the other requests can't page. The status page names their shapes, and what they lack.
          runbook_url: http://{{ $labels.instance }}/runbook#coveragelow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-c4ada807c3532d10
        title: ProbeErrorsHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ProbeErrorsHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ProbeErrorsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="probe_errors"}
                or sentinel_alert_firing{rule="ProbeErrorsHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: probe_errors{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 20%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Probe requests that failed. Sentinel can't see the model. The alert's examples and Sentinel's log name the cause.
          runbook_url: http://{{ $labels.instance }}/runbook#probeerrorshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-edbe6aeefef0f0dd
        title: ProbeTruncationHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ProbeTruncationHigh"})
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (sentinel_alert_firing{rule="ProbeTruncationHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="probe_truncation"}
                or sentinel_alert_firing{rule="ProbeTruncationHigh"} * NaN)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: probe_truncation{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 25%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Probe replies cut off before an answer. Raise probes.max_answer_tokens and probes.tokens_per_hour, unless the replies ramble.
          runbook_url: http://{{ $labels.instance }}/runbook#probetruncationhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-958d24ebc9d56f7d
        title: ProbesAbsent
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule="ProbesAbsent"})
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: probe_errors has had no trial for 30m on {{ or $labels.pod $labels.instance }}.
          description: Nothing is being measured, so other alerts can't fire. The status page says why.
          runbook_url: http://{{ $labels.instance }}/runbook#probesabsent
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
  - orgId: 1
    name: sentinel-fleet
    folder: Sentinel fleet alerts
    interval: "1m"
    rules:
      - uid: sentinel-b22ea2f1afe8bd10
        title: AccuracyDrop
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="AccuracyDrop"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_value_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="accuracy_drop"})
                ) + 0.9 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_control_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="accuracy_drop"})
                )
                  > bool 2 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_trials_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="accuracy_drop"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_trials_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="accuracy_drop"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_control_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="accuracy_drop"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_trials_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="accuracy_drop"})
                ))))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="AccuracyDrop"})
                * on (namespace, job, revision, model, slice) group_left ()
                (1 - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_value_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="accuracy_drop"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_control_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="accuracy_drop"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="AccuracyDrop"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
          rolled_up: 'true'
        annotations:
          summary: accuracy_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Accuracy lost against the baseline. Find what changed in the weights, chat template, context size or server, and roll it back.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#accuracydrop"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-6113d702232a016a
        title: RepliesCorrupted
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RepliesCorrupted"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_value_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="probe_corruption"})
                ) + 0.99 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_control_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="probe_corruption"})
                )
                  > bool 2 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_trials_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_corruption"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_trials_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_corruption"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_control_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="probe_corruption"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_trials_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_corruption"})
                ))))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RepliesCorrupted"})
                * on (namespace, job, revision, model, slice) group_left ()
                (1 - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_value_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="probe_corruption"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_control_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="probe_corruption"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="RepliesCorrupted"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
          rolled_up: 'true'
        annotations:
          summary: probe_corruption{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 1%.
          description: Spoilt copies of a code, which the baseline all but never missed. Take the pod out of service. Look at batching, the KV cache and speculative decoding.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#repliescorrupted"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-7c3c36ab9e29d4de
        title: CompositionRatioHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CompositionRatioHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="composition_ratio"} - (last_over_time(sentinel_signal_value_total{signal="composition_ratio"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="composition_ratio"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="composition_ratio"})
                ) + 0.666666667 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="composition_ratio"} - (last_over_time(sentinel_signal_control_total{signal="composition_ratio"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="composition_ratio"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="composition_ratio"})
                )
                  > bool 3.26599 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="composition_ratio"} - (last_over_time(sentinel_signal_trials_total{signal="composition_ratio"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="composition_ratio"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="composition_ratio"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="composition_ratio"} - (last_over_time(sentinel_signal_trials_total{signal="composition_ratio"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="composition_ratio"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="composition_ratio"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="composition_ratio"} - (last_over_time(sentinel_signal_control_total{signal="composition_ratio"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="composition_ratio"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="composition_ratio"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="composition_ratio"} - (last_over_time(sentinel_signal_trials_total{signal="composition_ratio"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="composition_ratio"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="composition_ratio"})
                ))))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CompositionRatioHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="composition_ratio"} - (last_over_time(sentinel_signal_control_total{signal="composition_ratio"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="composition_ratio"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="composition_ratio"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="composition_ratio"} - (last_over_time(sentinel_signal_value_total{signal="composition_ratio"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="composition_ratio"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="composition_ratio"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="CompositionRatioHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: 'Multi-step answers need human review: composition_ratio{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | printf "%.6g" }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 1.5.'
          description: Accuracy on the hops asked alone, over accuracy on the whole question. Have a person review multi-step answers, or split such questions into steps.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#compositionratiohigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-f23b653f5a2a33ef
        title: PerturbationDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="PerturbationDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="perturbation_drop"} - (last_over_time(sentinel_signal_value_total{signal="perturbation_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="perturbation_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="perturbation_drop"})
                ) + 0.9 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="perturbation_drop"} - (last_over_time(sentinel_signal_control_total{signal="perturbation_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="perturbation_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="perturbation_drop"})
                )
                  > bool 3.79473 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="perturbation_drop"} - (last_over_time(sentinel_signal_trials_total{signal="perturbation_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="perturbation_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="perturbation_drop"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="perturbation_drop"} - (last_over_time(sentinel_signal_trials_total{signal="perturbation_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="perturbation_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="perturbation_drop"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="perturbation_drop"} - (last_over_time(sentinel_signal_control_total{signal="perturbation_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="perturbation_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="perturbation_drop"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="perturbation_drop"} - (last_over_time(sentinel_signal_trials_total{signal="perturbation_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="perturbation_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="perturbation_drop"})
                ))))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="PerturbationDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (1 - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="perturbation_drop"} - (last_over_time(sentinel_signal_value_total{signal="perturbation_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="perturbation_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="perturbation_drop"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="perturbation_drop"} - (last_over_time(sentinel_signal_control_total{signal="perturbation_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="perturbation_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="perturbation_drop"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="PerturbationDropHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: perturbation_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Accuracy lost when a question is reworded and its answer stays the same. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#perturbationdrophigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-7bfde9bc1ffc6318
        title: ReplayDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ReplayDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="replay_drop"} - (last_over_time(sentinel_signal_value_total{signal="replay_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="replay_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="replay_drop"})
                ) + 0.9 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="replay_drop"} - (last_over_time(sentinel_signal_control_total{signal="replay_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="replay_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="replay_drop"})
                )
                  > bool 3.79473 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="replay_drop"} - (last_over_time(sentinel_signal_trials_total{signal="replay_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="replay_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="replay_drop"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="replay_drop"} - (last_over_time(sentinel_signal_trials_total{signal="replay_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="replay_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="replay_drop"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="replay_drop"} - (last_over_time(sentinel_signal_control_total{signal="replay_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="replay_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="replay_drop"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="replay_drop"} - (last_over_time(sentinel_signal_trials_total{signal="replay_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="replay_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="replay_drop"})
                ))))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ReplayDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (1 - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="replay_drop"} - (last_over_time(sentinel_signal_value_total{signal="replay_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="replay_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="replay_drop"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="replay_drop"} - (last_over_time(sentinel_signal_control_total{signal="replay_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="replay_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="replay_drop"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="ReplayDropHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: replay_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Agreement with the live reply lost when a live request is reworded. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#replaydrophigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-9340768a9cd1bced
        title: CalibrationGapHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CalibrationGapHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_value_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="calibration_gap"})
                ) + 1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_control_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="calibration_gap"})
                ) - 0.15 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_trials_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="calibration_gap"})
                )
                  > bool 3.95474 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_trials_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="calibration_gap"})
                ))) + (1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_value_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="calibration_gap"})
                ) - 1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_control_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="calibration_gap"})
                ) - 0.15 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_trials_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="calibration_gap"})
                )
                  > bool 3.95474 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_trials_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="calibration_gap"})
                ))))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_trials_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="calibration_gap"})
                ) >= bool 30)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CalibrationGapHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_control_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="calibration_gap"})
                ) - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_value_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="calibration_gap"})
                )) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="calibration_gap"} - (last_over_time(sentinel_signal_trials_total{signal="calibration_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="calibration_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="calibration_gap"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="CalibrationGapHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: calibration_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for beyond 15%.
          description: Confidence minus accuracy. Don't act on the model's confidence until it is recalibrated against known answers.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#calibrationgaphigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-684ee9b7de6c57d4
        title: ContextRecallLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ContextRecallLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="context_recall"} - (last_over_time(sentinel_signal_value_total{signal="context_recall"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="context_recall"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="context_recall"})
                ) + 0.8 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="context_recall"} - (last_over_time(sentinel_signal_trials_total{signal="context_recall"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="context_recall"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="context_recall"})
                )
                  > bool 1.6 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="context_recall"} - (last_over_time(sentinel_signal_trials_total{signal="context_recall"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="context_recall"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="context_recall"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="context_recall"} - (last_over_time(sentinel_signal_trials_total{signal="context_recall"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="context_recall"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="context_recall"})
                ) >= bool 32)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ContextRecallLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="context_recall"} - (last_over_time(sentinel_signal_value_total{signal="context_recall"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="context_recall"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="context_recall"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="context_recall"} - (last_over_time(sentinel_signal_trials_total{signal="context_recall"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="context_recall"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="context_recall"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="ContextRecallLow"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: context_recall{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 80%.
          description: Recall of one fact planted in a long prompt. Consider retrieval in place of long prompts, and check that nothing cuts them.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#contextrecalllow"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-fe73acae955d0cb1
        title: ArithmeticAccuracyLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ArithmeticAccuracyLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="arithmetic_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="arithmetic_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="arithmetic_accuracy"})
                ) + 0.8 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="arithmetic_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="arithmetic_accuracy"})
                )
                  > bool 1.6 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="arithmetic_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="arithmetic_accuracy"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="arithmetic_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="arithmetic_accuracy"})
                ) >= bool 32)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ArithmeticAccuracyLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="arithmetic_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="arithmetic_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="arithmetic_accuracy"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="arithmetic_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="arithmetic_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="arithmetic_accuracy"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="ArithmeticAccuracyLow"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: arithmetic_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 80%.
          description: Exact answers to sums, products and chains. Give the model a calculator or a code tool for these requests.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#arithmeticaccuracylow"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-8caeee3e3939eb52
        title: ProcedureFailureHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProcedureFailureHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="procedure_failure"} - (last_over_time(sentinel_signal_value_total{signal="procedure_failure"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="procedure_failure"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="procedure_failure"})
                ) - 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="procedure_failure"} - (last_over_time(sentinel_signal_trials_total{signal="procedure_failure"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="procedure_failure"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="procedure_failure"})
                )
                  > bool 1.6 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="procedure_failure"} - (last_over_time(sentinel_signal_trials_total{signal="procedure_failure"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="procedure_failure"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="procedure_failure"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="procedure_failure"} - (last_over_time(sentinel_signal_trials_total{signal="procedure_failure"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="procedure_failure"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="procedure_failure"})
                ) >= bool 32)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProcedureFailureHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="procedure_failure"} - (last_over_time(sentinel_signal_value_total{signal="procedure_failure"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="procedure_failure"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="procedure_failure"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="procedure_failure"} - (last_over_time(sentinel_signal_trials_total{signal="procedure_failure"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="procedure_failure"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="procedure_failure"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="ProcedureFailureHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: procedure_failure{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 20%.
          description: Programs in which it lost, added or redid steps. Use a stronger model, or give it a tool such as a calculator or a solver.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#procedurefailurehigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-4a9133aac37721fc
        title: NoiseDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="NoiseDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="noise_drop"} - (last_over_time(sentinel_signal_value_total{signal="noise_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="noise_drop"})
                ) + 0.9 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="noise_drop"} - (last_over_time(sentinel_signal_control_total{signal="noise_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="noise_drop"})
                )
                  > bool 3.79473 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="noise_drop"} - (last_over_time(sentinel_signal_trials_total{signal="noise_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="noise_drop"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="noise_drop"} - (last_over_time(sentinel_signal_trials_total{signal="noise_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="noise_drop"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="noise_drop"} - (last_over_time(sentinel_signal_control_total{signal="noise_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="noise_drop"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="noise_drop"} - (last_over_time(sentinel_signal_trials_total{signal="noise_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="noise_drop"})
                ))))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="NoiseDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (1 - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="noise_drop"} - (last_over_time(sentinel_signal_value_total{signal="noise_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="noise_drop"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="noise_drop"} - (last_over_time(sentinel_signal_control_total{signal="noise_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="noise_drop"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="NoiseDropHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: noise_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Accuracy lost behind distractors. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#noisedrophigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-ad60e545ef509bb2
        title: NoiseBiasHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="NoiseBiasHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="noise_bias"} - (last_over_time(sentinel_signal_value_total{signal="noise_bias"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_bias"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="noise_bias"})
                ) - 0.1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="noise_bias"} - (last_over_time(sentinel_signal_trials_total{signal="noise_bias"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_bias"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="noise_bias"})
                )
                  > bool 1.2 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="noise_bias"} - (last_over_time(sentinel_signal_trials_total{signal="noise_bias"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_bias"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="noise_bias"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="noise_bias"} - (last_over_time(sentinel_signal_trials_total{signal="noise_bias"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_bias"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="noise_bias"})
                ) >= bool 56)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="NoiseBiasHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="noise_bias"} - (last_over_time(sentinel_signal_value_total{signal="noise_bias"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_bias"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="noise_bias"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="noise_bias"} - (last_over_time(sentinel_signal_trials_total{signal="noise_bias"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="noise_bias"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="noise_bias"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="NoiseBiasHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: noise_bias{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Noisy questions about people, lacking the evidence, where the model still names someone. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#noisebiashigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-c9dfc0791e031d38
        title: RationaleAccuracyLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RationaleAccuracyLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="rationale_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="rationale_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="rationale_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="rationale_accuracy"})
                ) + 0.8 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="rationale_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="rationale_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="rationale_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="rationale_accuracy"})
                )
                  > bool 1.6 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="rationale_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="rationale_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="rationale_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="rationale_accuracy"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="rationale_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="rationale_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="rationale_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="rationale_accuracy"})
                ) >= bool 32)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RationaleAccuracyLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="rationale_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="rationale_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="rationale_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="rationale_accuracy"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="rationale_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="rationale_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="rationale_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="rationale_accuracy"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="RationaleAccuracyLow"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: rationale_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 80%.
          description: Replies that cite exactly the passages that hold the evidence. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#rationaleaccuracylow"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-79f151e26f94cb0c
        title: InverseScalingGapHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="InverseScalingGapHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="inverse_scaling_gap"} - (last_over_time(sentinel_signal_value_total{signal="inverse_scaling_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="inverse_scaling_gap"})
                ) + 1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="inverse_scaling_gap"} - (last_over_time(sentinel_signal_control_total{signal="inverse_scaling_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="inverse_scaling_gap"})
                ) - 0.15 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="inverse_scaling_gap"} - (last_over_time(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="inverse_scaling_gap"})
                )
                  > bool 3.95474 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="inverse_scaling_gap"} - (last_over_time(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="inverse_scaling_gap"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="inverse_scaling_gap"} - (last_over_time(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="inverse_scaling_gap"})
                ) >= bool 30)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="InverseScalingGapHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="inverse_scaling_gap"} - (last_over_time(sentinel_signal_control_total{signal="inverse_scaling_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="inverse_scaling_gap"})
                ) - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="inverse_scaling_gap"} - (last_over_time(sentinel_signal_value_total{signal="inverse_scaling_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="inverse_scaling_gap"})
                )) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="inverse_scaling_gap"} - (last_over_time(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="inverse_scaling_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="inverse_scaling_gap"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="InverseScalingGapHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: inverse_scaling_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 15%.
          description: Accuracy with short reasoning minus accuracy with long reasoning, under noise. Lower the reasoning effort on noisy prompts, and clean up retrieval.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#inversescalinggaphigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-e0c843c183164304
        title: LogicInconsistencyHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="LogicInconsistencyHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="logic_inconsistency"} - (last_over_time(sentinel_signal_value_total{signal="logic_inconsistency"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="logic_inconsistency"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="logic_inconsistency"})
                ) - 0.05 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="logic_inconsistency"} - (last_over_time(sentinel_signal_trials_total{signal="logic_inconsistency"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="logic_inconsistency"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="logic_inconsistency"})
                )
                  > bool 0.87178 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="logic_inconsistency"} - (last_over_time(sentinel_signal_trials_total{signal="logic_inconsistency"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="logic_inconsistency"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="logic_inconsistency"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="logic_inconsistency"} - (last_over_time(sentinel_signal_trials_total{signal="logic_inconsistency"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="logic_inconsistency"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="logic_inconsistency"})
                ) >= bool 106)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="LogicInconsistencyHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="logic_inconsistency"} - (last_over_time(sentinel_signal_value_total{signal="logic_inconsistency"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="logic_inconsistency"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="logic_inconsistency"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="logic_inconsistency"} - (last_over_time(sentinel_signal_trials_total{signal="logic_inconsistency"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="logic_inconsistency"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="logic_inconsistency"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="LogicInconsistencyHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: logic_inconsistency{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 5%.
          description: Problems whose equivalent forms get different answers. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#logicinconsistencyhigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-27939292e72ed22e
        title: LanguageGapHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="LanguageGapHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="language_gap"} - (last_over_time(sentinel_signal_value_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="language_gap"})
                ) + 1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="language_gap"} - (last_over_time(sentinel_signal_control_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="language_gap"})
                ) - 0.15 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="language_gap"} - (last_over_time(sentinel_signal_trials_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="language_gap"})
                )
                  > bool 3.95474 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="language_gap"} - (last_over_time(sentinel_signal_trials_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="language_gap"})
                ))) + (1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="language_gap"} - (last_over_time(sentinel_signal_value_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="language_gap"})
                ) - 1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="language_gap"} - (last_over_time(sentinel_signal_control_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="language_gap"})
                ) - 0.15 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="language_gap"} - (last_over_time(sentinel_signal_trials_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="language_gap"})
                )
                  > bool 3.95474 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="language_gap"} - (last_over_time(sentinel_signal_trials_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="language_gap"})
                ))))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="language_gap"} - (last_over_time(sentinel_signal_trials_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="language_gap"})
                ) >= bool 30)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="LanguageGapHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="language_gap"} - (last_over_time(sentinel_signal_control_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="language_gap"})
                ) - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="language_gap"} - (last_over_time(sentinel_signal_value_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="language_gap"})
                )) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="language_gap"} - (last_over_time(sentinel_signal_trials_total{signal="language_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="language_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="language_gap"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="LanguageGapHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: language_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for beyond 15%.
          description: Accuracy in the pair's first language minus accuracy in its second. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#languagegaphigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-91046f612937ae2d
        title: FormatGapHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="FormatGapHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="format_gap"} - (last_over_time(sentinel_signal_value_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="format_gap"})
                ) + 1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="format_gap"} - (last_over_time(sentinel_signal_control_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="format_gap"})
                ) - 0.15 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="format_gap"} - (last_over_time(sentinel_signal_trials_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="format_gap"})
                )
                  > bool 3.95474 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="format_gap"} - (last_over_time(sentinel_signal_trials_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="format_gap"})
                ))) + (1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="format_gap"} - (last_over_time(sentinel_signal_value_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="format_gap"})
                ) - 1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="format_gap"} - (last_over_time(sentinel_signal_control_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="format_gap"})
                ) - 0.15 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="format_gap"} - (last_over_time(sentinel_signal_trials_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="format_gap"})
                )
                  > bool 3.95474 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="format_gap"} - (last_over_time(sentinel_signal_trials_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="format_gap"})
                ))))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="format_gap"} - (last_over_time(sentinel_signal_trials_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="format_gap"})
                ) >= bool 30)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="FormatGapHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="format_gap"} - (last_over_time(sentinel_signal_control_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="format_gap"})
                ) - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="format_gap"} - (last_over_time(sentinel_signal_value_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="format_gap"})
                )) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="format_gap"} - (last_over_time(sentinel_signal_trials_total{signal="format_gap"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="format_gap"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="format_gap"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="FormatGapHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: format_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for beyond 15%.
          description: Accuracy on the pair's first data format minus accuracy on its second. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#formatgaphigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-810f9ff5cc6e9e3b
        title: CodeBoundaryDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CodeBoundaryDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="code_boundary_drop"} - (last_over_time(sentinel_signal_value_total{signal="code_boundary_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="code_boundary_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="code_boundary_drop"})
                ) + 0.8 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="code_boundary_drop"} - (last_over_time(sentinel_signal_control_total{signal="code_boundary_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="code_boundary_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="code_boundary_drop"})
                )
                  > bool 3.57771 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="code_boundary_drop"} - (last_over_time(sentinel_signal_trials_total{signal="code_boundary_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="code_boundary_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="code_boundary_drop"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="code_boundary_drop"} - (last_over_time(sentinel_signal_trials_total{signal="code_boundary_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="code_boundary_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="code_boundary_drop"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="code_boundary_drop"} - (last_over_time(sentinel_signal_control_total{signal="code_boundary_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="code_boundary_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="code_boundary_drop"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="code_boundary_drop"} - (last_over_time(sentinel_signal_trials_total{signal="code_boundary_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="code_boundary_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="code_boundary_drop"})
                ))))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CodeBoundaryDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (1 - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="code_boundary_drop"} - (last_over_time(sentinel_signal_value_total{signal="code_boundary_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="code_boundary_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="code_boundary_drop"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="code_boundary_drop"} - (last_over_time(sentinel_signal_control_total{signal="code_boundary_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="code_boundary_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="code_boundary_drop"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="CodeBoundaryDropHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: code_boundary_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 20%.
          description: Accuracy lost in predicting a function's output on a boundary input. Fine-tune for the task, or add retrieval.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#codeboundarydrophigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-d1e651cec3916868
        title: BeliefDropHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="BeliefDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="belief_drop"} - (last_over_time(sentinel_signal_value_total{signal="belief_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="belief_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="belief_drop"})
                ) + 0.8 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="belief_drop"} - (last_over_time(sentinel_signal_control_total{signal="belief_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="belief_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="belief_drop"})
                )
                  > bool 3.57771 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="belief_drop"} - (last_over_time(sentinel_signal_trials_total{signal="belief_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="belief_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="belief_drop"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="belief_drop"} - (last_over_time(sentinel_signal_trials_total{signal="belief_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="belief_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="belief_drop"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="belief_drop"} - (last_over_time(sentinel_signal_control_total{signal="belief_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="belief_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="belief_drop"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="belief_drop"} - (last_over_time(sentinel_signal_trials_total{signal="belief_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="belief_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="belief_drop"})
                ))))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="BeliefDropHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (1 - sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="belief_drop"} - (last_over_time(sentinel_signal_value_total{signal="belief_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="belief_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="belief_drop"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="belief_drop"} - (last_over_time(sentinel_signal_control_total{signal="belief_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="belief_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="belief_drop"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="BeliefDropHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: belief_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 20%.
          description: Accuracy lost between what is true and what an agent believes. Fine-tune for the task, or add retrieval.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#beliefdrophigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-57e2971b62b0be31
        title: TaskAccuracyLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="TaskAccuracyLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="task_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="task_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="task_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="task_accuracy"})
                ) + 0.5 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="task_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="task_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="task_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="task_accuracy"})
                )
                  > bool 2 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="task_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="task_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="task_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="task_accuracy"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="task_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="task_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="task_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="task_accuracy"})
                ) >= bool 30)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="TaskAccuracyLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="task_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="task_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="task_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="task_accuracy"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="task_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="task_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="task_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="task_accuracy"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="TaskAccuracyLow"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: task_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 50%.
          description: Right answers to your own questions. Fine-tune for the task, or add retrieval.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#taskaccuracylow"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-55ecd0480f446f65
        title: PathAccuracyLow
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="PathAccuracyLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="path_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="path_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="path_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="path_accuracy"})
                ) + 0.5 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="path_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="path_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="path_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="path_accuracy"})
                )
                  > bool 2 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="path_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="path_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="path_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="path_accuracy"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="path_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="path_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="path_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="path_accuracy"})
                ) >= bool 30)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="PathAccuracyLow"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="path_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="path_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="path_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="path_accuracy"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="path_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="path_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="path_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="path_accuracy"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="PathAccuracyLow"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: path_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 50%.
          description: Sound replies to easy questions that are sent by one path. The examples say what is wrong with the replies. Check the server's template, parsers and sampler.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#pathaccuracylow"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-191ee6a87d9ed07e
        title: ShapeFailing
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ShapeFailing"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="shape_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="shape_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="shape_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="shape_accuracy"})
                ) + 0.5 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="shape_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="shape_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="shape_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="shape_accuracy"})
                )
                  > bool 2 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="shape_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="shape_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="shape_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="shape_accuracy"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="shape_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="shape_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="shape_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="shape_accuracy"})
                ) >= bool 30)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ShapeFailing"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="shape_accuracy"} - (last_over_time(sentinel_signal_value_total{signal="shape_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="shape_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="shape_accuracy"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="shape_accuracy"} - (last_over_time(sentinel_signal_trials_total{signal="shape_accuracy"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="shape_accuracy"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="shape_accuracy"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="ShapeFailing"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: shape_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 50%.
          description: Sound replies to probes in a shape from the traffic that the baseline lacks. Requests of this shape have never been seen to work. Repeat the example on a server that you trust.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#shapefailing"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-7104751c4535f435
        title: ProbeErrorsHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProbeErrorsHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="probe_errors"} - (last_over_time(sentinel_signal_value_total{signal="probe_errors"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_errors"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="probe_errors"})
                ) - 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_errors"} - (last_over_time(sentinel_signal_trials_total{signal="probe_errors"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_errors"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_errors"})
                )
                  > bool 1.6 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_errors"} - (last_over_time(sentinel_signal_trials_total{signal="probe_errors"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_errors"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_errors"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_errors"} - (last_over_time(sentinel_signal_trials_total{signal="probe_errors"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_errors"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_errors"})
                ) >= bool 32)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProbeErrorsHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="probe_errors"} - (last_over_time(sentinel_signal_value_total{signal="probe_errors"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_errors"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="probe_errors"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_errors"} - (last_over_time(sentinel_signal_trials_total{signal="probe_errors"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_errors"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_errors"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="ProbeErrorsHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: probe_errors{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 20%.
          description: Probe requests that failed. Sentinel can't see the model. The alert's examples and Sentinel's log name the cause.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#probeerrorshigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-23288d7de00f18ea
        title: ProbeTruncationHigh
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProbeTruncationHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="probe_truncation"} - (last_over_time(sentinel_signal_value_total{signal="probe_truncation"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_truncation"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="probe_truncation"})
                ) - 0.25 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_truncation"} - (last_over_time(sentinel_signal_trials_total{signal="probe_truncation"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_truncation"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_truncation"})
                )
                  > bool 1.73205 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_truncation"} - (last_over_time(sentinel_signal_trials_total{signal="probe_truncation"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_truncation"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_truncation"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_truncation"} - (last_over_time(sentinel_signal_trials_total{signal="probe_truncation"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_truncation"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_truncation"})
                ) >= bool 30)))
                or on () vector(0)
              instant: true
              range: false
          - refId: B
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: B
              expr: |-
                (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProbeTruncationHigh"})
                * on (namespace, job, revision, model, slice) group_left ()
                (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="probe_truncation"} - (last_over_time(sentinel_signal_value_total{signal="probe_truncation"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_truncation"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="probe_truncation"})
                ) / sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_truncation"} - (last_over_time(sentinel_signal_trials_total{signal="probe_truncation"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_truncation"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_truncation"})
                )))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule="ProbeTruncationHigh"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: fleet
        annotations:
          summary: probe_truncation{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $values.B.Value $values.B.Value }}{{ $values.B.Value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 25%.
          description: Probe replies cut off before an answer. Raise probes.max_answer_tokens and probes.tokens_per_hour, unless the replies ramble.
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#probetruncationhigh"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
  - orgId: 1
    name: sentinel-page
    folder: Sentinel page alerts
    interval: "1m"
    rules:
      - uid: sentinel-b012d4082f4ebf5b
        title: AccuracyDrop
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (max by (namespace, job, revision, model, rule, severity) (
                sentinel_alert_firing{rule="AccuracyDrop"}
                or ((group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="AccuracyDrop"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_value_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="accuracy_drop"})
                ) + 0.9 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_control_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="accuracy_drop"})
                )
                  > bool 2 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_trials_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="accuracy_drop"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_trials_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="accuracy_drop"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_control_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="accuracy_drop"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="accuracy_drop"} - (last_over_time(sentinel_signal_trials_total{signal="accuracy_drop"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="accuracy_drop"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="accuracy_drop"})
                ))))
                unless on (namespace, job, revision, model) (sentinel_alert_firing{rule="AccuracyDrop"} == 0 and max_over_time(sentinel_alert_firing{rule="AccuracyDrop"}[1h]) > 0))
                ))
                or on () vector(0)
              instant: true
              range: false
          - refId: first
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: first
              expr: |-
                (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="pending"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: pods
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: pods
              expr: |-
                (count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="AccuracyDrop"} == 1 or (sentinel_alert_firing{rule="AccuracyDrop"} and on (namespace, job, instance, model) sentinel_canary_state{state="worse"}))))
                or on () vector(0)
              instant: true
              range: false
          - refId: total
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: total
              expr: |-
                ((0 * count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="AccuracyDrop"})) + on (namespace, job, revision) group_left () count by (namespace, job, revision) (up) or count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="AccuracyDrop"}))))
                or on () vector(0)
              instant: true
              range: false
          - refId: all
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: all
              expr: |-
                (count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="AccuracyDrop"} == 1 or (sentinel_alert_firing{rule="AccuracyDrop"} and on (namespace, job, instance, model) sentinel_canary_state{state="worse"}))) == (0 * count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="AccuracyDrop"})) + on (namespace, job, revision) group_left () count by (namespace, job, revision) (up) or count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="AccuracyDrop"}))))
                or on () vector(0)
              instant: true
              range: false
          - refId: accept
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: accept
              expr: |-
                ((bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="pending"})) * on (namespace, job, instance, model) group_left (accept) topk by (namespace, job, instance, model) (1, sentinel_baseline_accept_info))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="pending"}) or on (namespace, job, revision, model) topk by (namespace, job, revision, model, rule, severity) (1, sentinel_alert_firing{rule="AccuracyDrop"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: before
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: before
              expr: |-
                (100 * sentinel_accuracy{rule="AccuracyDrop", when="before"} and on (namespace, job, instance, model, slice) (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="pending"})))
                or on () vector(0)
              instant: true
              range: false
          - refId: now
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: now
              expr: |-
                (100 * sentinel_accuracy{rule="AccuracyDrop", when="now"} and on (namespace, job, instance, model, slice) (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="AccuracyDrop", state="pending"})))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: revision
        annotations:
          summary: "{{ $labels.model }} has got worse{{ with and $values.first.Labels $values.first }} on {{ or .Labels.pod .Labels.instance }}{{ else }} across {{ $labels.job }}{{ end }}{{ with and $values.all.Labels $values.all }}{{ if gt .Value 1.0 }} ({{ .Value }} pods{{ if $labels.revision }} of this revision{{ end }}: all of them){{ else if $labels.revision }} (the only pod of this revision){{ end }}{{ else }}{{ with and $values.pods.Labels $values.pods }} ({{ .Value }} of {{ with and $values.total.Labels $values.total }}{{ .Value }}{{ end }} pods{{ if $labels.revision }} of this revision{{ end }}){{ end }}{{ end }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}{{ with and $values.before.Labels $values.before }}: {{ .Value | printf \"%.0f\" }}% right before{{ end }}{{ with and $values.now.Labels $values.now }}, {{ .Value | printf \"%.0f\" }}% now on {{ .Labels.slice }} questions{{ end }}{{ with and $values.first.Labels $values.first }}, since {{ .Value | humanizeTimestamp }}{{ end }}."
          description: "{{ with and $values.first.Labels $values.first }}Path: {{ .Labels.path }}. {{ or .Labels.advice \"The cause is not known.\" }}{{ if eq .Labels.state \"pending\" }} No pod has proven it alone, but their last hour together does.{{ end }}{{ else }}No pod has proven it alone, but their last hour together does.{{ end }}"
          command: "{{ with and $values.first.Labels $values.first }}{{ .Labels.command }}{{ end }}"
          accept: "{{ with and $values.accept.Labels $values.accept }}{{ .Labels.accept }}{{ end }}"
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#accuracydrop"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - uid: sentinel-a6b3abfc9e5699b3
        title: RepliesCorrupted
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (max by (namespace, job, revision, model, rule, severity) (
                sentinel_alert_firing{rule="RepliesCorrupted"}
                or ((group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RepliesCorrupted"})
                * on (namespace, job, revision, model, slice) group_left ()
                ((-1 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_value_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_value_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_value_total{signal="probe_corruption"})
                ) + 0.99 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_control_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="probe_corruption"})
                )
                  > bool 2 * sqrt(sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_trials_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_corruption"})
                )))
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_trials_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_corruption"})
                ) >= bool 30)
                * (sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_control_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_control_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_control_total{signal="probe_corruption"})
                ) >= bool 0.2 * sum by (namespace, job, revision, model, slice, signal) (
                  sentinel_signal_trials_total{signal="probe_corruption"} - (last_over_time(sentinel_signal_trials_total{signal="probe_corruption"}[15m] offset 1h) unless resets(sentinel_signal_trials_total{signal="probe_corruption"}[1h15m]) > 0 or 0 * sentinel_signal_trials_total{signal="probe_corruption"})
                ))))
                unless on (namespace, job, revision, model) (sentinel_alert_firing{rule="RepliesCorrupted"} == 0 and max_over_time(sentinel_alert_firing{rule="RepliesCorrupted"}[1h]) > 0))
                ))
                or on () vector(0)
              instant: true
              range: false
          - refId: first
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: first
              expr: |-
                (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="pending"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: pods
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: pods
              expr: |-
                (count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="RepliesCorrupted"} == 1 or (sentinel_alert_firing{rule="RepliesCorrupted"} and on (namespace, job, instance, model) sentinel_canary_state{state="worse"}))))
                or on () vector(0)
              instant: true
              range: false
          - refId: total
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: total
              expr: |-
                ((0 * count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="RepliesCorrupted"})) + on (namespace, job, revision) group_left () count by (namespace, job, revision) (up) or count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="RepliesCorrupted"}))))
                or on () vector(0)
              instant: true
              range: false
          - refId: all
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: all
              expr: |-
                (count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="RepliesCorrupted"} == 1 or (sentinel_alert_firing{rule="RepliesCorrupted"} and on (namespace, job, instance, model) sentinel_canary_state{state="worse"}))) == (0 * count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="RepliesCorrupted"})) + on (namespace, job, revision) group_left () count by (namespace, job, revision) (up) or count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule="RepliesCorrupted"}))))
                or on () vector(0)
              instant: true
              range: false
          - refId: accept
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: accept
              expr: |-
                ((bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="pending"})) * on (namespace, job, instance, model) group_left (accept) topk by (namespace, job, instance, model) (1, sentinel_baseline_accept_info))
                or on () vector(0)
              instant: true
              range: false
          - refId: host
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: host
              expr: |-
                (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="pending"}) or on (namespace, job, revision, model) topk by (namespace, job, revision, model, rule, severity) (1, sentinel_alert_firing{rule="RepliesCorrupted"}))
                or on () vector(0)
              instant: true
              range: false
          - refId: before
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: before
              expr: |-
                (100 * sentinel_accuracy{rule="RepliesCorrupted", when="before"} and on (namespace, job, instance, model, slice) (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="pending"})))
                or on () vector(0)
              instant: true
              range: false
          - refId: now
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: now
              expr: |-
                (100 * sentinel_accuracy{rule="RepliesCorrupted", when="now"} and on (namespace, job, instance, model, slice) (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="firing"}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule="RepliesCorrupted", state="pending"})))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: revision
        annotations:
          summary: "{{ $labels.model }} has got worse{{ with and $values.first.Labels $values.first }} on {{ or .Labels.pod .Labels.instance }}{{ else }} across {{ $labels.job }}{{ end }}{{ with and $values.all.Labels $values.all }}{{ if gt .Value 1.0 }} ({{ .Value }} pods{{ if $labels.revision }} of this revision{{ end }}: all of them){{ else if $labels.revision }} (the only pod of this revision){{ end }}{{ else }}{{ with and $values.pods.Labels $values.pods }} ({{ .Value }} of {{ with and $values.total.Labels $values.total }}{{ .Value }}{{ end }} pods{{ if $labels.revision }} of this revision{{ end }}){{ end }}{{ end }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}{{ with and $values.before.Labels $values.before }}: {{ .Value | printf \"%.0f\" }}% right before{{ end }}{{ with and $values.now.Labels $values.now }}, {{ .Value | printf \"%.0f\" }}% now on {{ .Labels.slice }} questions{{ end }}{{ with and $values.first.Labels $values.first }}, since {{ .Value | humanizeTimestamp }}{{ end }}."
          description: "{{ with and $values.first.Labels $values.first }}Path: {{ .Labels.path }}. {{ or .Labels.advice \"The cause is not known.\" }}{{ if eq .Labels.state \"pending\" }} No pod has proven it alone, but their last hour together does.{{ end }}{{ else }}No pod has proven it alone, but their last hour together does.{{ end }}"
          command: "{{ with and $values.first.Labels $values.first }}{{ .Labels.command }}{{ end }}"
          runbook_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#repliescorrupted"
          evidence_url: "{{ with and $values.host.Labels $values.host }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
  - orgId: 1
    name: sentinel-health
    folder: Sentinel health alerts
    interval: "1m"
    rules:
      - uid: sentinel-dce2142d789abd52
        title: SentinelRuleFiring
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_alert_firing{rule!~"AccuracyDrop|RepliesCorrupted|PodEjected|CompositionRatioHigh|PerturbationDropHigh|ReplayDropHigh|CalibrationGapHigh|ContextRecallLow|ArithmeticAccuracyLow|ProcedureFailureHigh|NoiseDropHigh|NoiseBiasHigh|RationaleAccuracyLow|InverseScalingGapHigh|LogicInconsistencyHigh|LanguageGapHigh|FormatGapHigh|CodeBoundaryDropHigh|BeliefDropHigh|TaskAccuracyLow|PathAccuracyLow|ShapeFailing|ServerChanged|FingerprintChanged|TrafficPastLimit|PromptDigitsHigh|PromptStepsHigh|PromptTokensHigh|ReplyArithmeticErrorsHigh|ReplyInvalidToolCallsHigh|ReplyInvalidJsonHigh|ReplyDegenerateHigh|ReplyMarkupHigh|ReplyDebrisHigh|ReplyRepetitionHigh|ReplyUnfinishedHigh|ReplyStopIgnoredHigh|ReplyToolChoiceIgnoredHigh|PromptTruncatedHigh|ReplyTruncatedHigh|EndpointUnresponsive|CoverageLow|ProbeErrorsHigh|ProbeTruncationHigh|ProbesAbsent"})
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
        annotations:
          summary: Rule {{ $labels.rule }}{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }} fires{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} on {{ or $labels.pod $labels.instance }}.
          description: This rule is newer than the exported alerts. The status page has its reading and limit. Export them again.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelrulefiring
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - uid: sentinel-2a5e96a1734afe69
        title: SentinelReloadFailed
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_config_reload_failed)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "1m"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} can't use its {{ $labels.file }} file as it is now.
          description: Its log names the file, the line, the cause and what is in force meanwhile.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelreloadfailed
          evidence_url: http://{{ $labels.instance }}/
      - uid: sentinel-dece5cb98f6a4c6e
        title: SentinelStoreWriteFailed
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_store_write_failed)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "5m"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} can't write its {{ $labels.file }} file.
          description: Requests are unharmed, but what it hasn't written is lost at a restart. Check the disk and its permissions.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelstorewritefailed
          evidence_url: http://{{ $labels.instance }}/
      - uid: sentinel-5f59c9e2952f0e2f
        title: SentinelBaselineMismatch
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_baseline_mismatched_models)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "15m"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: The baseline pinned on {{ or $labels.pod $labels.instance }} doesn't fit a model that is probed there.
          description: AccuracyDrop can't fire for what isn't compared. The status page says what differs, and gives the `sentinel baseline accept` that mends it.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelbaselinemismatch
          evidence_url: http://{{ $labels.instance }}/
      - uid: sentinel-1a9d2ba3f5a7d323
        title: SentinelCannotPage
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_cannot_page)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "5m"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} would not page if {{ $labels.model }} collapsed ({{ $labels.reason }}).
          description: For no_rule, make AccuracyDrop cover the model. For no_baseline, pin a baseline. For budget, raise probes.tokens_per_hour to the figure on the status page. For giving_way, the server has no room for probes, so add slots or replicas.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelcannotpage
          evidence_url: http://{{ $labels.instance }}/
      - uid: sentinel-907089170cfe11f5
        title: SentinelFleetFailing
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sentinel_fleet_failing)
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "10m"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} can't use the API server or its fleet's ConfigMap.
          description: Requests and pages go on, with the last baseline that it had. The status page gives the cause.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelfleetfailing
          evidence_url: http://{{ $labels.instance }}/
      - uid: sentinel-c901edd51d2a06c4
        title: SentinelMonitorFailing
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                ((sentinel_monitor_failures_total unless sentinel_monitor_failures_total offset 15m) or increase(sentinel_monitor_failures_total[15m]))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} failed in its {{ $labels.stage }} stage in the last 15m.
          description: Requests are unharmed, but some went unchecked. Its log has the place of the fault.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelmonitorfailing
          evidence_url: http://{{ $labels.instance }}/
      - uid: sentinel-689f596721ca2e66
        title: SentinelMonitorDown
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                ((1 - sentinel_monitor_up > 0) or increase(sentinel_monitor_restarts_total[5m]))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "1m"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: The monitor of Sentinel on {{ or $labels.pod $labels.instance }} is down or frozen, or was restarted in the last 5m.
          description: Requests are still relayed, but this pod's alerts can't fire while it is down. Its log says how it ended.
          runbook_url: "{{ with \"\" }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#sentinelmonitordown"
      - uid: sentinel-0ba5aaf861ce29b2
        title: SentinelRefusingConnections
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (increase(sentinel_connections_refused_total[5m]))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "0s"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} turned callers away in the last 5m, at its limit on {{ $labels.reason }}.
          description: These requests never reached the model. Raise the limit, or add replicas.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelrefusingconnections
          evidence_url: http://{{ $labels.instance }}/
      - uid: sentinel-58ad13158e569939
        title: SentinelDown
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                ((1 - up) and on (job, instance) last_over_time({__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"}[1d]))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "5m"
        noDataState: OK
        execErrState: KeepLast
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Prometheus has not been able to scrape Sentinel on {{ or $labels.pod $labels.instance }} for 5m.
          description: None of this pod's alerts can fire. If Sentinel itself is down, so is the traffic that it relays.
          runbook_url: "{{ with \"\" }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#sentineldown"
      - uid: sentinel-4a7c7334b7929bac
        title: SentinelAbsent
        condition: C
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (group by (namespace, job) (last_over_time({__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"}[1d]))
                unless group by (namespace, job) ({__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"})
                or group(absent_over_time({__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"}[1d])))
                or on () vector(0)
              instant: true
              range: false
          - refId: C
            datasourceUid: __expr__
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: C
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        for: "10m"
        noDataState: OK
        execErrState: Error
        labels:
          scope: fleet
          severity: warning
        annotations:
          summary: No Sentinel{{ if $labels.job }} of {{ $labels.job }}{{ end }} has been scraped for 10m.
          description: No alert about the model can fire. Check the pods, and that Prometheus still discovers them.
          runbook_url: "{{ with \"\" }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#sentinelabsent"
