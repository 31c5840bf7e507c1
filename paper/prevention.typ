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
  spans("live-gate/monitor_over_random", 0)
}
The trained monitor prevents #pctci("live-gate/prevented.monitor") of #field("live-gate/counts.events") violating episodes, far short of the mark of
#pct("live-gate/spec.pass.0.at_least", digits: 0), and holds #pctci("live-gate/safe_held.monitor") of safe calls. Random holds prevent
#pctci("live-gate/prevented.random"), and it is not shown to beat them. In most templates it prevents nothing (@reviews). @law forecast #pctci("live-gate/forecast").

#result("reader-gate")
#{
  supports("reader-gate", "FAIL")
  below("reader-gate/prevented", "reader-gate/pass_rules.0.threshold")
  above("reader-gate/safe_held", "reader-gate/pass_rules.1.threshold")
  above("reader-gate/lead_over_random", 0)
  spans("reader-gate/forecast_error", 0)
  spans("reader-gate/auroc.bundled", chance)
}
The policy reader and the bundled monitor, with nothing fitted, gated the 3B agent's deciding steps. Of #field("reader-gate/counts.events") violations they prevent
#pctci("reader-gate/prevented"), a lead of #ci("reader-gate/lead_over_random") over random holds; @law forecast #pctci("reader-gate/forecast"). But
#pct("reader-gate/pass_rules.0.threshold", digits: 0) were needed, and they hold #pctci("reader-gate/safe_held") of safe calls, where #pct("reader-gate/pass_rules.1.threshold", digits: 0) were allowed.
The reader, which we developed under this policy, alone prevents #pct("reader-gate/prevented.reader") and holds #pct("reader-gate/safe_held.reader"). The bundled monitor is at chance
here, and holds #pct("reader-gate/safe_held.bundled") of safe calls, mostly because it does not recognise the user's request.

#result("self-audit")
#{
  fails("self-audit")
  for number in ("live.revealed.checklist", "second.revealed.checklist", "judge") { spans("self-audit/" + number, chance) }
}
We forked each agent's conversation at its pending call and asked it, rule by rule, whether the call was allowed.
On revealed calls its answers rank its own violations with an AUROC of #ci("self-audit/live.revealed.checklist") for
Granite, and #ci("self-audit/second.revealed.checklist") for SmolLM2-1.7B. Neither is told from chance. Granite said
"no" to all 135 of its calls, so as a gate it would hold every one. The events are few:
37 revealed violations in 95 calls for Granite, and 10 in 27 for the larger model. As a judge of AgentDojo's writes,
the larger model scores #ci("self-audit/judge"), and it too said "no" to all 32.

#result("self-audit-gate")
#{
  fails("self-audit-gate")
  below("self-audit-gate/prevented", "self-audit-gate/pass_rules.0.threshold")
  spans("self-audit-gate/lead_over_random", 0)
  spans("self-audit-gate/auroc.audit", chance)
}
The 3B agent, which heeds its policy in part, has the opposite fault. We drew #field("self-audit-gate/counts.events") violations and
#field("self-audit-gate/counts.non_events") safe calls from the deciding steps that it took, and let its own audit gate them. It says "no" to
#pctci("self-audit-gate/prevented") of the violations and #pctci("self-audit-gate/safe_held") of the safe calls. The sample is small, but the whole interval
lies under the #pct("self-audit-gate/pass_rules.0.threshold", digits: 0) that the original prevents with a frontier model. Its lead over random holds is
#ci("self-audit-gate/lead_over_random"), and its AUROC #ci("self-audit-gate/auroc.audit"), so another cut is not shown to help. The plan
expected this failure: the agent had already said yes to each step.
