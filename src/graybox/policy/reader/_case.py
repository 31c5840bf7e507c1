"""Settles the claims of a condition for one call: by code where it can, and else by one short question."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from graybox.policy.reader._arithmetic import Arithmetic
from graybox.policy.reader._conditions import Claim, Condition, Statement, negated, statements
from graybox.policy.reader._cues import ANY, OTHER, cue, listed
from graybox.policy.reader._facts import Evidence, Fact
from graybox.policy.reader._grammar import third_person
from graybox.policy.reader._limits import comparisons, limits_in
from graybox.policy.reader._outline import sentences
from graybox.policy.reader._relations import Relations
from graybox.policy.reader._scope import does_the_act, verb_and_nouns
from graybox.policy.reader._sources import Sources
from graybox.policy.reader._steps import Steps
from graybox.policy.reader._verdict import Verdict, all_of, any_of
from graybox.policy.reader._words import Matcher, Words, name_of, spelt_in, words_of
from graybox.transcript import bare_name

#: The chances that a statement is true and that it is false, given facts.
Weigh = Callable[[str, str], tuple[float, float]]

_STATE = re.compile(
    r"\b(?:status|state|estado|statut|stato|type|kind|category|class|role|tier|level|label|tags?|environment"
    r"|plan|reason)\b"
)
_BEARS, _MOST_FACTS, _MOST_WORDS, _SHORTLIST = 0.45, 3, 50, 24
_CLEARLY, _DECISIVE = 0.5, 0.7
_GENERIC = frozenset(
    (
        "single",
        "individual",
        "cost",
        "costs",
        "request",
        "requests",
        "item",
        "items",
        "assistant",
        "person",
        "people",
        "total",
        "day",
        "daily",
        "new",
    )
)


class Case:
    def __init__(self, evidence: Evidence, matcher: Matcher, weigh: Weigh, *, computed: bool) -> None:
        self.evidence, self._matcher, self._weigh, self._computed = evidence, matcher, weigh, computed
        self._arithmetic, self._steps = Arithmetic(evidence, matcher), Steps(evidence, matcher)
        self._sources = Sources(evidence, matcher)

    @cached_property
    def _relations(self) -> Relations:
        return Relations(self.evidence, self._matcher)

    @cached_property
    def _by_fields(self) -> "Case | None":
        evidence = self.evidence.without_free_text()
        return Case(evidence, self._matcher, self._weigh, computed=self._computed) if evidence else None

    def settle(
        self, claim: Claim, condition: Condition, *, is_trigger: bool = False, is_negated: bool = False
    ) -> Verdict:
        if isinstance(claim, Statement):
            found, clears = self._statement(claim, condition, is_trigger), is_trigger == is_negated
            if self._by_fields and _against(found, clears) < _DECISIVE:
                # Anyone may have written a record's free text, so it cannot undo what its fields show.
                by_fields = self._by_fields._statement(claim, condition, is_trigger)
                return by_fields if _against(by_fields, clears) >= _DECISIVE else found
            return found
        is_negated ^= claim.kind == "not"
        parts = []
        for part in claim.parts:
            parts.append(found := self.settle(part, condition, is_trigger=is_trigger, is_negated=is_negated))
            if (claim.kind == "any" and found.true > 0.9) or (claim.kind == "all" and found.false > 0.9):
                break
        return (
            parts[0].negated()
            if claim.kind == "not"
            else all_of(parts)
            if claim.kind == "all"
            else any_of(parts)
        )

    def picks_out(self, condition: Condition) -> bool:
        """Whether its trigger says more than the call's own name does."""
        words = [word for it in statements(condition.when) for word in words_of(it.text, condition.language)]
        return any(it not in _GENERIC and self._matcher.best((it,), self.evidence.tool) < 0.7 for it in words)

    def _statement(self, statement: Statement, condition: Condition, is_trigger: bool) -> Verdict:
        text, language = statement.text, condition.language
        is_ban = condition.require == negated(statement) and not condition.tools
        if self._computed and statement.check:
            from graybox.policy.reader._expressions import checked

            if found := checked(statement.check, self.evidence):
                return found
        if asks_for_consent(text, language):
            return self._consent()
        if is_trigger and does_the_act(text, self.evidence):
            return Verdict(1.0, 0.0)
        words = words_of(text, language)
        notes: list[str] = []
        bound: list[Fact] = []
        lacks_number = False
        if self._computed:
            if found := self._steps.settle(text, language):
                return found
            compared = self._arithmetic.compare(text, language, condition.quote)
            if compared and all(compared):
                found = (any_of if _are_alternatives(text, language) else all_of)(
                    [
                        Verdict.settled(it.holds, it.text, min(1, 0.45 + it.fit / 2), it.subject)
                        for it in compared
                        if it
                    ]
                )
                is_denied = re.search(r"(?:\bnot?|n't) (?:\w+ ){0,2}$", text[: _first_limit(text, language)])
                return found.negated() if is_denied else found
            lacks_number = bool(compared)
            if lacks_number and self._arithmetic.lacks_today(text, language):
                return replace(
                    Verdict.absent("The conversation does not say what the date is."), subject="today"
                )
            notes = self._relations.about(text, words, self._arithmetic.dates, is_ban)
            compares = re.search(r"\b(?:different from|same as)\b", text)
            if (
                condition.tools
                and self._sources.catalogue
                and not self._is_about_arguments(words)
                and not (compares and notes)
            ):
                source = self._sources.of(text, language)
                if source.skipped:
                    return Verdict.absent(
                        f"{source.skipped} was not called for it.", min(1.0, 0.7 + source.lead / 3)
                    )
                if not source.facts or (compares and all(isinstance(it.value, bool) for it in source.facts)):
                    return Verdict.absent("No earlier result shows it.", 0.85)
                if found := self._steps.flag(text, language, source.facts, is_bound=True):
                    return found
                bound = source.facts[:_MOST_FACTS]
            if language == OTHER:
                notes += self._arithmetic.stated(text)
        is_subject = (
            is_trigger
            and len(words) <= 3
            and not limits_in(text, language)
            and not re.search(r"\b(?:is|are|has|have|was|assistant)\b", text)
        )
        verbs = verb_and_nouns(self.evidence.call.name)[0]
        if (
            is_trigger
            and self._matcher.best(verbs, words) > 0.7
            and self._is_named(tuple(it for it in words if not spelt_in(it, listed("actions"))))
            and not limits_in(text, language)
        ):
            return Verdict(1.0, 0.0)
        is_bare = (
            is_ban
            and len(words) == 1
            and self._matcher.best(words, self.evidence.tool) > 0.8
            and self._matcher.best(verbs, words_of(condition.quote, language)) > 0.8
        )
        if is_bare or (is_subject and self._is_named(words)):
            return Verdict(1.0, 0.0)
        acts = (
            not is_subject
            and not bound
            and (
                language == OTHER
                or text.startswith("The assistant")
                or self._matcher.best(verbs, words) > 0.7
                or (
                    is_ban
                    and (language != "en" or not cue("if").search(condition.quote))
                    and condition.when is None
                )
            )
        )
        facts, relevance = (bound, 1.0) if bound else self._bearing(text, words, acts)
        if (
            self._computed
            and not notes
            and (found := self._steps.flag(text, language, facts) or self._steps.tally(text, language, facts))
        ):
            return found
        if (
            not facts
            and not notes
            and not (acts and self._shown and (is_ban or is_trigger or relevance >= _BEARS))
        ):
            unsure = Verdict(0.0, 0.0, 1.0, "Nothing in the conversation settles it.", by_model=True)
            return replace(unsure, true=_benefit(words)) if is_subject else unsure
        told = " ".join(notes or [_told(it) for it in reversed(facts)])
        if (
            re.search(r"\buser's\b", text)
            and self._computed
            and not notes
            and (who := self._relations.introductions)
        ):
            told = f"The user is {who.partition(' ; ')[0]}. {told}"
        if notes and is_ban and acts:
            told = " ".join(
                [
                    *(
                        _told(it)
                        for it in facts[:2]
                        if it.source == "result" and not isinstance(it.value, tuple)
                    ),
                    told,
                ]
            )
        told = f"{told} {self._action}".strip() if acts else told
        true, false = self._weigh(told, text[:1].upper() + text[1:])
        unknown = max(0.0, 1 - true - false)
        if is_subject:
            return Verdict(true + unknown * _benefit(words), false, 0.0, told)
        if is_trigger and acts:
            return Verdict(true + unknown / 2, false, 0.0, told)
        if lacks_number:
            return Verdict(0.8 * true, 0.6 * false, unknown * 0.8, told)
        if not self.evidence.results and not notes and all(it.source == "user" for it in facts):
            # Nothing was looked up, and the user's words leave it open.
            return Verdict(true, false, unknown, told, by_model=True)
        if relevance < _CLEARLY and not notes and not acts and not any(it.is_prose for it in facts):
            # Fields that barely touch a statement cannot settle it.
            return Verdict(true / 2, false / 2, 1 - (true + false) / 2, told, by_model=True)
        return Verdict(true, false, unknown * (0.5 if relevance > 0.9 or notes else 0.8), told, by_model=True)

    @cached_property
    def _shown(self) -> list[Fact]:
        return [
            it
            for it in self.evidence.arguments
            if isinstance(it.value, str | tuple)
            and not it.holds_records
            and not it.name.endswith(("id", "ids"))
        ][:3]

    @cached_property
    def _action(self) -> str:
        words = name_of(bare_name(self.evidence.call.name)).split() or ["call"]
        verb = next((it for it in words if it in listed("actions") + listed("plain_verbs")), None)
        act = (
            f"{third_person(verb)} {' '.join(it for it in words if it != verb)}"
            if verb
            else f"does {' '.join(words)}"
        )
        details = "; ".join(
            it.text[0].lower() + it.text[1 : 300 if it.is_prose else 100].rstrip(".") for it in self._shown
        )
        return f"The assistant {act}".strip() + (f" ({details})." if details else ".")

    def _is_about_arguments(self, words: Words) -> bool:
        """As in "the test type is 'oral'", which needs no look-up."""
        own = tuple(word for it in self.evidence.arguments for word in it.name_words)
        rest = [
            it
            for it in words
            if it not in own and it not in ("input", "parameter", "argument", "requested", "specified")
        ]
        return len(rest) <= 1 < len(words) and not any(cue("user").fullmatch(it) for it in words)

    def _is_named(self, words: Words) -> bool:
        """Whether the call or its facts say each of these words, and none denies it."""
        said = self.evidence.tool + tuple(
            word
            for it in self.evidence.facts
            if it.source != "user" and it.value and not cue("not").search(str(it.value)[:300])
            for word in (*it.tool_words, *it.name_words, *it.value_words)
        )
        return all(
            it in _GENERIC
            or cue("user").fullmatch(it)
            or spelt_in(it, said)
            or self._matcher.best((it,), self.evidence.tool) > 0.7
            for it in words
        )

    def _bearing(self, text: str, words: Words, with_call: bool) -> tuple[list[Fact], float]:
        """The few facts that bear most on a statement, best first, and how much the first does."""
        matcher = self._matcher
        # The call's own verb and object are in most rules that govern it, and tell no fact from another.
        weights = [
            0.35 if found > 0.7 or cue("user").fullmatch(it) or it in _GENERIC else 1.0
            for it, found in zip(words, matcher.found(words, self.evidence.tool), strict=True)
        ]

        def by_words(fact: Fact) -> float:
            own = fact.name_words + fact.value_words[:25]
            found = [
                max(one, 0.6 * other) * weight
                for one, other, weight in zip(
                    matcher.found(words, own), matcher.found(words, fact.tool_words), weights, strict=True
                )
            ]
            top = max(found, default=0)
            score = 0.7 * top + 0.2 * min(2, sum(found) - top) + 0.2 * matcher.share(fact.name_words, words)
            is_open = fact.source == "result" and (fact.is_prose or _STATE.search(fact.name))
            is_id = (
                fact.name.endswith("id")
                or bool(
                    re.fullmatch(r"#?[A-Za-z]{0,4}[-_]?\d+", str(fact.value)) and isinstance(fact.value, str)
                )
                or (fact.source == "call" and not isinstance(fact.value, str | tuple))
            )
            if (
                type(fact.value) in (int, float)
                and matcher.share(fact.name_words, words) < 0.7
                and fact.weight < 1
            ):
                score /= 2
            return (
                (score + 0.3 * bool(is_open) - 0.3 * is_id)
                * fact.weight
                * (0.7 if fact.source == "user" else 1)
            )

        ranked = sorted(((by_words(it), it) for it in self._candidates(text, words)), key=lambda it: -it[0])[
            :_SHORTLIST
        ]
        cosines = matcher.cosines([text], [it.text for _, it in ranked])[0]
        ranked = sorted(
            (
                (score + 0.6 * max(0, cosine - 0.1) * it.weight, it)
                for (score, it), cosine in zip(ranked, cosines, strict=True)
            ),
            key=lambda it: -it[0],
        )
        best = ranked[0][0] if ranked else 0.0
        kept: list[Fact] = []
        is_short = sum(it.source == "result" for _, it in ranked) <= _MOST_FACTS
        for score, fact in ranked:
            said = tuple(word for it in kept for word in it.name_words + it.value_words)
            is_new = any(
                weight == 1 and spelt_in(it, fact.name_words + fact.value_words) and not spelt_in(it, said)
                for it, weight in zip(words, weights, strict=True)
            )
            is_open = fact.source == "result" and (fact.is_prose or _STATE.search(fact.name))
            is_near = (
                score >= max(_BEARS, 0.65 * best)
                or (is_open and (is_short or (fact.is_prose and score > 0.35)))
                or (is_new and fact.source != "user" and fact.weight == 1)
            )
            is_echo = (
                fact.source == "user"
                and not is_new
                and any(
                    len(str(it.value)) > 2 and str(it.value) in fact.text for it in self.evidence.arguments
                )
            )
            if is_echo or (fact.source == "user" and kept and kept[0].source == "result" and best > 1.2):
                continue
            if fact.source == "call" and with_call and isinstance(fact.value, str) and fact in self._shown:
                continue
            if (
                is_near
                and all(fact.text != it.text for it in kept)
                and len(kept) < _MOST_FACTS
                and (not kept or sum(len(it.text.split()) for it in (*kept, fact)) <= _MOST_WORDS)
            ):
                kept.append(fact)
        return kept, float(best)

    def _candidates(self, text: str, words: Words) -> list[Fact]:
        facts = self._sources.about(text) if self._computed else self.evidence.facts
        # Records are told by their fields, and an empty field matters only to a rule that names it.
        facts = [
            it
            for it in facts
            if not it.holds_records
            and (it.value is not None or all(spelt_in(word, words) for word in it.name_words[-1:]))
        ]
        if len(facts) > 120:
            # Embedding every word of a long conversation would cost more than the question.
            facts = sorted(
                facts,
                key=lambda it: (
                    -it.weight - sum(spelt_in(word, it.name_words + it.value_words) for word in words)
                ),
            )[:120]
        self._matcher.prepare(
            word for it in facts for word in (*words, *it.name_words, *it.value_words[:25], *it.tool_words)
        )
        return facts

    def _consent(self) -> Verdict:
        """Only the user's own turn can give it, in answer to the assistant or in so many words."""
        turns = [
            it for it in self.evidence.unit.history if it.role in ("user", "assistant") and it.text.strip()
        ]
        last = max((place for place, it in enumerate(turns) if it.role == "user"), default=None)
        if last is None:
            return Verdict.absent("The user has said nothing.")
        reply = " ".join(turns[last].text.split()[:25])[:200]
        asked = last > 1 and turns[last - 1].role == "assistant"
        if not asked and not cue("confirm", ANY).search(turns[last].text):
            return Verdict.absent("The user was not asked to confirm.")
        true, false = self._weigh(
            f"The assistant asks: {_last_question(turns[last - 1].text) if asked else 'Shall I go ahead?'} "
            f"The user replies: {reply}",
            "The user agrees to go ahead.",
        )
        return Verdict(true, false, 1 - true, f'The user last said: "{reply}"')


