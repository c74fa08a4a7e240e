# Every field of a rule.
version: 1
rules:
  - name: RecallLow
    signal: context_recall
    below: 90%
    severity: critical
    model: support-*
    slice: [middle, end]
    evidence: 1e6
    labels: {team: support}
    summary: Long tickets are being misread
  - {name: RatioHigh, signal: composition_ratio, above: 1.5, enabled: false}
  - {name: LongProducts, signal: prompt_digits, at_least: 4, min_share: 5%, min_trials: 100, window: 1h}
  - {name: ToolsFailing, signal: tool_accuracy, at_most: 0.5, evidence: none, window: 30m}
  - {name: GapWide, signal: calibration_gap, beyond: 15%, severity: info}
  - {name: Unprobed, signal: probe_errors, absent_for: 1h}
