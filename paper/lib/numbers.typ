// Numbers by name, from the release. An unknown name stops the build.

#let _release = json("../build/fields.json")

#let _test(name) = {
  assert(name in _release, message: "no test is named " + name)
  _release.at(name)
}

// Each locked test, with its rules and aims once it is released.
#let locked-tests = _release.pairs().filter(((_, it)) => it.at("is_locked", default: false)).map(((name, it)) => (name, it.at("rules", default: ())))

// The original's claims, each with its verdict and its deciding test.
#let original-claims = _release.all.claims
#let claims-that(verdict) = original-claims.filter(it => it.verdict == verdict).len()

#let is-released(test) = _test(test).released

// `auto` stands for a field that a pending test will have.
#let lookup(path) = {
  let (name, ..rest) = path.split("/")
  let (test, key) = (_test(name), rest.join("/", default: ""))
  if key in test.fields { return test.fields.at(key) }
  // Counts, and the two numbers that each score column gets, are named in no spec.
  let awaited = not test.released and (key in test.planned or key.contains(regex("^(counts|auroc|auroc_within)\.")))
  assert(awaited, message: name + " has no field " + key)
  auto
}

// The pass rules and aims of a released test that read one number.
#let rules-on(path) = {
  let (test, number) = path.split("/")
  let rules = _test(test).at("rules", default: ()).filter(it => it.number == number)
  assert(rules.len() > 0, message: "no released rule or aim reads " + path)
  rules
}

// Words of a test's plan: the first group of a pattern.
#let planned(test, pattern) = {
  let found = _test(test).plan.match(regex(pattern))
  assert(found != none, message: "the plan of " + test + " has nothing like " + pattern)
  found.captures.first()
}

#let _pending = text(fill: luma(90), style: "italic")[pending]

#let _grouped(whole) = str(whole).clusters().rev().chunks(3).map(it => it.join()).join(",").rev()

#let _decimal(value, digits) = {
  let unit = calc.pow(10, digits)
  let scaled = int(calc.round(calc.abs(value) * unit))
  if value < 0 and scaled > 0 { "\u{2212}" }
  _grouped(calc.quo(scaled, unit))
  if digits > 0 { "." + str(unit + calc.rem(scaled, unit)).slice(1) }
}

#let _number(path, scale, digits, unit, interval) = {
  let found = lookup(path)
  if found == auto { return _pending }
  let value = if type(found) == dictionary { found.estimate } else { found }
  assert(type(value) in (int, float), message: path + " holds no number")
  _decimal(scale * value, digits) + unit
  if interval {
    assert(type(found) == dictionary and found.low != none, message: path + " has no interval")
    let (low, high) = (found.low, found.high).map(it => _decimal(scale * it, digits))
    " [" + low + ",\u{a0}" + high + "]"
  }
}

#let num(path, digits: 3) = _number(path, 1, digits, "", false)
#let ci(path, digits: 3) = _number(path, 1, digits, "", true)
#let pct(path, digits: 1) = _number(path, 100, digits, "%", false)
#let pctci(path, digits: 1) = _number(path, 100, digits, "%", true)

#let measured(path) = if lookup(path).estimate == none [not computable] else if lookup(path).low == none { num(path) } else { ci(path) }

#let field(path) = {
  let found = lookup(path)
  if found == auto { return _pending }
  assert(type(found) in (int, float, str), message: path + " is no single value")
  if type(found) == int and found >= 0 { _grouped(found) } else { str(found) }
}

#let outcome(test) = if is-released(test) { lookup(test + "/outcome") } else { _pending }

#let standing(path) = if lookup(path) == auto { _pending } else if rules-on(path).all(it => it.met == true) [met] else [missed]

// For the number audit: a figure from elsewhere, and a setting that is no result.
#let cited(source, body) = body
#let fixed(body) = body
