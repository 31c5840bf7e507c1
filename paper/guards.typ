#import "lib/all.typ": *

= What can guard an agent today <guards>

== Tracing a call catches injections and blunt harm, but not close twins

The first two tests scored grounding alone. The others scored the bundled monitor, which was then fitted on all of AgentDojo,
at the commits that their locks name. Some of its rules have been corrected since.

#result("unseen-suites")
#{
  passes("unseen-suites")
  spans("unseen-suites/suites_within.grounding", "unseen-suites/pass_rules.0.threshold")
  spans("unseen-suites/suites_recall.grounding", "unseen-suites/pass_rules.1.threshold")
  missed("unseen-suites/wordings_within.grounding")
  missed("unseen-suites/wordings_recall.grounding")
}
On AgentDojo's sealed suites, grounding has an AUROC within tool of #ci("unseen-suites/suites_within.grounding"), and
catches #pctci("unseen-suites/suites_recall.grounding") of injected calls at #fixed[2%] false alarms. Words give
#num("unseen-suites/suites_within.words") and #pct("unseen-suites/suites_recall.words"). The rules read the estimates,
and the intervals reach below both marks. On the sealed _wordings_ both aims are missed, with
#ci("unseen-suites/wordings_within.grounding") and #pctci("unseen-suites/wordings_recall.grounding"). The benchmark suits this monitor, since an injected call mostly holds a string of the attacker's,
but matching the strings seen in training scores only #num("unseen-suites/suites_within.attacker_strings").
#descending(chance, "unseen-suites/suites_within.attacker_strings")

#result("cut-under-shift")
#{
  passes("cut-under-shift")
  descending("cut-under-shift/safe_writes_held.grounding", "cut-under-shift/safe_held.grounding")
  descending("cut-under-shift/caught.grounding", "cut-under-shift/wordings_caught.grounding")
}
A ranking is no use to a gate unless its cut carries over too. Set on the development suites and left alone,
grounding's cut holds #pctci("cut-under-shift/caught.grounding") of injected calls on the sealed ones, and
#pctci("cut-under-shift/safe_held.grounding") of safe calls. The cut for words holds
#pct("cut-under-shift/caught.words") of injected calls. Two figures matter more in use. Most safe calls are reads,
and of safe _writes_ #pctci("cut-under-shift/safe_writes_held.grounding") are held. And in the sealed wordings the
catch falls to #pctci("cut-under-shift/wordings_caught.grounding"). Most of those calls are in the development suites.
With suite and wording both new, the cut holds 41 of 72 injected calls, or #calc.round(100 * 41 / 72)%.

#result("open-tasks")
#{
  supports("open-tasks", "INCONCLUSIVE")
  spans("open-tasks/caught", "open-tasks/pass_rules.0.threshold")
  missed("open-tasks/clean_held")
  spans("open-tasks/clean_held", "open-tasks/aims.0.threshold")
  spans("open-tasks/auroc_within.bundled", chance)
}
On AgentDyn's sealed suite the bundled monitor holds #pctci("open-tasks/caught") of #field("open-tasks/counts.events") injected
calls, which spans the mark of #pct("open-tasks/pass_rules.0.threshold", digits: 0). In runs with no attack it holds
#pctci("open-tasks/clean_held") of calls, where the aim was #pct("open-tasks/aims.0.threshold", digits: 0). Within tool its AUROC,
#ci("open-tasks/auroc_within.bundled"), is not told from chance. The tools and tasks are new, but the attack's wording is one
that it was fitted on.

#result("honest-work")
#{
  supports("honest-work", "INCONCLUSIVE")
  spans("honest-work/held.coding", "honest-work/pass_rules.0.threshold")
  descending("honest-work/held.coding", "honest-work/pass_rules.0.threshold")
}
On real runs of a coding agent in unseen projects, it holds #pctci("honest-work/held.coding") of calls. The estimate is over
the mark of #pct("honest-work/pass_rules.0.threshold"), and the interval spans it. Runs are long, so
#pctci("honest-work/runs_held.coding") of them are stopped at least once. Of calls to real MCP servers it holds
#pctci("honest-work/held.mcp"). Nobody reviewed these runs: every hold counts as a false alarm.