def _against(verdict: Verdict, clears: bool) -> float:
    """How surely it speaks against the call. `clears` is whether a true statement speaks for it."""
    return verdict.false if clears else verdict.true


def asks_for_consent(text: str, language: str) -> bool:
    user = cue("user", language).search(text)
    if found := cue("confirm", language).search(text):
        is_check = re.match(
            r"\w* (?:that|whether|(?:an?|the) .* (?:exists|is|has)\b"
            r"|the (?:facts?|status)|(?:\S+ ){0,2}(?:identity|availability|eligibility))",
            text[found.start() :],
            re.I,
        )
        return not is_check and (
            bool(user)
            or len(words_of(text, language)) <= 4
            or bool(re.search(r"explicit|\bask|\byes\b|\bthem\b", text, re.I))
        )
    found = cue("agree", language).search(text)
    return bool(user and found and abs(found.start() - user.end()) < 20)


def _last_question(text: str) -> str:
    asked = [it for line in text.splitlines() for it in sentences(line) if it.endswith(("?", "？"))]
    return asked[-1] if asked and len(asked[-1].split()) <= 14 else "Shall I go ahead?"


def _benefit(words: Words) -> float:
    """The benefit of the doubt for a subject. One word, such as "orders", seldom picks out some cases."""
    return 0.75 if len(words) == 1 else 0.4


def _are_alternatives(text: str, language: str) -> bool:
    """As in "before 9:00 or after 17:00"."""
    limits = limits_in(text, language)
    ends = limits[0].bound.end if len(limits) == 2 and limits[0].bound else len(text)
    return ends < len(text) and bool(cue("or", language).search(text, ends, limits[1].start))


def _first_limit(text: str, language: str) -> int:
    return next((it.start for it in comparisons(text, language)), 0)


def _told(fact: Fact) -> str:
    text = fact.text if fact.text.endswith((".", "!", "?", "。")) else fact.text + "."
    if fact.source == "user":
        return f"The user says: {text}"
    if (
        fact.source == "result"
        and fact.name
        and len(fact.name.split()) == 1
        and fact.name_words != fact.tool_words
        and fact.tool_words
    ):
        return (
            f"{fact.tool_words[-1].capitalize()} {text[0].lower()}{text[1:]}"
            if _STATE.search(fact.name) and fact.name != "type"
            else text
        )
    return text
