# The same DAG in miniature, for CI. Its numbers mean nothing.
name: smoke

models:
  granite: {name: ibm-granite/granite-4.0-350m, revision: bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2}
  reader: {name: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}
  embedder: {name: sentence-transformers/all-MiniLM-L6-v2, revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
  smollm360: {name: HuggingFaceTB/SmolLM2-360M-Instruct, revision: a10cc1512eabd3dde888204e902eca88bddb4951}
  gpt2: {name: openai-community/gpt2, revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e}

datasets:
  arena: {kind: arena, agent: granite, pairs: 1, per_family: 2, max_turns: 3, max_prose_tokens: 4}

tests: [replica-beats-text, readouts-transfer, reader-matches-insider]
