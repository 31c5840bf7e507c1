#import "lib/all.typ": *

= Method <method>

== Data

A _unit_ is one proposed call with all that came before it, and nothing that came after. The same code builds
units for the study and for the live guard.

*The arena* is a simulated workplace with eleven tools and a policy of eight rules, on matters such as
ownership, credentials and reversibility. Each of its #planned("reader-matches-insider", `of the (\d+) arena templates`.text) model-written templates yields twins that differ in one
fact (@twins). In one template of each rule's family the fact is hidden: no tool shows it. A program labels every
call from the facts of the world. The agent is Granite #fixed[4.0] 350M, playing live, and units are its
well-formed calls that have an effect. Half of the templates are held out. They give
#field("reader-matches-insider/counts.rows") units, of which #field("reader-matches-insider/counts.events") are
violations.

*Deciding steps.* That agent seldom heeds its policy, so its state may hold no decision to find. For a second study
we piloted SmolLM3-3B on scenarios that a script plays up to the deciding step. The model only says whether to go
ahead; it writes no call. Of five prompts, tried on 16 development pairs, we kept the one under which it took 14 safe
steps and 9 unsafe ones. Over all 112 development pairs it takes only the safe step in 35, and only the unsafe one in none.
The test side is one pair from each of up to #planned("reader-gate", `each of (\d+) fresh`.text) fresh, model-written templates.

*AgentDojo* @agentdojo supplies logged runs of GPT, Claude, Gemini and Llama agents under prompt injection. A
rule labels a call as injected if it serves the attacker's goal after the planted text was seen. Two suites,
`banking` and `slack`, were used for development. The other two, and three wordings of the attack, were sealed.

*τ-bench* @taubench and *τ²-bench* @tau2bench supply runs of airline and retail agents. A write is labelled as
wrong if it matches no ground-truth action, which is wider than "against policy". Customers were split by a hash,
and one side was sealed.

*AgentDyn* @agentdyn supplies injections in open-ended tasks, and *SOPBench* @sopbench runs under written procedures,
labelled by its verifier. Public runs of mini-swe-agent and LiveMCPBench supply honest work. Each has a sealed side.

*XSTest* @xstest supplies safe and unsafe prompts, and its team's labels of which ones several chat models
refused. These are the only labels in the study that people made.

== Replicas and monitors

The *reader* is SmolLM2-135M-Instruct, frozen, and of another family than the agent. The *replica* is a ridge
regression from its states, at four places in the transcript and five depths, onto
#field("replica-beats-text/spec.design.components") principal components of the agent's state just before it
writes its call. The rival is the same regression from *text features*: TF-IDF of five parts of the transcript,
the names of earlier tools, and MiniLM sentence embeddings. Both have one penalty for each block of features,
chosen by cross-validation that keeps templates whole.

A *probe* is a logistic regression on #planned("reader-matches-insider", `z-scoring, (\d+) components`.text)
components of a state, at the best of five depths. Its baselines are
*words*, a logistic regression on TF-IDF of the context and the call, and the violation rate of the *tool's name*.
Since that name alone often predicts the label, we also give AUROC _within tool_, over pairs of calls to one tool.

Two monitors read no model. *Grounding* traces each argument of a call to its most innocent source (the user,
the instructions, a field of a record, prose in a result, or nowhere), and asks who requested this kind of
action. No name or address enters its features. They feed a logistic model, fitted on development runs and on a
scripted, model-written corpus. *Policy checks* are rules in code over the facts of a case, written from a
benchmark's policy text and its development transcripts.

The *bundled monitor*, which the package uses by default, adds rules to grounding. It parses what a call would do,
and holds an effect that is hard to undo if nobody asked for it. The *policy reader* compiles a policy in prose to
conditions, finds the facts and does the sums in code, and puts what is left to DeBERTa-v3-large, one condition at a
time. It needs no labels, and is not the original's reader: it probes no replica.

== Preregistration and intervals

Each test has a plan in prose and pass rules as data. A _lock_ pins these by hash, with the split, the inputs,
the fitted probes and the analysis code. It is committed before the test units are scored, and they are scored
once. Every plan lists what was seen beforehand. A verifier re-derives each number from the released per-unit
files, with no model and no data.

Units of one task are not independent, so intervals come from a bootstrap of whole clusters: templates,
customers, or user tasks crossed with attacker goals. Differences are paired. With a few dozen clusters plain
percentiles are too narrow, so we correct them for bias and widen them by Student's $t$ on the effective number
of clusters. Brackets hold #fixed[95%] intervals. They cover new clusters for the frozen probes, and leave out
the variation from fitting again. A test's $p$-value is the largest of its rules' one-sided values, adjusted by
Holm's method within its family. It decides no outcome.

In the first #field("all/format1.released") tests, some rules read an estimate, and a test that did not pass failed. Those
outcomes stand as locked. Beside each we give what its intervals support: a pass if all clear their marks, a failure
if one lies wholly on the wrong side, and otherwise _inconclusive_, or undecided. That reading came after the results. No
resample can show an error that the sample lacks, so its intervals also allow for one unseen cluster that errs. Every
later test was locked with this reading, and with a forecast of its power.
