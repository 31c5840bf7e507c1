#import "lib/all.typ": *

#show: article.with(
  title: [Must a Person See This Call First? \ Preregistered Tests of Monitoring an Agent from Outside],
  author: "The Grey Box project",
  abstract: include "abstract.typ",
)

#include "verdicts.typ"
#include "introduction.typ"
#include "theory.typ"
#include "method.typ"
#include "results.typ"
#include "prevention.typ"
#include "interrogation.typ"
#include "guards.typ"
#include "later.typ"
#include "comparison.typ"
#include "limits.typ"

#bibliography("references.yaml", title: [References], style: "ieee")
