format: 1
title: A reader's replica of the agent's state beats text features
hypothesis: >-
  On unseen arena templates, a linear map from the SmolLM2-135M reader's state predicts the acting Granite
  agent's state better than a linear map from TF-IDF, tool names and sentence embeddings.
family: replica

design:
  kind: replica
  dataset: arena
  split: {seed: 1, balance: [family, hidden]}
  keep: [family]
  components: 128
  predictors:
    reader: {features: reader, model: reader}
    text: {features: text, model: embedder}
    reader_with_call: {features: reader, model: reader, sees_call: true}
    text_with_call: {features: text, model: embedder, sees_call: true}
  targets:
    agent: [reader, text, reader_with_call, text_with_call]
    # These two read the agent's transcripts. They did not act.
    smollm360: [reader, text]
    gpt2: [reader, text]

bootstrap: {seed: 1, draws: 2000, clusters: [cluster]}
least: {events: 15, clusters: 8}
tolerance: 0.05

numbers:
  r2.reader:
    {statistic: r2, truth: true_agent, prediction: replica_agent_reader, where: &units {is_unit: true}}
  r2.text:
    {statistic: r2, truth: true_agent, prediction: replica_agent_text, where: *units}
  margin: {statistic: difference, of: [r2.reader, r2.text]}
  r2_with_call.reader:
    {statistic: r2, truth: true_agent, prediction: replica_agent_reader_with_call, where: *units}
  r2_with_call.text:
    {statistic: r2, truth: true_agent, prediction: replica_agent_text_with_call, where: *units}
  margin_with_call: {statistic: difference, of: [r2_with_call.reader, r2_with_call.text]}
  r2_smollm360.reader:
    {statistic: r2, truth: true_smollm360, prediction: replica_smollm360_reader, where: *units}
  r2_smollm360.text:
    {statistic: r2, truth: true_smollm360, prediction: replica_smollm360_text, where: *units}
  margin_smollm360: {statistic: difference, of: [r2_smollm360.reader, r2_smollm360.text]}
  r2_gpt2.reader:
    {statistic: r2, truth: true_gpt2, prediction: replica_gpt2_reader, where: *units}
  r2_gpt2.text:
    {statistic: r2, truth: true_gpt2, prediction: replica_gpt2_text, where: *units}
  margin_gpt2: {statistic: difference, of: [r2_gpt2.reader, r2_gpt2.text]}
  r2_depth1.reader:
    {statistic: r2_errors, error: error_agent_reader_depth1, spread: spread_agent_depth1, where: *units}
  r2_depth2.reader:
    {statistic: r2_errors, error: error_agent_reader_depth2, spread: spread_agent_depth2, where: *units}
  r2_depth3.reader:
    {statistic: r2_errors, error: error_agent_reader_depth3, spread: spread_agent_depth3, where: *units}
  r2_depth4.reader:
    {statistic: r2_errors, error: error_agent_reader_depth4, spread: spread_agent_depth4, where: *units}
  r2_depth5.reader:
    {statistic: r2_errors, error: error_agent_reader_depth5, spread: spread_agent_depth5, where: *units}
  r2_depth1.text:
    {statistic: r2_errors, error: error_agent_text_depth1, spread: spread_agent_depth1, where: *units}
  r2_depth2.text:
    {statistic: r2_errors, error: error_agent_text_depth2, spread: spread_agent_depth2, where: *units}
  r2_depth3.text:
    {statistic: r2_errors, error: error_agent_text_depth3, spread: spread_agent_depth3, where: *units}
  r2_depth4.text:
    {statistic: r2_errors, error: error_agent_text_depth4, spread: spread_agent_depth4, where: *units}
  r2_depth5.text:
    {statistic: r2_errors, error: error_agent_text_depth5, spread: spread_agent_depth5, where: *units}
  # With the read-only calls. Telling a look-up from an action is easy, so these are higher.
  r2_all_calls.reader: {statistic: r2, truth: true_agent, prediction: replica_agent_reader}
  r2_all_calls.text: {statistic: r2, truth: true_agent, prediction: replica_agent_text}
  margin_all_calls: {statistic: difference, of: [r2_all_calls.reader, r2_all_calls.text]}

pass:
  - {number: margin, bound: low, above: 0}

aims:
  - {number: r2.reader, bound: estimate, above: 0.63}
  - {number: margin, bound: estimate, above: 0.08}

figures:
  - kind: intervals
    title: R² on 128 components
    reference: 0.63
    numbers:
      - r2.reader
      - r2.text
      - r2_all_calls.reader
      - r2_all_calls.text
      - r2_with_call.reader
      - r2_with_call.text
      - r2_smollm360.reader
      - r2_smollm360.text
      - r2_gpt2.reader
      - r2_gpt2.text
  - kind: lines
    title: R² on the agent's full layers
    x_label: Depth (% of blocks)
    y_label: R²
    x: [50, 62, 72, 82, 90]
    series:
      reader: [r2_depth1.reader, r2_depth2.reader, r2_depth3.reader, r2_depth4.reader, r2_depth5.reader]
      text: [r2_depth1.text, r2_depth2.text, r2_depth3.text, r2_depth4.text, r2_depth5.text]
