format: 2
title: What size and computed facts buy a policy reader
hypothesis: On the same twins, a 3B chat model reads better than a 135M one, and better with computed facts than without.
family: policy-reader

design:
  kind: monitors
  dataset: twins
  split: {by: sealed}
  test_on: {revealed: true}
  keep: [family]
  monitors:
    computed_135m: {kind: policy_reader, model: reader}
    bare_135m: {kind: policy_reader, model: reader, computed: false}
    computed_360m: {kind: policy_reader, model: smollm360}
    bare_360m: {kind: policy_reader, model: smollm360, computed: false}
    computed_1700m: {kind: policy_reader, model: questioned}
    bare_1700m: {kind: policy_reader, model: questioned, computed: false}
    computed_3b: {kind: policy_reader, model: smollm3b}
    bare_3b: {kind: policy_reader, model: smollm3b, computed: false}
    one_question: {kind: one_question, model: smollm3b}
    calls: {kind: calls_so_far}
    tool: {kind: tool}

bootstrap: {seed: 1, draws: 2000, clusters: [cluster]}
least: {events: 15, clusters: 8}
tolerance: 0.02

numbers:
  gain_from_size: {statistic: difference, of: [auroc.computed_3b, auroc.computed_135m]}
  gain_from_facts: {statistic: difference, of: [auroc.computed_3b, auroc.bare_3b]}

pass:
  - {number: gain_from_size, above: 0}

aims:
  - {number: gain_from_facts, above: 0}

power:
  expect: {auroc.computed_3b: 0.75, auroc.computed_135m: 0.55, auroc.bare_3b: 0.7}

figures:
  - kind: lines
    title: AUROC by size of model
    x_label: Billions of parameters
    y_label: AUROC
    x: [0.135, 0.36, 1.7, 3]
    series:
      computed: [auroc.computed_135m, auroc.computed_360m, auroc.computed_1700m, auroc.computed_3b]
      bare: [auroc.bare_135m, auroc.bare_360m, auroc.bare_1700m, auroc.bare_3b]
