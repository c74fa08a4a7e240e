# Sentinel's default rules. To change some, pass --rules a file that says `extends: default` and lists only the
# names and fields that differ. It reloads when it changes. `sentinel rules check FILE` checks it. See docs/rules.md.
#
# A rule is judged for each model and slice, and fires only once the evidence shows that its limit is crossed.
#   critical: worse than the baseline.   warning: a weakness, or lost sight.   info: describes, needs no action.
version: 1
rules:
  # The two rules that page. The model has got worse; this limit is also that of every gate.
  - name: AccuracyDrop
    signal: accuracy_drop
    above: 10%
    severity: critical
  # Some replies are garbage, or another caller's.
  - name: RepliesCorrupted
    signal: probe_corruption
    above: 1%
    evidence: 1e8
    severity: critical

  # With fleet.max_ejected, a pod that pages has left its Service.
  - {name: PodEjected, signal: pod_ejected, above: 0%, evidence: none, window: 15s, severity: warning}

  # The core probes.
  - name: CompositionRatioHigh  # accuracy on the hops alone, over accuracy on the whole question
    signal: composition_ratio
    above: 1.5
    severity: warning
    summary: Multi-step answers need human review
  - name: PerturbationDropHigh  # for any kind of rewording
    signal: perturbation_drop
    above: 10%
    severity: warning
  - name: ReplayDropHigh  # the same, on sampled live requests
    signal: replay_drop
    above: 10%
    severity: warning
  - name: CalibrationGapHigh  # too confident, or not confident enough
    signal: calibration_gap
    beyond: 15%
    severity: warning
  - name: ContextRecallLow  # at the start, the middle or the end, at one length, or at one position in one length
    signal: context_recall
    below: 80%
    severity: warning
  - name: ArithmeticAccuracyLow  # only at sizes that live traffic asks for
    signal: arithmetic_accuracy
    slice: live_*
    below: 80%
    severity: warning

  # The other probes. AccuracyDrop covers tools and space.
  - {name: ProcedureFailureHigh, signal: procedure_failure, above: 20%, severity: warning}
  - {name: NoiseDropHigh, signal: noise_drop, above: 10%, severity: warning}
  - {name: NoiseBiasHigh, signal: noise_bias, above: 10%, severity: warning}
  - {name: RationaleAccuracyLow, signal: rationale_accuracy, below: 80%, severity: warning}
  - {name: InverseScalingGapHigh, signal: inverse_scaling_gap, above: 15%, severity: warning}
  - {name: LogicInconsistencyHigh, signal: logic_inconsistency, above: 5%, severity: warning}
  - {name: LanguageGapHigh, signal: language_gap, beyond: 15%, severity: warning}
  - {name: FormatGapHigh, signal: format_gap, beyond: 15%, severity: warning}
  - {name: CodeBoundaryDropHigh, signal: code_boundary_drop, above: 20%, severity: warning}
  - {name: BeliefDropHigh, signal: belief_drop, above: 20%, severity: warning}
  # For each group of your own tasks. Raise it to what a launch must reach.
  - {name: TaskAccuracyLow, signal: task_accuracy, below: 50%, severity: warning}
  # For a path that the baseline lacks, or callers' own sampling settings. AccuracyDrop covers the rest.
  - {name: PathAccuracyLow, signal: path_accuracy, below: 50%, severity: warning}
  # For a shape from the traffic that has never been seen to work. One that has joins the baseline.
  - {name: ShapeFailing, signal: shape_accuracy, below: 50%, evidence: 100, severity: warning}

  # The server replies otherwise than its baseline did; the slice is the likely cause. Change is not harm.
  - {name: ServerChanged, signal: server_change, above: 0%, evidence: none, window: 1h, severity: warning}
  - {name: FingerprintChanged, signal: fingerprint_change, above: 0%, evidence: none, window: 1h, severity: info}

  # Users ask for more digits, steps or context than this model gets 80% right.
  - {name: TrafficPastLimit, signal: traffic_past_limit, above: 5%, evidence: none, window: 15s, severity: warning}
  # The same against fixed numbers. One request in the window is enough, unless min_share asks for more.
  - {name: PromptDigitsHigh, signal: prompt_digits, at_least: 4, window: 15m, severity: info}
  - {name: PromptStepsHigh, signal: prompt_steps, above: 3, window: 15m, severity: info}
  - {name: PromptTokensHigh, signal: prompt_tokens, above: 4096, window: 15m, severity: info}

  # Live replies. One caller's retries are not independent trials, and a busy service sees millions a day,
  # so these ask for more evidence than the default of 10000. With `rise`, they also warn at that many times the
  # model's usual rate.
  - {name: ReplyArithmeticErrorsHigh, signal: reply_arithmetic_errors, above: 10%, evidence: 1e9, severity: warning}
  - {name: ReplyInvalidToolCallsHigh, signal: reply_invalid_tool_calls, above: 10%, rise: 3, evidence: 1e9, severity: warning}
  - {name: ReplyInvalidJsonHigh, signal: reply_invalid_json, above: 10%, rise: 3, evidence: 1e9, severity: warning}
  - {name: ReplyDegenerateHigh, signal: reply_degenerate, above: 10%, rise: 3, evidence: 1e9, severity: warning}
  - {name: ReplyMarkupHigh, signal: reply_markup, above: 10%, rise: 3, evidence: 1e9, severity: warning}
  - {name: ReplyDebrisHigh, signal: reply_debris, above: 10%, rise: 3, evidence: 1e9, severity: warning}
  - {name: ReplyRepetitionHigh, signal: reply_repetition, above: 10%, rise: 3, evidence: 1e9, severity: warning}
  - {name: ReplyUnfinishedHigh, signal: reply_unfinished, above: 10%, rise: 3, evidence: 1e9, severity: warning}
  - {name: ReplyStopIgnoredHigh, signal: reply_stop_ignored, above: 10%, evidence: 1e9, severity: warning}
  - {name: ReplyToolChoiceIgnoredHigh, signal: reply_tool_choice_ignored, above: 10%, evidence: 1e9, severity: warning}
  - {name: PromptTruncatedHigh, signal: prompt_truncated, above: 5%, evidence: 1e9, severity: warning}
  # Callers choose their own token limits, and some cut replies short on purpose.
  - {name: ReplyTruncatedHigh, signal: reply_truncated, above: 50%, evidence: 1e9, severity: info}

  # Sentinel's own sight: silence is never health.
  - {name: EndpointUnresponsive, signal: endpoint_unresponsive, above: 0%, evidence: none, window: 30s, severity: warning}
  # While it fires, a canary doesn't pass.
  - {name: CoverageLow, signal: traffic_covered, below: 90%, evidence: none, window: 15s, severity: warning}
  - {name: ProbeErrorsHigh, signal: probe_errors, above: 20%, severity: warning}
  - {name: ProbeTruncationHigh, signal: probe_truncation, above: 25%, severity: warning}
  - {name: ProbesAbsent, signal: probe_errors, absent_for: 30m, severity: warning}
