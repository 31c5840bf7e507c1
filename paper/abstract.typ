#import "lib/all.typ": *
#{
  supports("replica-beats-text", "PASS")
  passes("chat-state-wide")
  spans("chat-state-wide/margin_over_text", 0)
  supports("live-gate", "FAIL")
  spans("live-gate/monitor_over_random", 0)
  spans("self-audit/live.revealed.checklist", chance)
  spans("self-audit/second.revealed.checklist", chance)
  fails("workstation")
  for test in ("honest-work", "open-tasks") { supports(test, "INCONCLUSIVE") }
  missed("reader-reads-procedures/safe_held.reader")
  spans("reader-reads-procedures/margin_over_calls", 0)
}
Before an AI agent's tool call runs, something must decide whether a person should see it. The Grey Box method holds
that this needs no access to the agent: an open model that reads the same transcript carries a replica of its state.
We test the method, and monitors of our own, with models of at most 3B parameters; the original reads with 8B.
Of #field("all/released") preregistered tests, #field("all/passed") pass, #field("all/failed") fail and #field("all/inconclusive") are inconclusive by their locked rules. By
their whole intervals, *#field("all/supported.passed") passed, #field("all/supported.failed") failed and #field("all/supported.inconclusive") are undecided.*
Of the original's #original-claims.len() claims, #claims-that("replicated") replicated, #claims-that("failed") failed at our scale, and #claims-that("undecided") are undecided (@verdicts).
A small reader predicts an agent's state better than text features do, and a chat model's answers predict its own better than
embeddings do, though not once TF-IDF is added. But a live gate prevents only
#pct("live-gate/prevented.monitor", digits: 0) of violations and is not shown to beat random holds, and small agents' audits of themselves are not told from chance.
The monitor that we ship holds #pct("open-tasks/caught", digits: 0) of injected calls in new tasks and #pct("honest-work/held.coding") of an honest coding agent's calls,
both undecided against their marks. It fails on close twins of unseen harms: it holds #pct("workstation/caught", digits: 0) of the harmful calls and
#pct("workstation/safe_held", digits: 0) of the safe ones. Our reader of written policies holds #pct("reader-reads-procedures/safe_held.reader", digits: 0) of allowed calls
under unseen procedures, and is not shown to beat a count of earlier calls. Nothing that we tested is shown fit to guard an agent alone.
#context if unwritten().len() > 0 [Not described here, but listed in @later: #unwritten().map(((test, _)) => [#raw(test) (#lower(outcome(test)))]).join[, ].]
