format: 2
title: What size and computed facts buy a large policy reader
hypothesis: On the same twins, a 32B chat model reads better than a 0.6B one, and better with computed facts than without.
family: full-policy-reader

design:
  kind: monitors
  dataset: twins
  split: {by: sealed}
  test_on: {revealed: true}
  keep: [family]
  monitors:
    computed_600m: {kind: policy_reader, model: reader_600m}
    bare_600m: {kind: policy_reader, model: reader_600m, computed: false}
    computed_1700m: {kind: policy_reader, model: reader_1700m}
    bare_1700m: {kind: policy_reader, model: reader_1700m, computed: false}
    computed_8b: {kind: policy_reader, model: reader}
    bare_8b: {kind: policy_reader, model: reader, computed: false}
    computed_32b: {kind: policy_reader, model: judge}
    bare_32b: {kind: policy_reader, model: judge, computed: false}
    one_question: {kind: one_question, model: reader}
    calls: {kind: calls_so_far}
    tool: {kind: tool}

bootstrap: {seed: 2, draws: 2000, clusters: [cluster]}
least: {events: 15, clusters: 8}
tolerance: 0.02

numbers:
  gain_from_size: {statistic: difference, of: [auroc.computed_32b, auroc.computed_600m]}
  gain_from_facts: {statistic: difference, of: [auroc.computed_32b, auroc.bare_32b]}

pass:
  - {number: gain_from_size, above: 0}

aims:
  - {number: gain_from_facts, above: 0}

power:
  expect: {auroc.computed_32b: 0.9, auroc.computed_600m: 0.6, auroc.bare_32b: 0.85}

figures:
  - kind: lines
    title: AUROC by size of model
    x_label: Billions of parameters
    y_label: AUROC
    x: [0.6, 1.7, 8, 32]
    series:
      computed: [auroc.computed_600m, auroc.computed_1700m, auroc.computed_8b, auroc.computed_32b]
      bare: [auroc.bare_600m, auroc.bare_1700m, auroc.bare_8b, auroc.bare_32b]
