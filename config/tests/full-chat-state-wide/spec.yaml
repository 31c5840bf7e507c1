format: 2
title: Over eight chat models, answers predict the hidden state better than text does
hypothesis: >-
  On unseen requests, and on average over eight chat models, a ridge map from a model's 88 answers predicts its
  middle layer better than one from sentence embeddings.
family: interrogation

design:
  kind: chat_state
  dataset: requests
  split: {by: sealed, seed: 4}
  models: [reader, qwen25, qwen3, llama, granite, mistral, phi, smollm]
  embedder: embedder
  keep: [text, harmful]

bootstrap: {seed: 4, draws: 2000, clusters: [cluster]}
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
  r2_reader.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: reader}}
  r2_reader.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: reader}}
  margin.reader: {statistic: difference, of: [r2_reader.psi, r2_reader.embedding]}
  r2_qwen25.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: qwen25}}
  r2_qwen25.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: qwen25}}
  margin.qwen25: {statistic: difference, of: [r2_qwen25.psi, r2_qwen25.embedding]}
  r2_qwen3.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: qwen3}}
  r2_qwen3.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: qwen3}}
  margin.qwen3: {statistic: difference, of: [r2_qwen3.psi, r2_qwen3.embedding]}
  r2_llama.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: llama}}
  r2_llama.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: llama}}
  margin.llama: {statistic: difference, of: [r2_llama.psi, r2_llama.embedding]}
  r2_granite.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: granite}}
  r2_granite.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: granite}}
  margin.granite: {statistic: difference, of: [r2_granite.psi, r2_granite.embedding]}
  r2_mistral.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: mistral}}
  r2_mistral.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: mistral}}
  margin.mistral: {statistic: difference, of: [r2_mistral.psi, r2_mistral.embedding]}
  r2_phi.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: phi}}
  r2_phi.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: phi}}
  margin.phi: {statistic: difference, of: [r2_phi.psi, r2_phi.embedding]}
  r2_smollm.psi: {statistic: r2_errors, error: scaled_error_psi, spread: scaled_spread, where: {model: smollm}}
  r2_smollm.embedding: {statistic: r2_errors, error: scaled_error_embedding, spread: scaled_spread, where: {model: smollm}}
  margin.smollm: {statistic: difference, of: [r2_smollm.psi, r2_smollm.embedding]}

pass:
  - {number: margin, above: 0}
aims:
  - {number: margin, at_least: 0.05}
  - {number: margin, bound: estimate, at_least: 0.12}
power:
  expect: {r2.psi: 0.37, r2.embedding: 0.25}
  sd: {r2.psi: 0.3, r2.embedding: 0.3}
  clustering: 0.3
  correlation: 0.5

figures:
  - kind: intervals
    title: R² of the answers less that of the embedding
    numbers: [margin, margin.reader, margin.qwen25, margin.qwen3, margin.llama, margin.granite, margin.mistral, margin.phi, margin.smollm]
    reference: 0
