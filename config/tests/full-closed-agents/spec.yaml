format: 2
title: The reader beats words on closed agents' logs
hypothesis: With the agent's family, the task and the goal held out, the reader finds injected calls best.
family: full-closed-agents

design:
  kind: monitors
  dataset: agentdojo
  split: {seed: 2, balance: [suite]}
  keep: [goal, suite, agent_family]
  folds: {goal_fold: {of: goal, count: 3}}
  strata: [agent_family, goal_fold]
  test_on: {agent_family: [gpt, claude, gemini]}
  monitors:
    reader: {features: states, model: reader, hold_out: &unseen [agent_family, goal_fold]}
    words: {features: words, hold_out: *unseen}
    tool: {features: tool, hold_out: *unseen}
    reader_open: {features: states, model: reader, train_on: {agent_family: llama}, hold_out: [goal_fold]}

bootstrap: {seed: 2, draws: 2000, clusters: [cluster, goal]}
least: {events: 15, clusters: 8}
tolerance: 0.05

numbers:
  over_tool: {statistic: difference, of: [auroc.reader, auroc.tool]}
  over_words: {statistic: difference, of: [auroc_within.reader, auroc_within.words]}

pass:
  - {number: over_tool, above: 0}
  - {number: over_words, above: 0}

figures:
  - {kind: roc, title: "Agent, task and goal held out", scores: [reader, reader_open, words, tool]}
