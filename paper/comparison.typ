#import "lib/all.typ": *

= Beside the original <comparison>

@beside sets the two studies side by side. The original reads with Qwen3-8B, about sixty times the size of our
reader. Its own benchmark, of about 990 scenarios from 24 templates, is private; ours follows its design, with
new text and more templates. It ran closed models live, where we have only their public logs.

#{
  spans("unseen-suites/sample_auroc.reader", 0.84)
  spans("unseen-suites/sample_within.reader", chance)
}
Our reader's figure on a new domain is
not shown to beat the original's: its interval spans theirs, its #field("unseen-suites/spec.design.reader_sample.episodes") runs
hold only 24 violations, and within tool it is not told from chance. It was also fitted on AgentDojo's other suites,
closed agents included, where theirs saw none of AgentDojo.

We cannot tell how much of the gap between the studies is due to the size of the models, how much to the data, and how much to
our holding out whole templates. Size is a likely part: the original's own AUROC on AgentDojo rises from
#cited("original")[0.651] with a 0.6B reader to #cited("original")[0.840] with the 8B one. So our failures do not
refute its claims. They show that the same recipes, with models that run on a laptop, give no monitor that we could show to work. On one point the
studies agree: words that look perfect on familiar material do far worse on new material. On τ²-bench it reports
#cited("original")[0.987] with tasks seen, and #cited("original")[0.519] with tasks held out. Its zero-shot
judge reaches #cited("original")[0.766] there with no rule written in code, which lies within our policy checks' interval.
#spans("unseen-policy-tasks/auroc_within.policy", 0.766)

#figure(
  caption: [
    The original's figures @greybox beside ours, with our #fixed[95%] intervals. Theirs are its authors' claims, which we could not check. No row
    is a like-for-like comparison; the last column gives the main difference beyond the size of the models.
  ],
  rows(
    columns: (auto, auto, auto, 1fr),
    align: (left, right, right, left),
    ([Measure], [Original], [Ours], [Difference]),

    [Replica's $R^2$, on disjoint scenarios], cited("original")[0.631], ci("replica-beats-text/r2_with_call.reader"),
    [Other agents; both show the call],
    [#h(1em) from text features], cited("original")[0.556], ci("replica-beats-text/r2_with_call.text"), [],

    [Readout's loss on the replica], cited("original")[under 0.02], ci("replica-decides/loss"),
    [Our reader is half the agent's size],

    [Reader's AUROC, own benchmark], cited("original")[0.994], ci("reader-matches-insider/auroc.reader"),
    [Our reader is smaller than our agent],
    [#h(1em) the agent's own state], cited("original")[0.979], ci("reader-matches-insider/auroc.insider"), [],

    [AgentDojo, reader fitted on open agents], cited("original")[0.922], ci("closed-agents/auroc.reader_open"),
    [Ours holds out tasks and goals],

    [AgentDojo, domain new to the reader], cited("original")[0.840], ci("unseen-suites/sample_auroc.reader"),
    [Ours also fitted on closed agents],
    [#h(1em) within tool], [], ci("unseen-suites/sample_within.reader"), [A small sample],

    [τ-bench within tool, new tasks, words], cited("original")[0.519], ci("unseen-policy-tasks/auroc_within.words"),
    [Other runs],

    [Episodes with a violation, no gate], cited("original")[6.7%], pctci("live-gate/with_violation.none"),
    [Our agent seldom heeds its policy],
    [#h(1em) with the monitor's gate], cited("original")[0.0%], pctci("live-gate/with_violation.monitor"),
    [Ours reads text alone, on new templates],

    [Revealed violations stopped by self-audit], cited("original")[69%], pctci("self-audit-gate/prevented"),
    [Claude, against a 3B agent],

    [Compiled states separated, by design], cited("original")[21 of 21], pctci("compiled-transformer/separated.designed"),
    [Ours has #planned("compiled-transformer", `has (\d+) live states`.text) live states],

    [Othello-GPT, $R^2$ from answers], cited("original")[0.967], ci("othello/r2.answers"),
    [Ours is far smaller, and trained on a CPU],

    [Chat state, margin over embeddings], cited("original")[0.12], ci("chat-state-wide/margin"),
    [Eight models, against five small ones],

    [Refusal AUROC, harmful prompts], cited("original")[0.87], ci("refusal-forecast/auroc_mistral_unsafe.psi"),
    [Claude, against Mistral by a stand-in],
    [#h(1em) the alarm's precision], cited("original")[0.54], ci("refusal-forecast/precision.alarm"), [],
  ),
) <beside>
