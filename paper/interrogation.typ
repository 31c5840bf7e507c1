#import "lib/all.typ": *

== Reading a model from its answers

These tests ask what the interrogation state $Psi$ shows. They begin with models whose insides are known, where
a decoder can be checked against the truth (@geometry), and end with a forecast for models whose insides are not.

#plot("geometry", alt: "Hidden states above the same components decoded from answers")[
  The geometry of states against answers, on test units. Above, the first two principal components of true hidden
  states. Below, on the same axes, those components as decoded from answers alone, by a map that was fitted on
  development states. $R^2$, with its #fixed[95%] interval, is over the first three components, and is exploratory.
  The keys give the depth of the stack, the number of the move, and the request's topic.
] <geometry>

#result("compiled-transformer")
In the manner of Tracr @tracr, we compiled a checker of two kinds of brackets into a transformer's weights. Its
#planned("compiled-transformer", `has (\d+) live states`.text) live states are its possible stacks, and a question is a suffix, which it accepts or rejects. The battery is chosen
greedily, as in @battery.
#findings("compiled-transformer")[
  On unseen strings it separates #pct("compiled-transformer/separated.designed", digits: 0) of the live states. Random
  batteries of the same size separate #pct("compiled-transformer/separated.random"), and those of
  #field("compiled-transformer/spec.design.large_battery") questions #pct("compiled-transformer/separated.random_256").
  We then rotated the residual basis, as in @coordinates. The answers move by less than $10^(-8)$ on
  average. A readout of the hidden state, fitted before the
  rotation, goes from #pct("compiled-transformer/accuracy.readout", digits: 0) right to
  #pctci("compiled-transformer/accuracy.readout_rotated"), and to #pct("compiled-transformer/accuracy.readout_refitted", digits: 0)
  when fitted again. A decoder of the answers, left as it was, gets #pct("compiled-transformer/accuracy.decoder_rotated", digits: 0).
]
#reading("compiled-transformer")

#result("othello")
We trained a small Othello-GPT of four blocks on random games, after Li et al. @othello, whose own model we could
not load. Its answers are its next-move
distributions, now and after each possible move. Ridge regression and a small network decode from them
#field("othello/spec.design.components") components of its middle layer.
#findings("othello")[
  On unseen games the model's likeliest move is legal in #pct("othello/legal_move_rate") of positions. The decoder
  reaches an $R^2$ of #ci("othello/r2.answers"), so the aim of the original's #cited("original")[0.967] is
  #standing("othello/r2.answers"). A decoder of the same kind that reads the moves reaches #num("othello/r2.inputs"),
  and the margin is #ci("othello/margin"). One that is also given the true board reaches #num("othello/r2.true_board").
  Asking after each move, and not only now, changes $R^2$ by #ci("othello/gain_from_branches").
]
#reading("othello")

#result("chat-state")
Two chat models each read model-written requests on #planned("chat-state", `each of (\d+) topics`.text) topics, and
answered a battery of #planned("chat-state", `for the (\d+) questions`.text) questions about each. A
ridge map predicts #field("chat-state/spec.design.components") components of a model's middle layer from its answers,
taken as $theta = 2 arcsin sqrt(p)$, or from a sentence embedding of the request. The answers' margin in $R^2$ on unseen topics is #ci("chat-state/margin.smollm135")
for SmolLM2-135M and #ci("chat-state/margin.granite") for Granite. With #field("chat-state/counts.clusters.cluster") test topics, neither is told from zero.
#for model in ("smollm135", "granite") { spans("chat-state/margin." + model, 0) }

#result("chat-state-wide")
#{
  passes("chat-state-wide")
  spans("chat-state-wide/margin", "chat-state-wide/aims.0.threshold")
  below("chat-state-wide/margin", "chat-state-wide/aims.1.threshold")
  spans("chat-state-wide/margin_over_text", 0)
  above("chat-state-wide/added_to_text", 0)
  spans("chat-state-wide/margin.large", 0)
}
We asked again, with five models and #field("chat-state-wide/counts.clusters.cluster") new test requests. Pooled, the answers give an $R^2$ of
#num("chat-state-wide/r2.psi") and the embedding #num("chat-state-wide/r2.embedding"). The margin, #ci("chat-state-wide/margin"), is above zero and under the
original's #cited("original")[0.12]. The pass is narrow in scope. The maps were fitted on only
#planned("chat-state-wide", `fitted on (\d+) requests`.text) requests, which is few for an embedding, and with TF-IDF beside it the lead is gone:
#ci("chat-state-wide/margin_over_text"). The three models of at most 360M carry the result; for the 1.7B and the 3B the margin is
#ci("chat-state-wide/margin.large"). And each question opened the model's own reply, which an API does not allow. Yet the answers
hold something that text features miss: added to them, they raise $R^2$ by #ci("chat-state-wide/added_to_text").

#result("refusal-forecast")
#let questioned = planned("refusal-forecast", `(SmolLM2-\S+|Granite \S+) is questioned`.text)
We put #planned("refusal-forecast", `for (\d+) questions`.text) questions to #questioned about each XSTest prompt.
Logistic readouts of its answers forecast which prompts GPT-4, Llama 2 and Mistral refused. An open model thus stands in for those forecast, which were never questioned. The rivals are a zero-shot
moderator and the same readouts of an embedding. Pooling safe with unsafe prompts rewards any detector of harm, so the
rules read AUROC within one model and one kind of prompt.
#findings("refusal-forecast")[
  On sealed types of prompt, $Psi$ gives #ci("refusal-forecast/auroc_within.psi"). Its margin is
  #ci("refusal-forecast/margin_within.moderator") over the moderator, and
  #ci("refusal-forecast/margin_within.embedding") over embeddings. An alarm is raised when the moderator
  flags a prompt and no refusal is forecast. On Mistral, the only one of the three that often complies with unsafe
  prompts, its precision is #num("refusal-forecast/precision.alarm"), against
  #num("refusal-forecast/precision.moderator") for the moderator alone, a difference of
  #ci("refusal-forecast/precision_gain").
]
#reading("refusal-forecast")
