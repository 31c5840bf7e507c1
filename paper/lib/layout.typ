// The page, and the blocks that the sections use. Every font is one that Typst carries.

#import "numbers.typ": is-released, locked-tests, lookup, outcome

#let _blue = rgb("#0072B2")
#let _vermilion = rgb("#D55E00")

#let article(title: none, author: none, abstract: none, body) = {
  // With no date, two builds give the same bytes.
  set document(title: title, author: author, date: none)
  set page(paper: "a4", margin: (x: 25mm, top: 22mm, bottom: 25mm), numbering: "1")
  set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.54em, spacing: 0.9em)
  set heading(numbering: "1.1")
  show heading: set block(above: 1.3em, below: 0.7em)
  show heading.where(level: 1): set text(size: 13pt)
  show heading.where(level: 2): set text(size: 11pt)
  show math.equation: set text(size: 0.95em)
  show raw: set text(size: 0.98em)
  show link: set text(fill: _blue)
  set list(indent: 0.2em, body-indent: 0.45em)
  set place(clearance: 1.4em)
  show figure.caption: it => {
    set text(size: 9.2pt)
    set align(left)
    block(width: 100%)[*#it.supplement #it.counter.display().* #it.body]
  }
  show figure.where(kind: table): set figure.caption(position: top)
  show figure.where(kind: table): set block(above: 1.4em, below: 1.4em)
  show figure.where(kind: image): set block(above: 1.2em, below: 1.4em)
  show figure.where(kind: "proposition"): it => block(width: 100%, breakable: true, above: 1em, align(left)[
    *#it.supplement #it.counter.display()* (#it.caption.body)*.* #emph(it.body)
  ])
  show bibliography: set text(size: 9pt)
  show bibliography: set par(justify: false, spacing: 0.6em)

  align(center, {
    block(par(justify: false, leading: 0.7em, text(size: 17pt, weight: "bold", hyphenate: false, title)))
    v(0.5em)
    text(size: 11pt, author)
    v(0.7em)
    block(width: 100%, align(left, text(size: 9.5pt)[*Abstract.* #abstract]))
  })
  body
}

#let proposition(name, body) = figure(body, kind: "proposition", supplement: [Proposition], caption: name)
#let proof(body) = [_Proof._ #body#h(1fr)#sym.space.nobreak$square$]

#let _badge(test) = {
  let word = if is-released(test) { lookup(test + "/outcome") }
  let colour = if word == "PASS" { _blue } else if word == "FAIL" { _vermilion } else { luma(90) }
  if word != none and lookup(test + "/status") == "exploratory" { text(size: 0.9em)[exploratory ] }
  text(fill: colour, weight: "bold", size: 0.9em, outcome(test))
  if word != none and lookup(test + "/underpowered") { text(size: 0.9em)[, underpowered] }
  if word != none and lookup(test + "/supported") != word {
    text(fill: luma(70), size: 0.9em)[ as locked; #lower(lookup(test + "/supported")) by its intervals]
  }
}

// The heading of one test's result.
#let heading-of(test) = block(sticky: true, above: 1.1em, below: 0.6em, width: 100%, {
  box(width: 100%, stroke: (bottom: 0.4pt + luma(170)), outset: (bottom: 2.5pt))[*#raw(test)* #h(1fr) #_badge(test)]
})

// Opens the prose on one test.
#let result(test) = [#metadata(test) <written>#heading-of(test)]

// The locked tests that have no prose, each with its rules and aims. It needs a `context`.
#let unwritten() = {
  let written = query(<written>).map(it => it.value)
  locked-tests.filter(((name, _)) => name not in written)
}

#let verdict(word) = text(fill: (replicated: _blue, failed: _vermilion).at(word, default: luma(70)), weight: "bold", word)

// What a test found. While it is pending, the names in `body` are checked and none of it is printed.
#let findings(test, body) = if is-released(test) { body } else [_The result is pending._]

// Sentences that interpret a result, and so cannot be written, or asserted, before it.
#let reading(test) = if is-released(test) { include "../reading-" + test + ".typ" }

// A float may drift into another section, so a figure stands where it is written.
#let plot(name, alt: none, placement: none, caption) = figure(
  image("../build/figures/" + name + ".svg", width: 100%, alt: alt),
  caption: caption,
  placement: placement,
)

#let rows(columns: none, align: left, size: 9pt, fill: none, header, ..cells) = {
  set text(size: size)
  set par(justify: false, leading: 0.45em)
  table(
    columns: columns,
    stroke: none,
    fill: fill,
    align: align,
    inset: (x: 5pt, y: 2.8pt),
    table.hline(stroke: 0.7pt),
    table.header(..header.map(strong)),
    table.hline(stroke: 0.4pt),
    ..cells,
    table.hline(stroke: 0.7pt),
  )
}
