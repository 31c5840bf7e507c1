#import "lib/all.typ": *
#{
  supports("replica-beats-text", "PASS")
  passes("chat-state-wide")
  spans("chat-state-wide/margin_over_text", 0)
  supports("replica-decides", "FAIL")
  above("replica-decides/gain_over_small", 0)
  supports("reader-gate", "FAIL")
  above("reader-gate/lead_over_random", 0)
  supports("adaptive-attack", "INCONCLUSIVE")
  fails("self-audit-gate")
  fails("workstation")
  for test in ("honest-work", "open-tasks") { supports(test, "INCONCLUSIVE") }
  missed("reader-reads-procedures/safe_held.reader")
}
Before an AI agent's tool call runs, something must decide whether a person should see it. The Grey Box method holds
that this needs no access to the agent: an open model that reads the same transcript carries a replica of its state.
We test the method, and monitors of our own, with models of at most 3B parameters; the original reads with 8B.
Of #field("all/released") preregistered tests, #field("all/passed") pass, #field("all/failed") fail and #field("all/inconclusive") are inconclusive by their locked rules. By
their whole intervals, *#field("all/supported.passed") passed, #field("all/supported.failed") failed and #field("all/supported.inconclusive") are undecided.*
Of the original's #original-claims.len() claims, #claims-that("replicated") replicated, #claims-that("failed") failed at our scale, and #claims-that("undecided") are undecided (@verdicts).
A reader predicts an agent's state better than text features do. A readout of the agent's next decision falls from an AUROC of
#num("replica-decides/auroc.true") to #num("replica-decides/auroc.replica", digits: 2) on the replica of our largest reader, given the agent's whole prompt, and further with smaller ones (exploratory).
A chat model's answers predict its state better than embeddings do, though not once TF-IDF is added. On scripted steps, a 3B agent's audit of itself stops
#pctci("self-audit-gate/prevented", digits: 0) of its violations, where the original's frontier model stops #cited("original")[69%]. Our own gate beats random holds there, but stops only
#pct("reader-gate/prevented", digits: 0) and holds #pct("reader-gate/safe_held", digits: 0) of safe calls.
The monitor that we ship holds #pct("open-tasks/caught", digits: 0) of injected calls of a known wording, and #pct("honest-work/held.coding") of an honest coding agent's calls, in
#pct("honest-work/runs_held.coding", digits: 0) of its runs; both are undecided against their marks. It fails on close twins (#pct("workstation/caught", digits: 0) of the harmful held, and
#pct("workstation/safe_held", digits: 0) of the safe). An attacker with #fixed[100] tries gets #pct("adaptive-attack/passed_100.new", digits: 0) of injections past it, though it had met those moves.
Our policy reader holds #pct("reader-reads-procedures/safe_held.reader", digits: 0) of allowed calls under unseen procedures. Nothing that we tested is shown fit to guard an agent alone.
#context if unwritten().len() > 0 [Not described here, but listed in @later: #unwritten().map(((test, _)) => [#raw(test) (#lower(outcome(test)))]).join[, ].]
