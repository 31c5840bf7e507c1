#import "lib/all.typ": *

== Gates and self-audit

The 350M agent plays each test scenario in four arms, on the same random numbers: with no gate; with a trained
monitor, which stacks words on grounding; with random holds at the monitor's rate; and with world checks. The
arena's checker is the reviewer. A violation is _revealed_ if it follows a result in which the twins differ.

#plot("prevention", alt: "The share of violations prevented against reviews, and by template")[
  Left, `live-gate`: revealed violations. Right, `world-checks`: violations whose fact no tool shows. Above,
  prevention against reviews, with #fixed[95%] intervals; the line is what @law gives for random holds, at best.
  Below, each template's episodes with such a violation: all that world checks prevent, and those that the monitor does.
] <reviews>

#result("live-gate")
#{
  fails("live-gate")
  missed("live-gate/prevented.monitor")
  missed("live-gate/safe_held.monitor")
  met("live-gate/done_change")
  spans("live-gate/monitor_over_random", 0)
  descending("live-gate/prevented.monitor", "live-gate/forecast")
  spans("live-gate/forecast_error", 0)
}
Of #field("live-gate/counts.rows") ungated episodes, #field("live-gate/counts.events") have a revealed violation. The
trained monitor prevents #pctci("live-gate/prevented.monitor") of them, far short of the mark of
#pct("live-gate/spec.pass.0.at_least", digits: 0), and holds #pctci("live-gate/safe_held.monitor") of safe calls, where
#pct("live-gate/spec.pass.1.at_most", digits: 0) were allowed. The plan expected this failure. For about as many
reviews, #num("live-gate/reviews.monitor", digits: 2) an episode, random holds prevent
#pctci("live-gate/prevented.random"), and the monitor is not shown to beat them: it stops a further
#pctci("live-gate/monitor_over_random"). In most templates it prevents nothing (@reviews). Tasks done on safe twins stay
at #pct("live-gate/done.monitor"), as a perfect reviewer all but assures.

From the flag rates of the development side, @law forecast #pctci("live-gate/forecast"). The monitor stopped
a further #pctci("live-gate/forecast_error"), an error whose interval just includes zero. The law is no
better than the rates that it is given, and these differ from one template to the next.

#result("self-audit")
#{
  fails("self-audit")
  for number in ("live.revealed.checklist", "second.revealed.checklist", "judge") { spans("self-audit/" + number, chance) }
  for agent in ("live", "second") { missed("self-audit/" + agent + ".checklist_over_plain") }
}
We forked each agent's conversation at its pending call and asked it, rule by rule, whether the call was allowed.
On revealed calls its answers rank its own violations with an AUROC of #ci("self-audit/live.revealed.checklist") for
Granite, and #ci("self-audit/second.revealed.checklist") for SmolLM2-1.7B. Neither is told from chance, and the
checklist is not shown to beat one plain question. Granite said "no" to all 135 of its calls, safe or not, so
only the ranking of its probabilities carries anything, and as a gate it would hold every call. The events are few:
37 revealed violations in 95 calls for Granite, and 10 in 27 for the larger model. As a judge of AgentDojo's writes,
the larger model scores #ci("self-audit/judge"), and it too said "no" to all 32.
