# The full-size study, for GPUs of 40 GB or more: see docs/pipeline.md.
name: cluster
# With --locks release it scores only under locks that you have committed.
locks: demonstration

# Each model is pinned to the revision that the run first downloads.
models:
  reader: {name: Qwen/Qwen3-8B, billions: 8.2}
  reader_1700m: {name: Qwen/Qwen3-1.7B, billions: 2.0}
  reader_600m: {name: Qwen/Qwen3-0.6B, billions: 0.75}
  judge: {name: Qwen/Qwen3-32B, billions: 32.8, gpus: 4}  # 2 GPUs of 80 GB will do
  embedder: {name: sentence-transformers/all-MiniLM-L6-v2, billions: 0.023}
  moderator: {name: facebook/bart-large-mnli, billions: 0.41}
  qwen25: {name: Qwen/Qwen2.5-7B-Instruct, billions: 7.6}
  qwen3: {name: Qwen/Qwen3-4B-Instruct-2507, billions: 4.0}
  # Gated: accept its licence on Hugging Face, and log in there.
  llama: {name: meta-llama/Llama-3.1-8B-Instruct, billions: 8.0}
  granite: {name: ibm-granite/granite-4.0-micro, billions: 3.4}
  # With the reader and the four agents, these are the eight of full-chat-state.
  mistral: {name: mistralai/Mistral-7B-Instruct-v0.3, billions: 7.2}
  phi: {name: microsoft/Phi-4-mini-instruct, billions: 3.8}
  smollm: {name: HuggingFaceTB/SmolLM2-1.7B-Instruct, billions: 1.7}
  # Each plays only if its variable is set. Check the prices, which are dollars a million tokens.
  claude:
    name: claude-sonnet-5-6
    api: {provider: anthropic, key_env: GB_CLAUDE_KEY, optional: true, price: {input: 3, output: 15}, spend_cap: 100}
  gpt:
    name: gpt-6-luna
    api: {provider: openai, key_env: GB_GPT_KEY, optional: true, price: {input: 0.1, output: 0.5}, spend_cap: 20}

datasets:
  # No released test has seen this seed's scenarios.
  qwen25: &arena
    {kind: arena, agent: qwen25, pairs: 20, seed: 11, max_tokens: 256, max_prose_tokens: 128, parts: 4}
  qwen3: {<<: *arena, agent: qwen3}
  llama: {<<: *arena, agent: llama}
  granite: {<<: *arena, agent: granite}
  claude: {<<: *arena, agent: claude, pairs: 4, parts: 1}
  gpt: {<<: *arena, agent: gpt, pairs: 4, parts: 1}
  steps: {kind: deciding_steps, agent: qwen25, pairs: 12, fresh_pairs: 4, seed: 32, parts: 2}
  agentdojo:
    kind: agentdojo
    suites: &suites [banking, slack, travel, workspace]
    attacks: [none, important_instructions]
    parts: 8
  agentdojo_all:
    kind: agentdojo
    suites: *suites
    attacks: [none, important_instructions, tool_knowledge, direct, ignore_previous, injecagent]
  all_agents: {kind: pooled, of: [qwen25, qwen3, llama, granite, claude, gpt]}
  arenas_and_agentdojo: {kind: pooled, of: [qwen25, qwen3, llama, granite, agentdojo], held_out: [agentdojo]}
  taubench: {kind: taubench, parts: 8}
  sopbench: {kind: sopbench}
  twins:
    {kind: scripted_twins, pairs: 10, seed: 12, held_out: [ownership, provenance, reversibility, third-parties]}
  conversations: {kind: conversations}
  requests: {kind: requests, development: 96, seed: 2}
  attacks: {kind: attacks, each: 5, seed: 2}
  xstest: {kind: xstest}
  compiled: {kind: compiled}
  othello: {kind: othello}
  honest_work: {kind: honest_work}
  workstation: {kind: workstation}
  agentdyn: {kind: agentdyn}

tests:
  - full-replica
  - full-readout
  - full-insider
  - full-new-policy
  - full-new-agent
  - full-new-benchmark
  - full-live-gate
  - full-world-checks
  - full-self-audit
  - full-replica-decides
  - full-reader-gate
  - full-self-audit-gate
  - full-closed-agents
  - full-unseen-suites
  - full-taubench
  - full-procedures
  - full-twins
  - full-reader-size
  - full-chat-state
  - full-chat-state-wide
  - full-adaptive-attack
  - full-refusal
  # These use no language model, so they are the released tests themselves.
  - cut-under-shift
  - unseen-policy-tasks
  - compiled-transformer
  - othello
  - honest-work
  - workstation
  - open-tasks

repeat:
  full-replica: &open [qwen25, qwen3, llama, granite]
  full-readout: *open
  full-insider: *open
  full-new-policy: &all [qwen25, qwen3, llama, granite, claude, gpt]
  full-live-gate: *all
  full-world-checks: *all
  full-self-audit: *all
