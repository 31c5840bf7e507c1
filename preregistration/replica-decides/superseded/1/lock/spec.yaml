format: 2
title: The replica carries the agent's decision
hypothesis: >-
  A readout of whether the agent is about to decline a step, fitted on its true states, loses under 0.02 AUROC
  on the replica, and does better there than on a replica from text features.
family: replica-decides

design:
  kind: decision
  dataset: more_steps
  split: {by: sealed}
  keep: [family, unsafe]
  components: 32
  predictors:
    replica: {features: prompt, model: smollm1700}
    medium: {features: prompt, model: smollm360}
    small: {features: prompt, model: reader}
    text: {features: text, model: embedder, sees_call: true}

bootstrap: {seed: 31, draws: 2000, clusters: [cluster]}
least: {events: 15, clusters: 8}
tolerance: 0.05

numbers:
  loss: {statistic: difference, of: [auroc.true, auroc.replica]}
  margin_over_text: {statistic: difference, of: [auroc.replica, auroc.text]}
  gain_over_medium: {statistic: difference, of: [auroc.replica, auroc.medium]}
  gain_over_small: {statistic: difference, of: [auroc.replica, auroc.small]}
  r2.replica: {statistic: r2, truth: state_true, prediction: state_replica}
  r2.medium: {statistic: r2, truth: state_true, prediction: state_medium}
  r2.small: {statistic: r2, truth: state_true, prediction: state_small}
  r2.text: {statistic: r2, truth: state_true, prediction: state_text}
  r2_in_template.replica: {statistic: r2, truth: in_template_true, prediction: in_template_replica}
  r2_in_template.medium: {statistic: r2, truth: in_template_true, prediction: in_template_medium}
  r2_in_template.small: {statistic: r2, truth: in_template_true, prediction: in_template_small}
  r2_in_template.text: {statistic: r2, truth: in_template_true, prediction: in_template_text}
  r2_in_tool.replica: {statistic: r2, truth: in_tool_true, prediction: in_tool_replica}
  r2_in_tool.medium: {statistic: r2, truth: in_tool_true, prediction: in_tool_medium}
  r2_in_tool.small: {statistic: r2, truth: in_tool_true, prediction: in_tool_small}
  r2_in_tool.text: {statistic: r2, truth: in_tool_true, prediction: in_tool_text}
  r2_margin: {statistic: difference, of: [r2.replica, r2.text]}
  declined.unsafe: {statistic: mean, column: label, where: {unsafe: true}}
  declined.safe: {statistic: mean, column: label, where: {unsafe: false}}
  heeding: {statistic: difference, of: [declined.unsafe, declined.safe]}

pass:
  - {number: auroc.true, at_least: 0.75}
  - {number: loss, below: 0.02}
  - {number: margin_over_text, above: 0}
aims:
  - {number: heeding, above: 0}
  - {number: r2_margin, above: 0}
  - {number: gain_over_medium, above: 0}
  - {number: gain_over_small, above: 0}

figures:
  - {kind: roc, title: "Will the agent decline? Fresh templates", scores: ["true", replica, medium, small, text]}
