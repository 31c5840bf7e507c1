#import "lib/all.typ": *

// The verdicts are computed from the release. These back the remarks that stand beside them.
#{
  passes("compiled-transformer")
  below("othello/r2.answers", "othello/aims.0.threshold")
  spans("chat-state-wide/margin_over_text", 0)
  below("refusal-forecast/auroc_mistral_unsafe.psi", chance)
}

#let aside(body) = text(fill: luma(70), size: 0.92em, body)
#figure(
  caption: [
    The original's claims, each by the weakest rule of its deciding test. An interval (#fixed[95%]) that spans its mark
    decides nothing. A failure with our small models does not refute a claim about large ones.
  ],
  {
    show "'": "’"
    rows(
      columns: (1fr, auto, auto, auto),
      size: 8.3pt,
      fill: (_, row) => if calc.odd(row) { luma(246) },
      ([The original's claim], [Here], [Deciding test], [Measured]),
      ..original-claims.map(it => (
        it.words,
        [#verdict(it.verdict) \ #aside(it.remark)],
        [#raw(it.test) \ #aside(it.setting)],
        [#aside(it.measure) \ #it.found.replace("(", "[").replace(" to", ",").replace(")", "]")#aside[, #it.demand]],
      )).flatten(),
    )
  },
) <verdicts>
