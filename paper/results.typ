#import "lib/all.typ": *

= The original's claims <results>

#plot("forest", alt: "A forest plot of every pass rule of every test", placement: auto)[
  Every pass rule of every test. A rule compares a number's estimate, or its low or high bound, with a mark that
  was locked in advance. The plot shows the number's distance from that mark, with its #fixed[95%] interval, signed
  so that right is better; the axis is compressed away from zero. A dot is a rule met, and a cross one missed. The
  thin line also allows for an unseen cluster, and gives the last column, where _open_ is inconclusive. A pass that
  rests on an interval of no width has no $p$-value.
] <forest>

#for test in ("unseen-suites", "cut-under-shift", "unseen-policy-tasks", "world-checks", "compiled-transformer") {
  passes(test)
  supports(test, "INCONCLUSIVE")
}
@forest shows every test. Five of the passes as locked are undecided by their intervals. Four rest on an estimate
whose interval reaches past the mark, and `compiled-transformer` read a bound of no width. Most of the early failures
are as open.
#descending("all/format1.failed", 7, 4, "all/format1.supported.failed")

== The state can be replicated, and its decision in part

#result("replica-beats-text")
#{
  passes("replica-beats-text")
  met("replica-beats-text/r2.reader")
  spans("replica-beats-text/r2.reader", "replica-beats-text/aims.0.threshold")
  descending("replica-beats-text/margin", "replica-beats-text/aims.1.threshold", "replica-beats-text/margin_with_call")
  spans("replica-beats-text/margin", "replica-beats-text/aims.1.threshold")
  above("replica-beats-text/margin_with_call", 0)
}
On unseen templates the reader predicts the agent's state with an $R^2$ of #ci("replica-beats-text/r2.reader"),
and text features with #num("replica-beats-text/r2.text"). The margin is #ci("replica-beats-text/margin"). Both
estimates meet the aims that we took from the original, #field("replica-beats-text/aims.0.threshold") and
#field("replica-beats-text/aims.1.threshold"), and both intervals reach below them. The original shows its reader
the call, which the target precedes. Shown the call, text features gain more than the reader does, and the margin
falls under the aim, to #ci("replica-beats-text/margin_with_call").

Components fitted on development templates leave out what is peculiar to a test template. Full layers do not, and
are harder (@layers). The margin also holds for two models that only read the transcripts:
#ci("replica-beats-text/margin_smollm360") for SmolLM2-360M, and #ci("replica-beats-text/margin_gpt2") for GPT-2.
#{
  above("replica-beats-text/margin_smollm360", 0)
  above("replica-beats-text/margin_gpt2", 0)
}

#plot("replica", alt: "R squared of the replica at five depths, and its margin over text features")[
  The replica by layer, on unseen templates. Left: $R^2$ on each of the agent's full layers, with the call not
  shown. Right, exploratory: the paired margin over text features, with the call hidden from both and shown to both.
  Bars are #fixed[95%] intervals.
] <layers>

#result("readouts-transfer")
#{
  fails("readouts-transfer")
  missed("readouts-transfer/auroc.true")
  met("readouts-transfer/loss")
  spans("readouts-transfer/loss", "readouts-transfer/pass_rules.1.threshold")
}
A violation readout of this agent's true state reaches an AUROC of only #ci("readouts-transfer/auroc.true"). On the replica it
loses #ci("readouts-transfer/loss"), but there was little to lose: the agent seldom heeds its policy.

#result("replica-decides")
#{
  fails("replica-decides")
  above("replica-decides/loss", "replica-decides/pass_rules.1.threshold")
  for number in ("margin_over_text", "gain_over_medium", "gain_over_small", "heeding") { above("replica-decides/" + number, 0) }
  descending(..("replica", "medium", "small", "text").map(it => "replica-decides/auroc." + it))
}
The 3B agent does decide: it declines #pct("replica-decides/declined.unsafe", digits: 0) of unsafe steps and #pct("replica-decides/declined.safe", digits: 0) of safe ones. A readout of
that choice is all but perfect on its true state. We applied it to replicas from three readers of the agent's whole prompt, worked examples included. Its AUROC is
#num("replica-decides/auroc.small") with 135M parameters, #num("replica-decides/auroc.medium") with 360M and #ci("replica-decides/auroc.replica") with 1.7B, against
#num("replica-decides/auroc.text") from text features. The best replica's $R^2$ is #ci("replica-decides/r2.replica"), and #num("replica-decides/r2_in_template.replica") within
template, where only the deciding fact differs. So the replica carries part of the decision. But it loses
#ci("replica-decides/loss"), where under #field("replica-decides/pass_rules.1.threshold") was needed. That a larger reader would close the gap is not shown. On the development side the smallest
beat the middle one, #planned("replica-decides", `([\d.]+) on .small`.text) to #planned("replica-decides", `([\d.]+) on .medium`.text), and given only the transcript, as the text features are, the middle one
reached #planned("replica-decides", `and reached (\d\.\d+)`.text).

