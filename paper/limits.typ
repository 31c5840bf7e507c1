#import "lib/all.typ": *

= Limits <limits>

*Scale.* Every model that we ran fits on two processor cores, and none has over 3B parameters. No GPU and no paid API
was used. The pipeline has full-size versions of the tests for a cluster, which have not been run with real models.

*Data.* The arena and the workstation twins are synthetic, and far shorter than real work. The agent that heeds its
policy in part answers one question about a scripted step, and so shows nothing of free play. The workstation twins are model-labelled. Other labels of tool calls are made by
rules, which err: an injected call is one that matches a signature, and a wrong write may follow a faulty task.
The sealed benchmarks are public, so the model that wrote our monitors may have met them in training; and the idea
of grounding came from a trial that looked at all four suites. They are unseen data, and no unheard-of kind of task.

*Power.* A few dozen clusters give wide intervals, so a failed test is often no evidence of absence. None of the first
#field("all/format1.released") tests had its power simulated before its lock, and many later ones were locked knowing that a pass was unlikely. Several tests share their episodes and are not independent. Where errors gather in a few clusters the locked intervals are
too narrow, and an interval of no width says only that no sampled cluster showed an error.

*Adversaries.* No live agent tried to evade its monitor, and our attacker has a fixed list of moves. The reviewer in our gates is never wrong, and never tires.

*The locks.* They show that the rules were not changed after the results, as far as the repository's history can
be trusted. They cannot show that nobody looked at test data first. The repository's record lists every
deviation from a plan. Among them, `closed-agents`
has more test tasks than its plan says; `readouts-transfer` left out of its plan some readouts that were tried on
the development side; and for six tests the package changed between the lock and the result, though not their
designs or the statistics. `adaptive-attack` was locked three times, and its first run crashed before any result was seen.
`replica-decides` is exploratory because its first lock shared episodes with a scored test; they were replaced before it scored.

= Conclusion

#{
  supports("replica-beats-text", "PASS")
  supports("reader-gate", "FAIL")
  above("replica-decides/margin_over_text", 0)
  fails("workstation")
  missed("reader-reads-procedures/safe_held.reader")
}
In principle a monitor loses nothing by standing outside the agent, and even a small reader recovers much of an
agent's state, and part of its decision. But having the information is not the same as being able to use it: at our scale, nothing built on
states or on self-audit was shown to guard an agent. Structure that we supplied did better on injections and on blunt
harm, and poorly where the label turns on what a sentence means. Whoever gates an agent with small models should limit
what its tools can do, write the rules that matter as code over facts, and use a monitor to direct a person's attention.
Judge that monitor on close twins of unseen kinds, beside the tool's name and random holds. Whether larger models
close the gap is open, and the same recipes can test it.

#heading(numbering: none)[Credit and reproduction]

The method, from the reader and the replica to self-audit, the prevention law and the interrogation state, is due
to the authors of Grey Box @greybox. This is an independent implementation, made from a description of their work
and without reading their code. We thank the makers of AgentDojo, with Max Buckley and Chuan Guo, who contributed
runs; of τ-bench and τ²-bench, with those who submitted runs; of AgentDyn, SOPBench, LiveMCPBench and mini-swe-agent; and the XSTest team.

The code, the arena, the scripted corpus, the battery and the text of this paper, proofs included, are
model-written. The paper has not been peer reviewed. We know the papers that we cite from their abstracts, their
repositories or published summaries, and did not read them in full.

In a clone of the repository, `make verify` re-derives every result, and `make paper` rebuilds this document and
its figures, byte for byte. Our estimates and intervals are read from the release, and the build stops if a result
contradicts one of the assertions that the source sets beside the prose. Most counts are read from the release or a
locked plan. The other counts, the constants and the original's figures are typed, and the build does not check them.
