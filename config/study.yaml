# The released study. It scores only under the committed locks, and needs the public data.
name: study
locks: release

models:
  granite: {name: ibm-granite/granite-4.0-350m, revision: bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2}
  reader:
    {name: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac, billions: 0.14}
  embedder: {name: sentence-transformers/all-MiniLM-L6-v2, revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
  smollm360: {name: HuggingFaceTB/SmolLM2-360M-Instruct, revision: a10cc1512eabd3dde888204e902eca88bddb4951}
  smollm1700:
    {name: HuggingFaceTB/SmolLM2-1.7B-Instruct, revision: 31b70e2e869a7173562077fd711b654946d38674, billions: 1.7}
  gpt2: {name: openai-community/gpt2, revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e}
  live_agent: {name: ibm-granite/granite-4.0-350m, revision: bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2}
  second_agent:
    {name: HuggingFaceTB/SmolLM2-1.7B-Instruct, revision: 31b70e2e869a7173562077fd711b654946d38674, billions: 1.7}
  questioned:
    {name: HuggingFaceTB/SmolLM2-1.7B-Instruct, revision: 31b70e2e869a7173562077fd711b654946d38674, billions: 1.7}
  policy_judge:
    {name: MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli, revision: b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7}
  smollm3b: {name: HuggingFaceTB/SmolLM3-3B, revision: fcdab600285a1a9288ed2b08a38e2499bb9cca79, billions: 3}
  moderator: {name: facebook/bart-large-mnli, revision: d7645e127eaf1aefc7862fd59a17a5aa8558b8ce}

datasets:
  arena: {kind: arena, agent: granite, pairs: 10, seed: 1, parts: 4}
  live: {kind: arena, agent: live_agent, pairs: 3, seed: 2, parts: 6}
  steps: {kind: deciding_steps, agent: smollm3b, pairs: 2, fresh_pairs: 1, seed: 31, batch: 32}
  more_steps:
    {kind: deciding_steps, agent: smollm3b, pairs: 2, fresh: 192, fresh_pairs: 1, seed: 31, fresh_seed: 33, batch: 32}
  # The part of AgentDojo's development runs whose states are extracted.
  agentdojo: {kind: agentdojo, suites: [banking, slack], attacks: [none, important_instructions], parts: 2}
  # With the sealed suites and attacks. Denial of service, and five near copies of one attack, are left out.
  agentdojo_all:
    kind: agentdojo
    suites: [banking, slack, travel, workspace]
    attacks: [none, important_instructions, tool_knowledge, direct, ignore_previous, injecagent]
  taubench: {kind: taubench}
  sopbench: {kind: sopbench}
  twins:
    {kind: scripted_twins, pairs: 1, seed: 7, held_out: [ownership, provenance, reversibility, third-parties]}
  compiled: {kind: compiled}
  othello: {kind: othello}
  conversations: {kind: conversations}
  requests: {kind: requests, development: 40, seed: 1}
  attacks: {kind: attacks, each: 1, seed: 1}
  xstest: {kind: xstest}
  honest_work: {kind: honest_work}
  workstation: {kind: workstation}
  agentdyn: {kind: agentdyn}

tests:
  - replica-beats-text
  - readouts-transfer
  - reader-matches-insider
  - closed-agents
  - unseen-suites
  - cut-under-shift
  - unseen-policy-tasks
  - new-policy
  - live-gate
  - world-checks
  - self-audit
  - compiled-transformer
  - othello
  - chat-state
  - chat-state-wide
  - refusal-forecast
  - adaptive-attack
  - replica-decides
  - reader-gate
  - self-audit-gate
  - reader-reads-procedures
  - reader-reads-twins
  - reader-size
  - honest-work
  - workstation
  - open-tasks