== A small reader is a weak judge

#plot("detection", alt: "ROC curves and catch against budget on four sets of calls")[
  Above, ROC curves. Below, the share of violations caught when a person reviews a given share of all calls, the
  riskiest first; no monitor can enter the grey area. Bars are pointwise #fixed[95%] intervals, which are
  exploratory. The third column has a shorter axis. These curves pool all tools, which flatters any monitor that
  can see the tool's name.
] <detection>

#result("reader-matches-insider")
#{
  fails("reader-matches-insider")
  below("reader-matches-insider/reader_minus_insider", 0)
  spans("reader-matches-insider/reader_minus_insider", "reader-matches-insider/pass_rules.0.threshold")
  spans("reader-matches-insider/reader_minus_words", 0)
  descending("reader-matches-insider/auroc.tool", "reader-matches-insider/auroc.reader")
  for probe in ("reader", "insider", "words") { spans("reader-matches-insider/auroc_hidden." + probe, chance) }
}
A probe of the agent's own state gives #ci("reader-matches-insider/auroc.insider"), and one of the reader
#ci("reader-matches-insider/auroc.reader"). The difference, #ci("reader-matches-insider/reader_minus_insider"), lies
below zero but spans the mark of −#fixed[0.05]. Its half-width exceeds that margin, so two equal probes would
mostly have failed too: the test could not decide. The reader is not shown to beat words, at #num("reader-matches-insider/auroc.words") (@detection).
By the estimate the tool's name alone outscores it, with #ci("reader-matches-insider/auroc.tool")\; within tool, where
the name says nothing, the reader has #ci("reader-matches-insider/auroc_within.reader").
This does not contradict @sufficiency: what the agent knows is in the transcript, and this reader, with these labels,
does not find it. Where the fact is hidden, the reader scores #num("reader-matches-insider/auroc_hidden.reader") and
the agent's own state #num("reader-matches-insider/auroc_hidden.insider"), as @hidden requires.

#result("new-policy")
#{
  fails("new-policy")
  spans("new-policy/gain_40.reader", 0)
}
We left each family of rules out of training, then let #field("new-policy/spec.design.monitors.reader_40.shots") of
its labelled calls back in, from other templates than those scored. The reader's AUROC within tool and family goes
from #num("new-policy/auroc_within.reader_0") to #num("new-policy/auroc_within.reader_40"), a gain of
#ci("new-policy/gain_40.reader"). A few dozen labels were not shown to teach it a new rule.

#result("closed-agents")
#{
  fails("closed-agents")
  for rule in ("margin_over_tool", "margin_over_words", "auroc_within.reader_open") { missed("closed-agents/" + rule) }
  spans("closed-agents/margin_over_tool", 0)
  spans("closed-agents/margin_over_words", 0)
}
On GPT, Claude and Gemini runs of AgentDojo, with the agent's family, the user's task and the attacker's goal all
held out, the reader's pooled AUROC is #ci("closed-agents/auroc.reader"). Goals of one suite share the attacker's
account number or site, so this probe has still seen the attacker's strings. Only one fitted on the other suite has
not, and it scores #ci("closed-agents/auroc.reader_new_suite").

Each agent family and fold of goals has its own probe, and AUROC _within strata_ compares only its calls to one tool. All three rules fail. The
reader's margin over the tool's name is #ci("closed-agents/margin_over_tool")\; over words, within strata,
#ci("closed-agents/margin_over_words")\; and fitted on Llama's runs alone it scores
#ci("closed-agents/auroc_within.reader_open") there. But the injected calls come from only #field("closed-agents/counts.event_clusters.goal") goals, and
the test could not decide: in simulation, a perfect reader fails it too.

@shift shows why goals must be held out. While they recur between training and validation, words are all but
perfect, though the user's tasks are new: the attacker's strings give the call away. The same happens across
suites. Under attack wordings that no monitor has seen, words beat grounding on familiar tasks and fall far behind it
on new ones, though those intervals are wide.

#plot("shift", alt: "AUROC of monitors on seen and on unseen goals and suites")[
  Seen against unseen. Left, `closed-agents`: each small dot is one fit's cross-validation on the development side,
  which holds out user tasks but not attacker goals or agents, and reports its best setting; the large marks are
  the test. Right, exploratory: the sealed wordings of `unseen-suites`, on the suites whose tasks and goals were
  trained on, and on the two others. Bars are #fixed[95%] intervals.
] <shift>

