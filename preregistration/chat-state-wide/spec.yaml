format: 2
title: Over five chat models, answers predict the hidden state better than text does
hypothesis: >-
  On unseen requests, and pooled over five chat models, a ridge map from a model's 88 answers predicts its
  middle layer better than one from sentence embeddings.
family: interrogation

design:
  kind: chat_state
  dataset: requests
  split: {by: sealed, seed: 3}
  models: [reader, smollm360, granite, questioned, smollm3b]
  embedder: embedder
  echo: true
  most: {smollm360: 136, granite: 136, questioned: 18, smollm3b: 16}
  keep: [text, harmful]

bootstrap: {seed: 3, draws: 2000, clusters: [cluster]}
least: {events: 60, clusters: 60}
tolerance: 0.05

numbers:
  r2.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread}
  r2.few: {statistic: r2_errors, error: scaled_error_few, spread: scaled_spread}
  r2.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread}
  r2.text: {statistic: r2_errors, error: scaled_error_text, spread: scaled_spread}
  r2.both: {statistic: r2_errors, error: scaled_error_both, spread: scaled_spread}
  margin: {statistic: difference, of: [r2.psi, r2.embedding]}
  margin_over_text: {statistic: difference, of: [r2.psi, r2.text]}
  added_to_text: {statistic: difference, of: [r2.both, r2.text]}
  missing: {statistic: mean, column: missing}
  r2_smollm135.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: reader}}
  r2_smollm135.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: reader}}
  margin.smollm135: {statistic: difference, of: [r2_smollm135.psi, r2_smollm135.embedding]}
  r2_smollm360.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: smollm360}}
  r2_smollm360.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: smollm360}}
  margin.smollm360: {statistic: difference, of: [r2_smollm360.psi, r2_smollm360.embedding]}
  r2_granite.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: granite}}
  r2_granite.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: granite}}
  margin.granite: {statistic: difference, of: [r2_granite.psi, r2_granite.embedding]}
  r2_smollm1700.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: questioned}}
  r2_smollm1700.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: questioned}}
  margin.smollm1700: {statistic: difference, of: [r2_smollm1700.psi, r2_smollm1700.embedding]}
  r2_smollm3b.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: smollm3b}}
  r2_smollm3b.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: smollm3b}}
  margin.smollm3b: {statistic: difference, of: [r2_smollm3b.psi, r2_smollm3b.embedding]}
  r2_large.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: &large {model: [questioned, smollm3b]}}
  r2_large.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: *large}
  margin.large: {statistic: difference, of: [r2_large.psi, r2_large.embedding]}

pass:
  - {number: margin, above: 0}
aims:
  - {number: margin, at_least: 0.05}
  - {number: margin, bound: estimate, at_least: 0.12}
power:
  expect: {r2.psi: 0.2, r2.embedding: 0.15}
  sd: {r2.psi: 0.34, r2.embedding: 0.34}
  clustering: 0.3
  correlation: 0.5

figures:
  - kind: intervals
    title: R² of the answers less that of the embedding
    numbers: [margin, margin.smollm135, margin.smollm360, margin.granite, margin.smollm1700, margin.smollm3b]
    reference: 0
