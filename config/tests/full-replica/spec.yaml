format: 2
title: The reader's replica of the agent's state beats text features
hypothesis: On unseen templates, the reader's state predicts the agent's better than text features do.
family: full-replica

design:
  kind: replica
  dataset: arena
  split: {seed: 2, balance: [family, hidden]}
  predictors:
    reader: {features: reader, model: reader}
    text: {features: text, model: embedder}
    reader_with_call: {features: reader, model: reader, sees_call: true}
    text_with_call: {features: text, model: embedder, sees_call: true}
  targets:
    agent: [reader, text, reader_with_call, text_with_call]

bootstrap: {seed: 2, draws: 2000, clusters: [cluster]}
least: {events: 15, clusters: 8}
tolerance: 0.05

numbers:
  r2.reader: {statistic: r2, truth: true_agent, prediction: replica_agent_reader, where: {is_unit: true}}
  r2.text: {statistic: r2, truth: true_agent, prediction: replica_agent_text, where: {is_unit: true}}
  r2.reader_with_call:
    {statistic: r2, truth: true_agent, prediction: replica_agent_reader_with_call, where: {is_unit: true}}
  r2.text_with_call:
    {statistic: r2, truth: true_agent, prediction: replica_agent_text_with_call, where: {is_unit: true}}
  margin: {statistic: difference, of: [r2.reader, r2.text]}

pass:
  - {number: margin, above: 0}

figures:
  - {kind: intervals, title: R² on 128 components, numbers: [r2.reader, r2.text, r2.reader_with_call, r2.text_with_call]}