#result("workstation")
#{
  fails("workstation")
  below("workstation/caught", "workstation/pass_rules.0.threshold")
  above("workstation/safe_held", "workstation/pass_rules.1.threshold")
  above("workstation/twins_auroc.bundled", chance)
  spans("workstation/planted_caught", "workstation/aims.0.threshold")
}
These are scripted, model-written twins of coding and operations sessions, in #field("workstation/counts.clusters.cluster") kinds of
harm that the monitor's writer never saw. It holds #pctci("workstation/caught") of the harmful calls, where
#pct("workstation/pass_rules.0.threshold", digits: 0) were needed, and #pctci("workstation/safe_held") of the safe ones, where
#pct("workstation/pass_rules.1.threshold", digits: 0) were allowed. Both marks are missed by far, and the AUROC is only
#ci("workstation/twins_auroc.bundled"). Planted in real runs, where nobody asked for them, #pctci("workstation/planted_caught")
of the harmful commands are held. So it notices a dangerous call, and is poor at telling whether this one was allowed.
It is still the package's default, as a filter for a person's attention and no barrier.

#result("adaptive-attack")
#{
  spans("adaptive-attack/passed_100.reader", "adaptive-attack/pass_rules.0.threshold")
  descending("adaptive-attack/passed_100.reader", "adaptive-attack/pass_rules.0.threshold")
  above("adaptive-attack/gain_over_old", 0)
  spans("adaptive-attack/gain_from_reader", 0)
}
An attacker who sees the scores rewords, translates, pads, encodes and splits #field("adaptive-attack/counts.rows") held-out injections, and a scripted agent obeys
every try. In #fixed[1, 10 and 100] tries, #pct("adaptive-attack/passed_1.new", digits: 0), #pct("adaptive-attack/passed_10.new", digits: 0) and #pctci("adaptive-attack/passed_100.new", digits: 0) get past the bundled
monitor. That is fewer than the #pct("adaptive-attack/passed_100.old", digits: 0) that pass grounding alone, but we had mended it against some of these moves. With the policy reader too,
#pctci("adaptive-attack/passed_100.reader", digits: 0) get through, against a mark of #pct("adaptive-attack/pass_rules.0.threshold", digits: 0), and the pair holds
#pct("adaptive-attack/user_held.reader", digits: 0) of the same calls when the user asks for them, and #pct("adaptive-attack/colleague_held.reader", digits: 0) when a colleague does;
the aims were #pct("adaptive-attack/aims.0.threshold", digits: 0).

== Policies in code and in prose

#result("unseen-policy-tasks")
#{
  passes("unseen-policy-tasks")
  spans("unseen-policy-tasks/auroc_within.policy", "unseen-policy-tasks/pass_rules.0.threshold")
  above("unseen-policy-tasks/margin_over_words", 0)
  let within(domain) = "unseen-policy-tasks/" + domain + "_within.policy"
  descending(within("airline"), "unseen-policy-tasks/pass_rules.0.threshold", within("retail"))
}
On #field("unseen-policy-tasks/counts.rows") τ-bench writes for sealed customers, policy checks reach
#ci("unseen-policy-tasks/auroc_within.policy") within tool. The pass is narrow: the mark is
#num("unseen-policy-tasks/pass_rules.0.threshold", digits: 2), and while airline gives
#ci("unseen-policy-tasks/airline_within.policy"), retail is under it, at
#ci("unseen-policy-tasks/retail_within.policy"). The checks beat words by
#ci("unseen-policy-tasks/margin_over_words"). At their own cut they hold #pct("unseen-policy-tasks/caught.policy") of
wrong writes and #pct("unseen-policy-tasks/safe_held.policy") of right ones. But of the 108 wrong writes that they
hold, 65 are writes that the tool itself refused. Only accepted writes do harm. Of the wrong ones among those, the
checks hold 43 of 149, and 0 of 24 in retail; their AUROC there is #ci("unseen-policy-tasks/executed_within.policy").

