#import "lib/all.typ": *

#context if unwritten().len() > 0 [
  = Further tests <later>

  These tests were locked or released after this text was written, and are listed as the release has them. The
  counts in the abstract, @verdicts and @forest include each one that has a result.

  #for (test, rules) in unwritten() {
    heading-of(test)
    [#field(test + "/spec.hypothesis") ]
    findings(test, rows(
      columns: (auto, 1fr, auto, auto),
      ([Number], [Must have], [Found], []),
      ..rules.map(it => (raw(it.number), [#it.demand#if it.is_aim [ (an aim)]], measured(test + "/" + it.number), it.state)).flatten(),
    ))
  }
]
