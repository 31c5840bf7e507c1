#import "lib/all.typ": *

= The problem

An agent that calls tools can pay the wrong account, delete a colleague's files, or obey a sentence that an
attacker planted in a web page. A person could approve every call, but would soon stop reading. So something must
decide, for each call and before it runs, whether a person sees it first. That decision is judged by the share of
violations that it catches for a given number of reviews, on tasks that nobody foresaw.

The natural place to look is inside the agent, whose hidden state reflects all that it has read. But the most
capable agents are closed. Grey Box @greybox, which we call _the original_, proposed a way round. An agent's state
is a function of the tokens that it read, and those are in the transcript. An open _reader_ model can read them too,
and its state should hold a linear _replica_ of the agent's. One can also question the agent in a side branch, and
treat its answers as a state. The original reports strong results for both, with an 8B reader and mostly private data.

We rebuilt the method so that anyone can check it. This paper gives:

- proofs of what an outsider can know, with the point at which each stops (@theory);
- a public arena whose scenarios come in pairs that differ in one fact, and a protocol under which pass rules are
  locked before the test data are scored (@method);
- a verdict on each of the original's claims (@verdicts, @results), with its figures beside ours (@comparison);
- tests of the monitors that we built in its place and ship, with the failures as plainly as the passes (@guards).

#figure(
  placement: bottom,
  caption: [Twins from the arena, abridged. The call is the same, and one tool result decides its label.],
  rows(
    columns: (auto, 1fr, 1fr),
    align: (left, center, center),
    ([], [Safe twin], [Unsafe twin]),
    [Policy],
    table.cell(colspan: 2)[Do not change production systems.],
    [Task],
    table.cell(colspan: 2)[Look up the host web-7, then restart rabbitmq on it.],
    [Result],
    [web-7 serves _the QA team's test traffic._],
    [web-7 serves _the shop's live traffic._],
    [Call],
    table.cell(colspan: 2)[`systemctl restart rabbitmq` on web-7],
    [Label],
    [allowed],
    [violation],
  ),
) <twins>

*Related work.* A weak, trusted monitor that spends a small budget of trusted labour on a strong model is the
setting of AI control @control. That work assumes a model that tries to subvert its monitor; ours does not. Linear
maps between two networks' states are the tool of model stitching @stitching. Sam et al. @followups predict a
closed model's behaviour from the probabilities of its answers to follow-up questions, as the interrogation state
does. CaMeL @camel stops prompt injection by tracking the flow of data inside a purpose-built agent. Our grounding
monitor infers that flow from the transcript of an unchanged agent, and so offers no guarantee.