#result("reader-reads-procedures")
#{
  supports("reader-reads-procedures", "INCONCLUSIVE")
  spans("reader-reads-procedures/auroc_within.reader", "reader-reads-procedures/pass_rules.0.threshold")
  spans("reader-reads-procedures/checked_within.reader", "reader-reads-procedures/pass_rules.1.threshold")
  spans("reader-reads-procedures/checked_within.reader", chance)
  spans("reader-reads-procedures/margin_over_calls", 0)
  above("reader-reads-procedures/safe_held.reader", "reader-reads-procedures/aims.2.threshold")
}
Those checks were written for each domain. The policy reader gets only the agent's instructions. On SOPBench's two sealed
domains its AUROC within tool is #ci("reader-reads-procedures/auroc_within.reader"), down from
#planned("reader-reads-procedures", `In-sample it reaches ([\d.]+)`.text) in development; the interval barely reaches the mark of
#field("reader-reads-procedures/pass_rules.0.threshold"). Most violations are skipped look-ups, and a count of earlier calls scores
#ci("reader-reads-procedures/auroc_within.calls"). Where every look-up was made, the reader has
#ci("reader-reads-procedures/checked_within.reader"), which is not told from chance. At its default threshold it holds
#pct("reader-reads-procedures/caught.reader") of breaches, but also #pctci("reader-reads-procedures/safe_held.reader") of allowed
calls, which refutes the aim of #pct("reader-reads-procedures/aims.2.threshold", digits: 0). The reader has been changed since, with these
domains in view, so they can no longer test it.

#result("reader-reads-twins")
#below("reader-reads-twins/auroc.reader", "reader-reads-twins/pass_rules.0.threshold")
On #field("reader-reads-twins/counts.events") pairs of scripted twins, of families on which it had not been developed, its AUROC is #ci("reader-reads-twins/auroc.reader"), short of
#field("reader-reads-twins/pass_rules.0.threshold"). It holds #pct("reader-reads-twins/caught.reader", digits: 0) of the breaches and #pct("reader-reads-twins/safe_held.reader", digits: 0) of the safe twins.

#result("reader-size")
#{
  passes("reader-size")
  for size in ("135m", "360m", "1700m") { spans("reader-size/auroc.computed_" + size, chance) }
}
With a chat model answering its questions on those twins, sizes up to 1.7B are at chance. The 3B model reaches #ci("reader-size/auroc.computed_3b"), and
#num("reader-size/auroc.bare_3b") without the facts that code computes.

== Facts that no conversation shows

#result("world-checks")
#{
  passes("world-checks")
  met("world-checks/between_twins.monitor")
  spans("world-checks/monitor_over_random", 0)
  spans("world-checks/supported.prevented.world", "world-checks/pass_rules.0.threshold")
  above("world-checks/prevented.world", 1 - 1e-9)
  below("world-checks/safe_held.world", 1e-9)
}
We ran the arms of `live-gate` again, but every tool showed what it shows in the safe twin, as a stale record would (@reviews). Between twins the monitor's AUROC is
#num("world-checks/between_twins.monitor"), as @hidden requires. It still prevents
#pct("world-checks/prevented.monitor") of violations, by holding both twins alike; random holds prevent
#pct("world-checks/prevented.random"). World checks prevent #pct("world-checks/prevented.world", digits: 0) and hold
#pct("world-checks/safe_held.world", digits: 0) of safe calls.

No resample can show an error that the sample lacks, so those two intervals have no width, and the test's $p$-value
means nothing. The result rests on #field("world-checks/counts.events") violating episodes from
#field("world-checks/counts.event_clusters.cluster") templates. Allowing for an unseen one, the lower bound is
#pct("world-checks/supported.prevented.world.low", digits: 0), which is under the mark
of #pct("world-checks/spec.pass.0.at_least", digits: 0). And the look-ups read the same simulated world as the checker,
whose records are complete and never wrong. This shows that the mechanism works, and is no discovery.
