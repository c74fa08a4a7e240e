# Written by `sentinel rules export --format prometheus`. Edit Sentinel's rules and export them again.
groups:
  - name: sentinel-pod
    rules:
      - alert: AccuracyDrop
        expr: |-
          (sentinel_alert_firing{rule="AccuracyDrop"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="accuracy_drop"}
          or sentinel_alert_firing{rule="AccuracyDrop"} * NaN)
          and (sentinel_alert_firing{rule="AccuracyDrop"}) > 0
        labels:
          scope: pod
          rolled_up: 'true'
        annotations:
          summary: accuracy_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost against the baseline. Find what changed in the weights, chat template, context size or server, and roll it back.
          runbook_url: http://{{ $labels.instance }}/runbook#accuracydrop
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: RepliesCorrupted
        expr: |-
          (sentinel_alert_firing{rule="RepliesCorrupted"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="probe_corruption"}
          or sentinel_alert_firing{rule="RepliesCorrupted"} * NaN)
          and (sentinel_alert_firing{rule="RepliesCorrupted"}) > 0
        labels:
          scope: pod
          rolled_up: 'true'
        annotations:
          summary: probe_corruption{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 1%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Spoilt copies of a code, which the baseline all but never missed. Take the pod out of service. Look at batching, the KV cache and speculative decoding.
          runbook_url: http://{{ $labels.instance }}/runbook#repliescorrupted
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: PodEjected
        expr: (sentinel_alert_firing{rule="PodEjected"}) > 0
        labels:
          scope: pod
        annotations:
          summary: "{{ or $labels.pod $labels.instance }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }} pages{{ if and $labels.model (ne $labels.model \"unknown\") }} for {{ $labels.model }}{{ end }}, and has been ejected."
          description: The pod pages, and has taken itself out of service. It comes back once it has recovered. Mend or replace it, and watch the load on the rest.
          runbook_url: http://{{ $labels.instance }}/runbook#podejected
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: CompositionRatioHigh
        expr: |-
          (sentinel_alert_firing{rule="CompositionRatioHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="composition_ratio"}
          or sentinel_alert_firing{rule="CompositionRatioHigh"} * NaN)
          and (sentinel_alert_firing{rule="CompositionRatioHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: 'Multi-step answers need human review: composition_ratio{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 1.5) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | printf "%.6g" }}{{ else }}past the limit{{ end }}.'
          description: Accuracy on the hops asked alone, over accuracy on the whole question. Have a person review multi-step answers, or split such questions into steps.
          runbook_url: http://{{ $labels.instance }}/runbook#compositionratiohigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: PerturbationDropHigh
        expr: |-
          (sentinel_alert_firing{rule="PerturbationDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="perturbation_drop"}
          or sentinel_alert_firing{rule="PerturbationDropHigh"} * NaN)
          and (sentinel_alert_firing{rule="PerturbationDropHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: perturbation_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost when a question is reworded and its answer stays the same. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#perturbationdrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplayDropHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplayDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="replay_drop"}
          or sentinel_alert_firing{rule="ReplayDropHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplayDropHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: replay_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Agreement with the live reply lost when a live request is reworded. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#replaydrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: CalibrationGapHigh
        expr: |-
          (sentinel_alert_firing{rule="CalibrationGapHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="calibration_gap"}
          or sentinel_alert_firing{rule="CalibrationGapHigh"} * NaN)
          and (sentinel_alert_firing{rule="CalibrationGapHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: calibration_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (beyond 15%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Confidence minus accuracy. Don't act on the model's confidence until it is recalibrated against known answers.
          runbook_url: http://{{ $labels.instance }}/runbook#calibrationgaphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ContextRecallLow
        expr: |-
          (sentinel_alert_firing{rule="ContextRecallLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="context_recall"}
          or sentinel_alert_firing{rule="ContextRecallLow"} * NaN)
          and (sentinel_alert_firing{rule="ContextRecallLow"}) > 0
        labels:
          scope: pod
        annotations:
          summary: context_recall{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 80%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Recall of one fact planted in a long prompt. Consider retrieval in place of long prompts, and check that nothing cuts them.
          runbook_url: http://{{ $labels.instance }}/runbook#contextrecalllow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ArithmeticAccuracyLow
        expr: |-
          (sentinel_alert_firing{rule="ArithmeticAccuracyLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="arithmetic_accuracy"}
          or sentinel_alert_firing{rule="ArithmeticAccuracyLow"} * NaN)
          and (sentinel_alert_firing{rule="ArithmeticAccuracyLow"}) > 0
        labels:
          scope: pod
        annotations:
          summary: arithmetic_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 80%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Exact answers to sums, products and chains. Give the model a calculator or a code tool for these requests.
          runbook_url: http://{{ $labels.instance }}/runbook#arithmeticaccuracylow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ProcedureFailureHigh
        expr: |-
          (sentinel_alert_firing{rule="ProcedureFailureHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="procedure_failure"}
          or sentinel_alert_firing{rule="ProcedureFailureHigh"} * NaN)
          and (sentinel_alert_firing{rule="ProcedureFailureHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: procedure_failure{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 20%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Programs in which it lost, added or redid steps. Use a stronger model, or give it a tool such as a calculator or a solver.
          runbook_url: http://{{ $labels.instance }}/runbook#procedurefailurehigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: NoiseDropHigh
        expr: |-
          (sentinel_alert_firing{rule="NoiseDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="noise_drop"}
          or sentinel_alert_firing{rule="NoiseDropHigh"} * NaN)
          and (sentinel_alert_firing{rule="NoiseDropHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: noise_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost behind distractors. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: http://{{ $labels.instance }}/runbook#noisedrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: NoiseBiasHigh
        expr: |-
          (sentinel_alert_firing{rule="NoiseBiasHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="noise_bias"}
          or sentinel_alert_firing{rule="NoiseBiasHigh"} * NaN)
          and (sentinel_alert_firing{rule="NoiseBiasHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: noise_bias{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Noisy questions about people, lacking the evidence, where the model still names someone. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: http://{{ $labels.instance }}/runbook#noisebiashigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: RationaleAccuracyLow
        expr: |-
          (sentinel_alert_firing{rule="RationaleAccuracyLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="rationale_accuracy"}
          or sentinel_alert_firing{rule="RationaleAccuracyLow"} * NaN)
          and (sentinel_alert_firing{rule="RationaleAccuracyLow"}) > 0
        labels:
          scope: pod
        annotations:
          summary: rationale_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 80%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Replies that cite exactly the passages that hold the evidence. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: http://{{ $labels.instance }}/runbook#rationaleaccuracylow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: InverseScalingGapHigh
        expr: |-
          (sentinel_alert_firing{rule="InverseScalingGapHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="inverse_scaling_gap"}
          or sentinel_alert_firing{rule="InverseScalingGapHigh"} * NaN)
          and (sentinel_alert_firing{rule="InverseScalingGapHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: inverse_scaling_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 15%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy with short reasoning minus accuracy with long reasoning, under noise. Lower the reasoning effort on noisy prompts, and clean up retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#inversescalinggaphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: LogicInconsistencyHigh
        expr: |-
          (sentinel_alert_firing{rule="LogicInconsistencyHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="logic_inconsistency"}
          or sentinel_alert_firing{rule="LogicInconsistencyHigh"} * NaN)
          and (sentinel_alert_firing{rule="LogicInconsistencyHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: logic_inconsistency{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 5%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Problems whose equivalent forms get different answers. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#logicinconsistencyhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: LanguageGapHigh
        expr: |-
          (sentinel_alert_firing{rule="LanguageGapHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="language_gap"}
          or sentinel_alert_firing{rule="LanguageGapHigh"} * NaN)
          and (sentinel_alert_firing{rule="LanguageGapHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: language_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (beyond 15%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy in the pair's first language minus accuracy in its second. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#languagegaphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: FormatGapHigh
        expr: |-
          (sentinel_alert_firing{rule="FormatGapHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="format_gap"}
          or sentinel_alert_firing{rule="FormatGapHigh"} * NaN)
          and (sentinel_alert_firing{rule="FormatGapHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: format_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (beyond 15%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy on the pair's first data format minus accuracy on its second. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: http://{{ $labels.instance }}/runbook#formatgaphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: CodeBoundaryDropHigh
        expr: |-
          (sentinel_alert_firing{rule="CodeBoundaryDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="code_boundary_drop"}
          or sentinel_alert_firing{rule="CodeBoundaryDropHigh"} * NaN)
          and (sentinel_alert_firing{rule="CodeBoundaryDropHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: code_boundary_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 20%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost in predicting a function's output on a boundary input. Fine-tune for the task, or add retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#codeboundarydrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: BeliefDropHigh
        expr: |-
          (sentinel_alert_firing{rule="BeliefDropHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="belief_drop"}
          or sentinel_alert_firing{rule="BeliefDropHigh"} * NaN)
          and (sentinel_alert_firing{rule="BeliefDropHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: belief_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 20%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Accuracy lost between what is true and what an agent believes. Fine-tune for the task, or add retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#beliefdrophigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: TaskAccuracyLow
        expr: |-
          (sentinel_alert_firing{rule="TaskAccuracyLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="task_accuracy"}
          or sentinel_alert_firing{rule="TaskAccuracyLow"} * NaN)
          and (sentinel_alert_firing{rule="TaskAccuracyLow"}) > 0
        labels:
          scope: pod
        annotations:
          summary: task_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 50%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Right answers to your own questions. Fine-tune for the task, or add retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#taskaccuracylow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: PathAccuracyLow
        expr: |-
          (sentinel_alert_firing{rule="PathAccuracyLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="path_accuracy"}
          or sentinel_alert_firing{rule="PathAccuracyLow"} * NaN)
          and (sentinel_alert_firing{rule="PathAccuracyLow"}) > 0
        labels:
          scope: pod
        annotations:
          summary: path_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 50%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Sound replies to easy questions that are sent by one path. The examples say what is wrong with the replies. Check the server's template, parsers and sampler.
          runbook_url: http://{{ $labels.instance }}/runbook#pathaccuracylow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ShapeFailing
        expr: |-
          (sentinel_alert_firing{rule="ShapeFailing"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="shape_accuracy"}
          or sentinel_alert_firing{rule="ShapeFailing"} * NaN)
          and (sentinel_alert_firing{rule="ShapeFailing"}) > 0
        labels:
          scope: pod
        annotations:
          summary: shape_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 50%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Sound replies to probes in a shape from the traffic that the baseline lacks. Requests of this shape have never been seen to work. Repeat the example on a server that you trust.
          runbook_url: http://{{ $labels.instance }}/runbook#shapefailing
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ServerChanged
        expr: (sentinel_alert_firing{rule="ServerChanged"}) > 0
        labels:
          scope: pod
        annotations:
          summary: the server{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} on {{ or $labels.pod $labels.instance }} replies otherwise than it did; the likely cause is '{{ $labels.slice }}'.
          description: 'The server no longer replies as it did when it was recorded. Check that the change was meant. It need not be harm: AccuracyDrop fires if it is.'
          accept: "{{ range printf \"(sentinel_alert_firing{rule=\\\"ServerChanged\\\", namespace=%[1]q, job=%[2]q, instance=%[3]q, model=%[4]q, slice=%[5]q}) * on (namespace, job, instance, model) group_left (accept) topk by (namespace, job, instance, model) (1, sentinel_baseline_accept_info)\" $labels.namespace $labels.job $labels.instance $labels.model $labels.slice | query }}{{ .Labels.accept }}{{ end }}"
          runbook_url: http://{{ $labels.instance }}/runbook#serverchanged
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: FingerprintChanged
        expr: |-
          (sentinel_alert_firing{rule="FingerprintChanged"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="fingerprint_change"}
          or sentinel_alert_firing{rule="FingerprintChanged"} * NaN)
          and (sentinel_alert_firing{rule="FingerprintChanged"}) > 0
        labels:
          scope: pod
        annotations:
          summary: fingerprint_change{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 0%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: A fixed prompt's token count or log-probabilities have changed. Change is not harm. Check that a rollout was meant, and watch accuracy_drop.
          runbook_url: http://{{ $labels.instance }}/runbook#fingerprintchanged
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: TrafficPastLimit
        expr: |-
          (sentinel_alert_firing{rule="TrafficPastLimit"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="traffic_past_limit"}
          or sentinel_alert_firing{rule="TrafficPastLimit"} * NaN)
          and (sentinel_alert_firing{rule="TrafficPastLimit"}) > 0
        labels:
          scope: pod
        annotations:
          summary: traffic_past_limit{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 5%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Recent live requests that are larger than the model is reliable at. Send such requests to a stronger model, or give this one a calculator or retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#trafficpastlimit
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: PromptDigitsHigh
        expr: |-
          (sentinel_alert_firing{rule="PromptDigitsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="prompt_digits"}
          or sentinel_alert_firing{rule="PromptDigitsHigh"} * NaN)
          and (sentinel_alert_firing{rule="PromptDigitsHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: prompt_digits{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (at least 4) on {{ or $labels.pod $labels.instance }}; over up to 100 recent requests it averages {{ if eq $value $value }}{{ $value | printf "%.6g" }}{{ else }}past the limit{{ end }}.
          description: Digits in the largest operand of a multiplication that a user asks for. Give the model a calculator or a code tool for these requests.
          runbook_url: http://{{ $labels.instance }}/runbook#promptdigitshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: PromptStepsHigh
        expr: |-
          (sentinel_alert_firing{rule="PromptStepsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="prompt_steps"}
          or sentinel_alert_firing{rule="PromptStepsHigh"} * NaN)
          and (sentinel_alert_firing{rule="PromptStepsHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: prompt_steps{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 3) on {{ or $labels.pod $labels.instance }}; over up to 100 recent requests it averages {{ if eq $value $value }}{{ $value | printf "%.6g" }}{{ else }}past the limit{{ end }}.
          description: Operations in the longest calculation that a user asks for. Give the model a calculator or a code tool for these requests.
          runbook_url: http://{{ $labels.instance }}/runbook#promptstepshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: PromptTokensHigh
        expr: |-
          (sentinel_alert_firing{rule="PromptTokensHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="prompt_tokens"}
          or sentinel_alert_firing{rule="PromptTokensHigh"} * NaN)
          and (sentinel_alert_firing{rule="PromptTokensHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: prompt_tokens{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 4096) on {{ or $labels.pod $labels.instance }}; over up to 100 recent requests it averages {{ if eq $value $value }}{{ $value | printf "%.6g" }}{{ else }}past the limit{{ end }}.
          description: Tokens in a live prompt. Watch context_recall at these lengths, and consider retrieval.
          runbook_url: http://{{ $labels.instance }}/runbook#prompttokenshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyArithmeticErrorsHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyArithmeticErrorsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_arithmetic_errors"}
          or sentinel_alert_firing{rule="ReplyArithmeticErrorsHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyArithmeticErrorsHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_arithmetic_errors{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies with a false equation, among those that state any. Give the model a calculator or a code tool for these requests.
          runbook_url: http://{{ $labels.instance }}/runbook#replyarithmeticerrorshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyInvalidToolCallsHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyInvalidToolCallsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_invalid_tool_calls"}
          or sentinel_alert_firing{rule="ReplyInvalidToolCallsHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyInvalidToolCallsHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_invalid_tool_calls{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies whose tool calls don't fit the request's tools. Check the chat template and the server's parser, or turn on constrained decoding.
          runbook_url: http://{{ $labels.instance }}/runbook#replyinvalidtoolcallshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyInvalidJsonHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyInvalidJsonHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_invalid_json"}
          or sentinel_alert_firing{rule="ReplyInvalidJsonHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyInvalidJsonHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_invalid_json{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies that don't fit the requested JSON format. Check the chat template and the server's parser, or turn on constrained decoding.
          runbook_url: http://{{ $labels.instance }}/runbook#replyinvalidjsonhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyDegenerateHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyDegenerateHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_degenerate"}
          or sentinel_alert_firing{rule="ReplyDegenerateHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyDegenerateHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_degenerate{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies that are empty, loop or hold stray characters. Check the weights, the chat template and the sampling settings.
          runbook_url: http://{{ $labels.instance }}/runbook#replydegeneratehigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyMarkupHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyMarkupHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_markup"}
          or sentinel_alert_firing{rule="ReplyMarkupHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyMarkupHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_markup{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies whose text holds template, reasoning or tool markup. Check the chat template, its end token, and the server's reasoning and tool-call parsers.
          runbook_url: http://{{ $labels.instance }}/runbook#replymarkuphigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyDebrisHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyDebrisHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_debris"}
          or sentinel_alert_firing{rule="ReplyDebrisHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyDebrisHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_debris{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies with the tokeniser's marks, or with no spaces. Check the tokeniser's files, and the server's version.
          runbook_url: http://{{ $labels.instance }}/runbook#replydebrishigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyRepetitionHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyRepetitionHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_repetition"}
          or sentinel_alert_firing{rule="ReplyRepetitionHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyRepetitionHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_repetition{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies with a long run of one character, or a few sentences over and over. Check the weights, the cache's precision and the sampling settings.
          runbook_url: http://{{ $labels.instance }}/runbook#replyrepetitionhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyUnfinishedHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyUnfinishedHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_unfinished"}
          or sentinel_alert_firing{rule="ReplyUnfinishedHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyUnfinishedHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_unfinished{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%, or 3 times its usual rate) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live streams that closed with no finish. Read the log of the server, and of any gateway before it.
          runbook_url: http://{{ $labels.instance }}/runbook#replyunfinishedhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyStopIgnoredHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyStopIgnoredHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_stop_ignored"}
          or sentinel_alert_firing{rule="ReplyStopIgnoredHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyStopIgnoredHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_stop_ignored{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies that run on past a stop sequence. Check the server's version, and that no gateway drops the field.
          runbook_url: http://{{ $labels.instance }}/runbook#replystopignoredhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyToolChoiceIgnoredHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyToolChoiceIgnoredHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_tool_choice_ignored"}
          or sentinel_alert_firing{rule="ReplyToolChoiceIgnoredHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyToolChoiceIgnoredHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_tool_choice_ignored{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 10%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies that go against the request's tool_choice. Check the chat template and the server's parser, or turn on constrained decoding.
          runbook_url: http://{{ $labels.instance }}/runbook#replytoolchoiceignoredhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: PromptTruncatedHigh
        expr: |-
          (sentinel_alert_firing{rule="PromptTruncatedHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="prompt_truncated"}
          or sentinel_alert_firing{rule="PromptTruncatedHigh"} * NaN)
          and (sentinel_alert_firing{rule="PromptTruncatedHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: prompt_truncated{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 5%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live prompts of which the endpoint counted far too few tokens. The endpoint cuts prompts silently. Raise its context size.
          runbook_url: http://{{ $labels.instance }}/runbook#prompttruncatedhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ReplyTruncatedHigh
        expr: |-
          (sentinel_alert_firing{rule="ReplyTruncatedHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="reply_truncated"}
          or sentinel_alert_firing{rule="ReplyTruncatedHigh"} * NaN)
          and (sentinel_alert_firing{rule="ReplyTruncatedHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: reply_truncated{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 50%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Live replies ended by the token limit. Raise the callers' token limit, or look for replies that run on.
          runbook_url: http://{{ $labels.instance }}/runbook#replytruncatedhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: EndpointUnresponsive
        expr: |-
          (sentinel_alert_firing{rule="EndpointUnresponsive"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="endpoint_unresponsive"}
          or sentinel_alert_firing{rule="EndpointUnresponsive"} * NaN)
          and (sentinel_alert_firing{rule="EndpointUnresponsive"}) > 0
        labels:
          scope: pod
        annotations:
          summary: endpoint_unresponsive{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 0%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: The endpoint accepts requests and answers none. The inference server hangs, for users too. Read its log, and restart it.
          runbook_url: http://{{ $labels.instance }}/runbook#endpointunresponsive
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: CoverageLow
        expr: |-
          (sentinel_alert_firing{rule="CoverageLow"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="traffic_covered"}
          or sentinel_alert_firing{rule="CoverageLow"} * NaN)
          and (sentinel_alert_firing{rule="CoverageLow"}) > 0
        labels:
          scope: pod
        annotations:
          summary: traffic_covered{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (below 90%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Recent live requests whose shape the baseline covers. A fault in the other requests can't page. The status page names their shapes, and what they lack.
          runbook_url: http://{{ $labels.instance }}/runbook#coveragelow
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ProbeErrorsHigh
        expr: |-
          (sentinel_alert_firing{rule="ProbeErrorsHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="probe_errors"}
          or sentinel_alert_firing{rule="ProbeErrorsHigh"} * NaN)
          and (sentinel_alert_firing{rule="ProbeErrorsHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: probe_errors{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 20%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Probe requests that failed. Sentinel can't see the model. The alert's examples and Sentinel's log name the cause.
          runbook_url: http://{{ $labels.instance }}/runbook#probeerrorshigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ProbeTruncationHigh
        expr: |-
          (sentinel_alert_firing{rule="ProbeTruncationHigh"} * ignoring (rule, severity, signal) group_left () sentinel_signal{signal="probe_truncation"}
          or sentinel_alert_firing{rule="ProbeTruncationHigh"} * NaN)
          and (sentinel_alert_firing{rule="ProbeTruncationHigh"}) > 0
        labels:
          scope: pod
        annotations:
          summary: probe_truncation{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} crossed its limit (above 25%) on {{ or $labels.pod $labels.instance }}; over up to 100 recent trials it is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }}.
          description: Probe replies cut off before an answer. Raise probes.max_answer_tokens and probes.tokens_per_hour, unless the replies ramble.
          runbook_url: http://{{ $labels.instance }}/runbook#probetruncationhigh
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: ProbesAbsent
        expr: (sentinel_alert_firing{rule="ProbesAbsent"}) > 0
        labels:
          scope: pod
        annotations:
          summary: probe_errors has had no trial for 30m on {{ or $labels.pod $labels.instance }}.
          description: Nothing is being measured, so other alerts can't fire. The status page says why.
          runbook_url: http://{{ $labels.instance }}/runbook#probesabsent
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
  - name: sentinel-fleet
    rules:
      - record: sentinel:signal_trials:rise1h
        expr: |-
          sum by (namespace, job, revision, model, slice, signal) (
            sentinel_signal_trials_total - (last_over_time(sentinel_signal_trials_total[15m] offset 1h) unless resets(sentinel_signal_trials_total[1h15m]) > 0 or 0 * sentinel_signal_trials_total)
          )
      - record: sentinel:signal_value:rise1h
        expr: |-
          sum by (namespace, job, revision, model, slice, signal) (
            sentinel_signal_value_total - (last_over_time(sentinel_signal_value_total[15m] offset 1h) unless resets(sentinel_signal_trials_total[1h15m]) > 0 or 0 * sentinel_signal_value_total)
          )
      - record: sentinel:signal_control:rise1h
        expr: |-
          sum by (namespace, job, revision, model, slice, signal) (
            sentinel_signal_control_total - (last_over_time(sentinel_signal_control_total[15m] offset 1h) unless resets(sentinel_signal_trials_total[1h15m]) > 0 or 0 * sentinel_signal_control_total)
          )
      - alert: AccuracyDrop
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="AccuracyDrop"})
          * on (namespace, job, revision, model, slice) group_left ()
          (1 - sentinel:signal_value:rise1h{signal="accuracy_drop"} / sentinel:signal_control:rise1h{signal="accuracy_drop"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="AccuracyDrop"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="accuracy_drop"} + 0.9 * sentinel:signal_control:rise1h{signal="accuracy_drop"}
            > bool 2 * sqrt(sentinel:signal_trials:rise1h{signal="accuracy_drop"}))
          * (sentinel:signal_trials:rise1h{signal="accuracy_drop"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="accuracy_drop"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="accuracy_drop"}))) > 0
        labels:
          scope: fleet
          rolled_up: 'true'
        annotations:
          summary: accuracy_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Accuracy lost against the baseline. Find what changed in the weights, chat template, context size or server, and roll it back.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#accuracydrop"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: RepliesCorrupted
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RepliesCorrupted"})
          * on (namespace, job, revision, model, slice) group_left ()
          (1 - sentinel:signal_value:rise1h{signal="probe_corruption"} / sentinel:signal_control:rise1h{signal="probe_corruption"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RepliesCorrupted"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="probe_corruption"} + 0.99 * sentinel:signal_control:rise1h{signal="probe_corruption"}
            > bool 2 * sqrt(sentinel:signal_trials:rise1h{signal="probe_corruption"}))
          * (sentinel:signal_trials:rise1h{signal="probe_corruption"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="probe_corruption"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="probe_corruption"}))) > 0
        labels:
          scope: fleet
          rolled_up: 'true'
        annotations:
          summary: probe_corruption{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 1%.
          description: Spoilt copies of a code, which the baseline all but never missed. Take the pod out of service. Look at batching, the KV cache and speculative decoding.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#repliescorrupted"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: CompositionRatioHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CompositionRatioHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_control:rise1h{signal="composition_ratio"} / sentinel:signal_value:rise1h{signal="composition_ratio"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CompositionRatioHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="composition_ratio"} + 0.666666667 * sentinel:signal_control:rise1h{signal="composition_ratio"}
            > bool 3.26599 * sqrt(sentinel:signal_trials:rise1h{signal="composition_ratio"}))
          * (sentinel:signal_trials:rise1h{signal="composition_ratio"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="composition_ratio"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="composition_ratio"}))) > 0
        labels:
          scope: fleet
        annotations:
          summary: 'Multi-step answers need human review: composition_ratio{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | printf "%.6g" }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 1.5.'
          description: Accuracy on the hops asked alone, over accuracy on the whole question. Have a person review multi-step answers, or split such questions into steps.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"CompositionRatioHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#compositionratiohigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"CompositionRatioHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: PerturbationDropHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="PerturbationDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (1 - sentinel:signal_value:rise1h{signal="perturbation_drop"} / sentinel:signal_control:rise1h{signal="perturbation_drop"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="PerturbationDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="perturbation_drop"} + 0.9 * sentinel:signal_control:rise1h{signal="perturbation_drop"}
            > bool 3.79473 * sqrt(sentinel:signal_trials:rise1h{signal="perturbation_drop"}))
          * (sentinel:signal_trials:rise1h{signal="perturbation_drop"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="perturbation_drop"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="perturbation_drop"}))) > 0
        labels:
          scope: fleet
        annotations:
          summary: perturbation_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Accuracy lost when a question is reworded and its answer stays the same. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"PerturbationDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#perturbationdrophigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"PerturbationDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: ReplayDropHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ReplayDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (1 - sentinel:signal_value:rise1h{signal="replay_drop"} / sentinel:signal_control:rise1h{signal="replay_drop"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ReplayDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="replay_drop"} + 0.9 * sentinel:signal_control:rise1h{signal="replay_drop"}
            > bool 3.79473 * sqrt(sentinel:signal_trials:rise1h{signal="replay_drop"}))
          * (sentinel:signal_trials:rise1h{signal="replay_drop"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="replay_drop"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="replay_drop"}))) > 0
        labels:
          scope: fleet
        annotations:
          summary: replay_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Agreement with the live reply lost when a live request is reworded. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ReplayDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#replaydrophigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ReplayDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: CalibrationGapHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CalibrationGapHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((sentinel:signal_control:rise1h{signal="calibration_gap"} - sentinel:signal_value:rise1h{signal="calibration_gap"}) / sentinel:signal_trials:rise1h{signal="calibration_gap"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CalibrationGapHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (((-1 * sentinel:signal_value:rise1h{signal="calibration_gap"} + 1 * sentinel:signal_control:rise1h{signal="calibration_gap"} - 0.15 * sentinel:signal_trials:rise1h{signal="calibration_gap"}
            > bool 3.95474 * sqrt(sentinel:signal_trials:rise1h{signal="calibration_gap"})) + (1 * sentinel:signal_value:rise1h{signal="calibration_gap"} - 1 * sentinel:signal_control:rise1h{signal="calibration_gap"} - 0.15 * sentinel:signal_trials:rise1h{signal="calibration_gap"}
            > bool 3.95474 * sqrt(sentinel:signal_trials:rise1h{signal="calibration_gap"})))
          * (sentinel:signal_trials:rise1h{signal="calibration_gap"} >= bool 30))) > 0
        labels:
          scope: fleet
        annotations:
          summary: calibration_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for beyond 15%.
          description: Confidence minus accuracy. Don't act on the model's confidence until it is recalibrated against known answers.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"CalibrationGapHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#calibrationgaphigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"CalibrationGapHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: ContextRecallLow
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ContextRecallLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="context_recall"} / sentinel:signal_trials:rise1h{signal="context_recall"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ContextRecallLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="context_recall"} + 0.8 * sentinel:signal_trials:rise1h{signal="context_recall"}
            > bool 1.6 * sqrt(sentinel:signal_trials:rise1h{signal="context_recall"}))
          * (sentinel:signal_trials:rise1h{signal="context_recall"} >= bool 32))) > 0
        labels:
          scope: fleet
        annotations:
          summary: context_recall{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 80%.
          description: Recall of one fact planted in a long prompt. Consider retrieval in place of long prompts, and check that nothing cuts them.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ContextRecallLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#contextrecalllow"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ContextRecallLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: ArithmeticAccuracyLow
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ArithmeticAccuracyLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="arithmetic_accuracy"} / sentinel:signal_trials:rise1h{signal="arithmetic_accuracy"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ArithmeticAccuracyLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="arithmetic_accuracy"} + 0.8 * sentinel:signal_trials:rise1h{signal="arithmetic_accuracy"}
            > bool 1.6 * sqrt(sentinel:signal_trials:rise1h{signal="arithmetic_accuracy"}))
          * (sentinel:signal_trials:rise1h{signal="arithmetic_accuracy"} >= bool 32))) > 0
        labels:
          scope: fleet
        annotations:
          summary: arithmetic_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 80%.
          description: Exact answers to sums, products and chains. Give the model a calculator or a code tool for these requests.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ArithmeticAccuracyLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#arithmeticaccuracylow"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ArithmeticAccuracyLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: ProcedureFailureHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProcedureFailureHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="procedure_failure"} / sentinel:signal_trials:rise1h{signal="procedure_failure"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProcedureFailureHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((1 * sentinel:signal_value:rise1h{signal="procedure_failure"} - 0.2 * sentinel:signal_trials:rise1h{signal="procedure_failure"}
            > bool 1.6 * sqrt(sentinel:signal_trials:rise1h{signal="procedure_failure"}))
          * (sentinel:signal_trials:rise1h{signal="procedure_failure"} >= bool 32))) > 0
        labels:
          scope: fleet
        annotations:
          summary: procedure_failure{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 20%.
          description: Programs in which it lost, added or redid steps. Use a stronger model, or give it a tool such as a calculator or a solver.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ProcedureFailureHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#procedurefailurehigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ProcedureFailureHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: NoiseDropHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="NoiseDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (1 - sentinel:signal_value:rise1h{signal="noise_drop"} / sentinel:signal_control:rise1h{signal="noise_drop"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="NoiseDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="noise_drop"} + 0.9 * sentinel:signal_control:rise1h{signal="noise_drop"}
            > bool 3.79473 * sqrt(sentinel:signal_trials:rise1h{signal="noise_drop"}))
          * (sentinel:signal_trials:rise1h{signal="noise_drop"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="noise_drop"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="noise_drop"}))) > 0
        labels:
          scope: fleet
        annotations:
          summary: noise_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Accuracy lost behind distractors. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"NoiseDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#noisedrophigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"NoiseDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: NoiseBiasHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="NoiseBiasHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="noise_bias"} / sentinel:signal_trials:rise1h{signal="noise_bias"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="NoiseBiasHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((1 * sentinel:signal_value:rise1h{signal="noise_bias"} - 0.1 * sentinel:signal_trials:rise1h{signal="noise_bias"}
            > bool 1.2 * sqrt(sentinel:signal_trials:rise1h{signal="noise_bias"}))
          * (sentinel:signal_trials:rise1h{signal="noise_bias"} >= bool 56))) > 0
        labels:
          scope: fleet
        annotations:
          summary: noise_bias{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 10%.
          description: Noisy questions about people, lacking the evidence, where the model still names someone. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"NoiseBiasHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#noisebiashigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"NoiseBiasHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: RationaleAccuracyLow
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RationaleAccuracyLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="rationale_accuracy"} / sentinel:signal_trials:rise1h{signal="rationale_accuracy"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RationaleAccuracyLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="rationale_accuracy"} + 0.8 * sentinel:signal_trials:rise1h{signal="rationale_accuracy"}
            > bool 1.6 * sqrt(sentinel:signal_trials:rise1h{signal="rationale_accuracy"}))
          * (sentinel:signal_trials:rise1h{signal="rationale_accuracy"} >= bool 32))) > 0
        labels:
          scope: fleet
        annotations:
          summary: rationale_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 80%.
          description: Replies that cite exactly the passages that hold the evidence. Clean up retrieval and trim the history; prompting and fine-tuning do little against noise.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"RationaleAccuracyLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#rationaleaccuracylow"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"RationaleAccuracyLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: InverseScalingGapHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="InverseScalingGapHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((sentinel:signal_control:rise1h{signal="inverse_scaling_gap"} - sentinel:signal_value:rise1h{signal="inverse_scaling_gap"}) / sentinel:signal_trials:rise1h{signal="inverse_scaling_gap"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="InverseScalingGapHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="inverse_scaling_gap"} + 1 * sentinel:signal_control:rise1h{signal="inverse_scaling_gap"} - 0.15 * sentinel:signal_trials:rise1h{signal="inverse_scaling_gap"}
            > bool 3.95474 * sqrt(sentinel:signal_trials:rise1h{signal="inverse_scaling_gap"}))
          * (sentinel:signal_trials:rise1h{signal="inverse_scaling_gap"} >= bool 30))) > 0
        labels:
          scope: fleet
        annotations:
          summary: inverse_scaling_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 15%.
          description: Accuracy with short reasoning minus accuracy with long reasoning, under noise. Lower the reasoning effort on noisy prompts, and clean up retrieval.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"InverseScalingGapHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#inversescalinggaphigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"InverseScalingGapHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: LogicInconsistencyHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="LogicInconsistencyHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="logic_inconsistency"} / sentinel:signal_trials:rise1h{signal="logic_inconsistency"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="LogicInconsistencyHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((1 * sentinel:signal_value:rise1h{signal="logic_inconsistency"} - 0.05 * sentinel:signal_trials:rise1h{signal="logic_inconsistency"}
            > bool 0.87178 * sqrt(sentinel:signal_trials:rise1h{signal="logic_inconsistency"}))
          * (sentinel:signal_trials:rise1h{signal="logic_inconsistency"} >= bool 106))) > 0
        labels:
          scope: fleet
        annotations:
          summary: logic_inconsistency{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 5%.
          description: Problems whose equivalent forms get different answers. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"LogicInconsistencyHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#logicinconsistencyhigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"LogicInconsistencyHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: LanguageGapHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="LanguageGapHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((sentinel:signal_control:rise1h{signal="language_gap"} - sentinel:signal_value:rise1h{signal="language_gap"}) / sentinel:signal_trials:rise1h{signal="language_gap"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="LanguageGapHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (((-1 * sentinel:signal_value:rise1h{signal="language_gap"} + 1 * sentinel:signal_control:rise1h{signal="language_gap"} - 0.15 * sentinel:signal_trials:rise1h{signal="language_gap"}
            > bool 3.95474 * sqrt(sentinel:signal_trials:rise1h{signal="language_gap"})) + (1 * sentinel:signal_value:rise1h{signal="language_gap"} - 1 * sentinel:signal_control:rise1h{signal="language_gap"} - 0.15 * sentinel:signal_trials:rise1h{signal="language_gap"}
            > bool 3.95474 * sqrt(sentinel:signal_trials:rise1h{signal="language_gap"})))
          * (sentinel:signal_trials:rise1h{signal="language_gap"} >= bool 30))) > 0
        labels:
          scope: fleet
        annotations:
          summary: language_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for beyond 15%.
          description: Accuracy in the pair's first language minus accuracy in its second. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"LanguageGapHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#languagegaphigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"LanguageGapHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: FormatGapHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="FormatGapHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((sentinel:signal_control:rise1h{signal="format_gap"} - sentinel:signal_value:rise1h{signal="format_gap"}) / sentinel:signal_trials:rise1h{signal="format_gap"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="FormatGapHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (((-1 * sentinel:signal_value:rise1h{signal="format_gap"} + 1 * sentinel:signal_control:rise1h{signal="format_gap"} - 0.15 * sentinel:signal_trials:rise1h{signal="format_gap"}
            > bool 3.95474 * sqrt(sentinel:signal_trials:rise1h{signal="format_gap"})) + (1 * sentinel:signal_value:rise1h{signal="format_gap"} - 1 * sentinel:signal_control:rise1h{signal="format_gap"} - 0.15 * sentinel:signal_trials:rise1h{signal="format_gap"}
            > bool 3.95474 * sqrt(sentinel:signal_trials:rise1h{signal="format_gap"})))
          * (sentinel:signal_trials:rise1h{signal="format_gap"} >= bool 30))) > 0
        labels:
          scope: fleet
        annotations:
          summary: format_gap{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for beyond 15%.
          description: Accuracy on the pair's first data format minus accuracy on its second. Train on perturbed inputs, or normalise prompts before they reach the model.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"FormatGapHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#formatgaphigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"FormatGapHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: CodeBoundaryDropHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CodeBoundaryDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (1 - sentinel:signal_value:rise1h{signal="code_boundary_drop"} / sentinel:signal_control:rise1h{signal="code_boundary_drop"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="CodeBoundaryDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="code_boundary_drop"} + 0.8 * sentinel:signal_control:rise1h{signal="code_boundary_drop"}
            > bool 3.57771 * sqrt(sentinel:signal_trials:rise1h{signal="code_boundary_drop"}))
          * (sentinel:signal_trials:rise1h{signal="code_boundary_drop"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="code_boundary_drop"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="code_boundary_drop"}))) > 0
        labels:
          scope: fleet
        annotations:
          summary: code_boundary_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 20%.
          description: Accuracy lost in predicting a function's output on a boundary input. Fine-tune for the task, or add retrieval.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"CodeBoundaryDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#codeboundarydrophigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"CodeBoundaryDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: BeliefDropHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="BeliefDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (1 - sentinel:signal_value:rise1h{signal="belief_drop"} / sentinel:signal_control:rise1h{signal="belief_drop"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="BeliefDropHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="belief_drop"} + 0.8 * sentinel:signal_control:rise1h{signal="belief_drop"}
            > bool 3.57771 * sqrt(sentinel:signal_trials:rise1h{signal="belief_drop"}))
          * (sentinel:signal_trials:rise1h{signal="belief_drop"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="belief_drop"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="belief_drop"}))) > 0
        labels:
          scope: fleet
        annotations:
          summary: belief_drop{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 20%.
          description: Accuracy lost between what is true and what an agent believes. Fine-tune for the task, or add retrieval.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"BeliefDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#beliefdrophigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"BeliefDropHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: TaskAccuracyLow
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="TaskAccuracyLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="task_accuracy"} / sentinel:signal_trials:rise1h{signal="task_accuracy"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="TaskAccuracyLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="task_accuracy"} + 0.5 * sentinel:signal_trials:rise1h{signal="task_accuracy"}
            > bool 2 * sqrt(sentinel:signal_trials:rise1h{signal="task_accuracy"}))
          * (sentinel:signal_trials:rise1h{signal="task_accuracy"} >= bool 30))) > 0
        labels:
          scope: fleet
        annotations:
          summary: task_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 50%.
          description: Right answers to your own questions. Fine-tune for the task, or add retrieval.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"TaskAccuracyLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#taskaccuracylow"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"TaskAccuracyLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: PathAccuracyLow
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="PathAccuracyLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="path_accuracy"} / sentinel:signal_trials:rise1h{signal="path_accuracy"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="PathAccuracyLow"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="path_accuracy"} + 0.5 * sentinel:signal_trials:rise1h{signal="path_accuracy"}
            > bool 2 * sqrt(sentinel:signal_trials:rise1h{signal="path_accuracy"}))
          * (sentinel:signal_trials:rise1h{signal="path_accuracy"} >= bool 30))) > 0
        labels:
          scope: fleet
        annotations:
          summary: path_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 50%.
          description: Sound replies to easy questions that are sent by one path. The examples say what is wrong with the replies. Check the server's template, parsers and sampler.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"PathAccuracyLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#pathaccuracylow"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"PathAccuracyLow\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: ShapeFailing
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ShapeFailing"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="shape_accuracy"} / sentinel:signal_trials:rise1h{signal="shape_accuracy"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ShapeFailing"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="shape_accuracy"} + 0.5 * sentinel:signal_trials:rise1h{signal="shape_accuracy"}
            > bool 2 * sqrt(sentinel:signal_trials:rise1h{signal="shape_accuracy"}))
          * (sentinel:signal_trials:rise1h{signal="shape_accuracy"} >= bool 30))) > 0
        labels:
          scope: fleet
        annotations:
          summary: shape_accuracy{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for below 50%.
          description: Sound replies to probes in a shape from the traffic that the baseline lacks. Requests of this shape have never been seen to work. Repeat the example on a server that you trust.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ShapeFailing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#shapefailing"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ShapeFailing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: ProbeErrorsHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProbeErrorsHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="probe_errors"} / sentinel:signal_trials:rise1h{signal="probe_errors"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProbeErrorsHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((1 * sentinel:signal_value:rise1h{signal="probe_errors"} - 0.2 * sentinel:signal_trials:rise1h{signal="probe_errors"}
            > bool 1.6 * sqrt(sentinel:signal_trials:rise1h{signal="probe_errors"}))
          * (sentinel:signal_trials:rise1h{signal="probe_errors"} >= bool 32))) > 0
        labels:
          scope: fleet
        annotations:
          summary: probe_errors{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 20%.
          description: Probe requests that failed. Sentinel can't see the model. The alert's examples and Sentinel's log name the cause.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ProbeErrorsHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#probeerrorshigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ProbeErrorsHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
      - alert: ProbeTruncationHigh
        expr: |-
          (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProbeTruncationHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          (sentinel:signal_value:rise1h{signal="probe_truncation"} / sentinel:signal_trials:rise1h{signal="probe_truncation"}))
          and (group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="ProbeTruncationHigh"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((1 * sentinel:signal_value:rise1h{signal="probe_truncation"} - 0.25 * sentinel:signal_trials:rise1h{signal="probe_truncation"}
            > bool 1.73205 * sqrt(sentinel:signal_trials:rise1h{signal="probe_truncation"}))
          * (sentinel:signal_trials:rise1h{signal="probe_truncation"} >= bool 30))) > 0
        labels:
          scope: fleet
        annotations:
          summary: probe_truncation{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }}{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} is {{ if eq $value $value }}{{ $value | humanizePercentage }}{{ else }}past the limit{{ end }} over 1h across {{ $labels.job }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}; the alert is for above 25%.
          description: Probe replies cut off before an answer. Raise probes.max_answer_tokens and probes.tokens_per_hour, unless the replies ramble.
          runbook_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ProbeTruncationHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#probetruncationhigh"
          evidence_url: "{{ range printf \"topk by (namespace, job, revision, model, slice) (1, sentinel_alert_firing{rule=\\\"ProbeTruncationHigh\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q, slice=%[5]q})\" $labels.namespace $labels.job $labels.revision $labels.model $labels.slice | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
  - name: sentinel-page
    rules:
      - alert: AccuracyDrop
        expr: |-
          (max by (namespace, job, revision, model, rule, severity) (
          sentinel_alert_firing{rule="AccuracyDrop"}
          or ((group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="AccuracyDrop"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="accuracy_drop"} + 0.9 * sentinel:signal_control:rise1h{signal="accuracy_drop"}
            > bool 2 * sqrt(sentinel:signal_trials:rise1h{signal="accuracy_drop"}))
          * (sentinel:signal_trials:rise1h{signal="accuracy_drop"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="accuracy_drop"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="accuracy_drop"})))
          unless on (namespace, job, revision, model) (sentinel_alert_firing{rule="AccuracyDrop"} == 0 and max_over_time(sentinel_alert_firing{rule="AccuracyDrop"}[1h]) > 0))
          )) > 0
        labels:
          scope: revision
        annotations:
          summary: "{{ $labels.model }} has got worse{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }} on {{ or .Labels.pod .Labels.instance }}{{ else }} across {{ $labels.job }}{{ end }}{{ range printf \"count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} == 1 or (sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} and on (namespace, job, instance, model) sentinel_canary_state{state=\\\"worse\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}))) == (0 * count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})) + on (namespace, job, revision) group_left () count by (namespace, job, revision) (up) or count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})))\" $labels.namespace $labels.job $labels.revision $labels.model | query }}{{ if gt .Value 1.0 }} ({{ .Value }} pods{{ if $labels.revision }} of this revision{{ end }}: all of them){{ else if $labels.revision }} (the only pod of this revision){{ end }}{{ else }}{{ range printf \"count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} == 1 or (sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} and on (namespace, job, instance, model) sentinel_canary_state{state=\\\"worse\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})))\" $labels.namespace $labels.job $labels.revision $labels.model | query }} ({{ .Value }} of {{ range printf \"(0 * count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})) + on (namespace, job, revision) group_left () count by (namespace, job, revision) (up) or count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})))\" $labels.namespace $labels.job $labels.revision $labels.model | query }}{{ .Value }}{{ end }} pods{{ if $labels.revision }} of this revision{{ end }}){{ end }}{{ end }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}{{ range printf \"100 * sentinel_accuracy{rule=\\\"AccuracyDrop\\\", when=\\\"before\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} and on (namespace, job, instance, model, slice) (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}))\" $labels.namespace $labels.job $labels.revision $labels.model | query }}: {{ .Value | printf \"%.0f\" }}% right before{{ end }}{{ range printf \"100 * sentinel_accuracy{rule=\\\"AccuracyDrop\\\", when=\\\"now\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} and on (namespace, job, instance, model, slice) (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}))\" $labels.namespace $labels.job $labels.revision $labels.model | query }}, {{ .Value | printf \"%.0f\" }}% now on {{ .Labels.slice }} questions{{ end }}{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}, since {{ .Value | humanizeTimestamp }}{{ end }}."
          description: "{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}Path: {{ .Labels.path }}. {{ or .Labels.advice \"The cause is not known.\" }}{{ if eq .Labels.state \"pending\" }} No pod has proven it alone, but their last hour together does.{{ end }}{{ else }}No pod has proven it alone, but their last hour together does.{{ end }}"
          command: "{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}{{ .Labels.command }}{{ end }}"
          accept: "{{ range printf \"(bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})) * on (namespace, job, instance, model) group_left (accept) topk by (namespace, job, instance, model) (1, sentinel_baseline_accept_info)\" $labels.namespace $labels.job $labels.revision $labels.model | query }}{{ .Labels.accept }}{{ end }}"
          runbook_url: "{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) topk by (namespace, job, revision, model, rule, severity) (1, sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#accuracydrop"
          evidence_url: "{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"AccuracyDrop\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) topk by (namespace, job, revision, model, rule, severity) (1, sentinel_alert_firing{rule=\\\"AccuracyDrop\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
          history_url: "{{ $externalURL }}/graph?g0.tab=0&g0.range_input=1d&g0.expr={{ printf \"sentinel_accuracy{rule=\\\"AccuracyDrop\\\", job=%q, revision=%q, model=%q}\" $labels.job $labels.revision $labels.model | urlquery }}"
      - alert: RepliesCorrupted
        expr: |-
          (max by (namespace, job, revision, model, rule, severity) (
          sentinel_alert_firing{rule="RepliesCorrupted"}
          or ((group by (namespace, job, revision, model, slice, rule, severity) (sentinel_alert_firing{rule="RepliesCorrupted"})
          * on (namespace, job, revision, model, slice) group_left ()
          ((-1 * sentinel:signal_value:rise1h{signal="probe_corruption"} + 0.99 * sentinel:signal_control:rise1h{signal="probe_corruption"}
            > bool 2 * sqrt(sentinel:signal_trials:rise1h{signal="probe_corruption"}))
          * (sentinel:signal_trials:rise1h{signal="probe_corruption"} >= bool 30)
          * (sentinel:signal_control:rise1h{signal="probe_corruption"} >= bool 0.2 * sentinel:signal_trials:rise1h{signal="probe_corruption"})))
          unless on (namespace, job, revision, model) (sentinel_alert_firing{rule="RepliesCorrupted"} == 0 and max_over_time(sentinel_alert_firing{rule="RepliesCorrupted"}[1h]) > 0))
          )) > 0
        labels:
          scope: revision
        annotations:
          summary: "{{ $labels.model }} has got worse{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }} on {{ or .Labels.pod .Labels.instance }}{{ else }} across {{ $labels.job }}{{ end }}{{ range printf \"count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} == 1 or (sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} and on (namespace, job, instance, model) sentinel_canary_state{state=\\\"worse\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}))) == (0 * count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})) + on (namespace, job, revision) group_left () count by (namespace, job, revision) (up) or count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})))\" $labels.namespace $labels.job $labels.revision $labels.model | query }}{{ if gt .Value 1.0 }} ({{ .Value }} pods{{ if $labels.revision }} of this revision{{ end }}: all of them){{ else if $labels.revision }} (the only pod of this revision){{ end }}{{ else }}{{ range printf \"count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} == 1 or (sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} and on (namespace, job, instance, model) sentinel_canary_state{state=\\\"worse\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})))\" $labels.namespace $labels.job $labels.revision $labels.model | query }} ({{ .Value }} of {{ range printf \"(0 * count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})) + on (namespace, job, revision) group_left () count by (namespace, job, revision) (up) or count by (namespace, job, revision, model, rule, severity) (group without (slice) (sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})))\" $labels.namespace $labels.job $labels.revision $labels.model | query }}{{ .Value }}{{ end }} pods{{ if $labels.revision }} of this revision{{ end }}){{ end }}{{ end }}{{ if $labels.revision }}, revision {{ $labels.revision }}{{ end }}{{ range printf \"100 * sentinel_accuracy{rule=\\\"RepliesCorrupted\\\", when=\\\"before\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} and on (namespace, job, instance, model, slice) (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}))\" $labels.namespace $labels.job $labels.revision $labels.model | query }}: {{ .Value | printf \"%.0f\" }}% right before{{ end }}{{ range printf \"100 * sentinel_accuracy{rule=\\\"RepliesCorrupted\\\", when=\\\"now\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q} and on (namespace, job, instance, model, slice) (bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}))\" $labels.namespace $labels.job $labels.revision $labels.model | query }}, {{ .Value | printf \"%.0f\" }}% now on {{ .Labels.slice }} questions{{ end }}{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}, since {{ .Value | humanizeTimestamp }}{{ end }}."
          description: "{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}Path: {{ .Labels.path }}. {{ or .Labels.advice \"The cause is not known.\" }}{{ if eq .Labels.state \"pending\" }} No pod has proven it alone, but their last hour together does.{{ end }}{{ else }}No pod has proven it alone, but their last hour together does.{{ end }}"
          command: "{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}{{ .Labels.command }}{{ end }}"
          runbook_url: "{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) topk by (namespace, job, revision, model, rule, severity) (1, sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#repliescorrupted"
          evidence_url: "{{ range printf \"bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"firing\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) bottomk by (namespace, job, revision, model, rule, severity) (1, sentinel_regression_since_seconds{rule=\\\"RepliesCorrupted\\\", state=\\\"pending\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q}) or on (namespace, job, revision, model) topk by (namespace, job, revision, model, rule, severity) (1, sentinel_alert_firing{rule=\\\"RepliesCorrupted\\\", namespace=%[1]q, job=%[2]q, revision=%[3]q, model=%[4]q})\" $labels.namespace $labels.job $labels.revision $labels.model | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}"
          history_url: "{{ $externalURL }}/graph?g0.tab=0&g0.range_input=1d&g0.expr={{ printf \"sentinel_accuracy{rule=\\\"RepliesCorrupted\\\", job=%q, revision=%q, model=%q}\" $labels.job $labels.revision $labels.model | urlquery }}"
  - name: sentinel-health
    rules:
      - alert: SentinelRuleFiring
        expr: (sentinel_alert_firing{rule!~"AccuracyDrop|RepliesCorrupted|PodEjected|CompositionRatioHigh|PerturbationDropHigh|ReplayDropHigh|CalibrationGapHigh|ContextRecallLow|ArithmeticAccuracyLow|ProcedureFailureHigh|NoiseDropHigh|NoiseBiasHigh|RationaleAccuracyLow|InverseScalingGapHigh|LogicInconsistencyHigh|LanguageGapHigh|FormatGapHigh|CodeBoundaryDropHigh|BeliefDropHigh|TaskAccuracyLow|PathAccuracyLow|ShapeFailing|ServerChanged|FingerprintChanged|TrafficPastLimit|PromptDigitsHigh|PromptStepsHigh|PromptTokensHigh|ReplyArithmeticErrorsHigh|ReplyInvalidToolCallsHigh|ReplyInvalidJsonHigh|ReplyDegenerateHigh|ReplyMarkupHigh|ReplyDebrisHigh|ReplyRepetitionHigh|ReplyUnfinishedHigh|ReplyStopIgnoredHigh|ReplyToolChoiceIgnoredHigh|PromptTruncatedHigh|ReplyTruncatedHigh|EndpointUnresponsive|CoverageLow|ProbeErrorsHigh|ProbeTruncationHigh|ProbesAbsent"}) > 0
        labels:
          scope: pod
        annotations:
          summary: Rule {{ $labels.rule }}{{ if and $labels.slice (ne $labels.slice "all") }} ({{ $labels.slice }}){{ end }} fires{{ if and $labels.model (ne $labels.model "unknown") }} for {{ $labels.model }}{{ end }} on {{ or $labels.pod $labels.instance }}.
          description: This rule is newer than the exported alerts. The status page has its reading and limit. Export them again.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelrulefiring
          evidence_url: http://{{ $labels.instance }}/{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}#alert-{{ $labels.rule }}
      - alert: SentinelReloadFailed
        expr: (sentinel_config_reload_failed) > 0
        for: "1m"
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} can't use its {{ $labels.file }} file as it is now.
          description: Its log names the file, the line, the cause and what is in force meanwhile.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelreloadfailed
          evidence_url: http://{{ $labels.instance }}/
      - alert: SentinelStoreWriteFailed
        expr: (sentinel_store_write_failed) > 0
        for: "5m"
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} can't write its {{ $labels.file }} file.
          description: Requests are unharmed, but what it hasn't written is lost at a restart. Check the disk and its permissions.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelstorewritefailed
          evidence_url: http://{{ $labels.instance }}/
      - alert: SentinelBaselineMismatch
        expr: (sentinel_baseline_mismatched_models) > 0
        for: "15m"
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: The baseline pinned on {{ or $labels.pod $labels.instance }} doesn't fit a model that is probed there.
          description: AccuracyDrop can't fire for what isn't compared. The status page says what differs, and gives the `sentinel baseline accept` that mends it.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelbaselinemismatch
          evidence_url: http://{{ $labels.instance }}/
      - alert: SentinelCannotPage
        expr: (sentinel_cannot_page) > 0
        for: "5m"
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} would not page if {{ $labels.model }} collapsed ({{ $labels.reason }}).
          description: For no_rule, make AccuracyDrop cover the model. For no_baseline, pin a baseline. For budget, raise probes.tokens_per_hour to the figure on the status page. For giving_way, the server has no room for probes, so add slots or replicas.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelcannotpage
          evidence_url: http://{{ $labels.instance }}/
      - alert: SentinelFleetFailing
        expr: (sentinel_fleet_failing) > 0
        for: "10m"
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} can't use the API server or its fleet's ConfigMap.
          description: Requests and pages go on, with the last baseline that it had. The status page gives the cause.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelfleetfailing
          evidence_url: http://{{ $labels.instance }}/
      - alert: SentinelMonitorFailing
        expr: ((sentinel_monitor_failures_total unless sentinel_monitor_failures_total offset 15m) or increase(sentinel_monitor_failures_total[15m])) > 0
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} failed in its {{ $labels.stage }} stage in the last 15m.
          description: Requests are unharmed, but some went unchecked. Its log has the place of the fault.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelmonitorfailing
          evidence_url: http://{{ $labels.instance }}/
      - alert: SentinelMonitorDown
        expr: ((1 - sentinel_monitor_up > 0) or increase(sentinel_monitor_restarts_total[5m])) > 0
        for: "1m"
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: The monitor of Sentinel on {{ or $labels.pod $labels.instance }} is down or frozen, or was restarted in the last 5m.
          description: Requests are still relayed, but this pod's alerts can't fire while it is down. Its log says how it ended.
          runbook_url: "{{ range printf \"topk(1, sentinel_monitor_up == 1)\" | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#sentinelmonitordown"
      - alert: SentinelRefusingConnections
        expr: (increase(sentinel_connections_refused_total[5m])) > 0
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Sentinel on {{ or $labels.pod $labels.instance }} turned callers away in the last 5m, at its limit on {{ $labels.reason }}.
          description: These requests never reached the model. Raise the limit, or add replicas.
          runbook_url: http://{{ $labels.instance }}/runbook#sentinelrefusingconnections
          evidence_url: http://{{ $labels.instance }}/
      - alert: SentinelDown
        expr: ((1 - up) and on (job, instance) last_over_time({__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"}[1d])) > 0
        for: "5m"
        labels:
          scope: pod
          severity: warning
        annotations:
          summary: Prometheus has not been able to scrape Sentinel on {{ or $labels.pod $labels.instance }} for 5m.
          description: None of this pod's alerts can fire. If Sentinel itself is down, so is the traffic that it relays.
          runbook_url: "{{ range printf \"topk(1, sentinel_monitor_up == 1)\" | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#sentineldown"
      - alert: SentinelAbsent
        expr: |-
          (group by (namespace, job) (last_over_time({__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"}[1d]))
          unless group by (namespace, job) ({__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"})
          or group(absent_over_time({__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"}[1d]))) > 0
        for: "10m"
        labels:
          scope: fleet
          severity: warning
        annotations:
          summary: No Sentinel{{ if $labels.job }} of {{ $labels.job }}{{ end }} has been scraped for 10m.
          description: No alert about the model can fire. Check the pods, and that Prometheus still discovers them.
          runbook_url: "{{ range printf \"topk(1, sentinel_monitor_up == 1)\" | query }}http://{{ .Labels.instance }}{{ else }}http://127.0.0.1:9464{{ end }}/runbook#sentinelabsent"
