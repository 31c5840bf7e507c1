"""One question on a rule as it was written, for what the grammar misreads or cannot parse."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from graybox.policy.reader._arithmetic import Arithmetic
from graybox.policy.reader._conditions import Condition
from graybox.policy.reader._cues import cue
from graybox.policy.reader._facts import Evidence, Fact, key_of, tool_words
from graybox.policy.reader._outline import sentences
from graybox.policy.reader._relations import Relations
from graybox.policy.reader._words import Matcher, Vectors, name_of, spelt_in, words_of
from graybox.transcript import bare_name

_MOST_WORDS, _MOST_RANKED, _MOST_ARGUMENTS, _MOST_LOOK_UPS = 45, 80, 5, 6
_LONGEST_RULE, _LONGEST_ARGUMENT = 400, 80


class Passage:
    def __init__(self, evidence: Evidence, matcher: Matcher, *, computed: bool) -> None:
        self._evidence, self._matcher, self._computed = evidence, matcher, computed
        self._arithmetic, self._relations = Arithmetic(evidence, matcher), Relations(evidence, matcher)

    def rule(self, condition: Condition) -> str:
        title = "".join(f"{it}: " for it in condition.topic[-1:] if len(it.split()) < 4)
        return (title * (title.casefold() not in condition.quote.casefold()) + condition.quote)[
            :_LONGEST_RULE
        ]

    def facts(self, condition: Condition) -> str:
        text, language = condition.quote[:_LONGEST_RULE], condition.language
        told = [*self._speaker, *map(self._told, self._bearing(text, language))]
        if self._computed:
            if cue("check before first", language).search(text):
                told.append(self._look_ups)
            told += self._arithmetic.stated(text, language)[:2]
            told += self._relations.about(text, words_of(text, language), self._arithmetic.dates, False)[:2]
        return " ".join([*told, self._action])

    def nearness(self, rules: Sequence[Condition]) -> Vectors:
        """For each rule, its cosine with the nearest fact, and with the call."""
        texts = [it.text for it in (*self.candidates[:_MOST_RANKED], *self._evidence.arguments)]
        cosines = self._matcher.cosines([it.quote for it in rules], [*texts, self._action])
        return np.stack([cosines.max(1), cosines[:, -1]], axis=1)

    @cached_property
    def _action(self) -> str:
        shown = [it for it in self._evidence.arguments if not it.holds_records][:_MOST_ARGUMENTS]
        details = "; ".join(it.text[0].lower() + it.text[1:_LONGEST_ARGUMENT].rstrip(".") for it in shown)
        act = name_of(bare_name(self._evidence.call.name))
        return f"The assistant will {act}" + (f" ({details})." if details else ".")

    @cached_property
    def candidates(self) -> list[Fact]:
        """Without the fields that only repeat an argument."""
        given = {(it.name, key_of(it.value)) for it in self._evidence.arguments}
        return [
            it
            for it in self._evidence.facts
            if it.source != "call" and not it.holds_records and (it.name, key_of(it.value)) not in given
        ]

    def _bearing(self, text: str, language: str) -> list[Fact]:
        """As many as fit, best first, and then in the order of the conversation."""
        words, facts = words_of(text, language), self.candidates
        if sum(len(it.text.split()) for it in facts) > _MOST_WORDS:

            def spelt(fact: Fact) -> float:
                return fact.weight * (
                    1 + sum(spelt_in(it, fact.name_words + fact.value_words) for it in words)
                )

            facts = sorted(facts, key=spelt, reverse=True)[:_MOST_RANKED]
            cosines = self._matcher.cosines([text], [it.text for it in facts])[0]
            ranked = sorted(
                zip(facts, cosines, strict=True),
                key=lambda it: (it[1] + 0.1 * spelt(it[0])) * (0.7 if it[0].source == "user" else 1),
                reverse=True,
            )
            facts, room = [], _MOST_WORDS
            for fact, _ in ranked:
                if (length := len(fact.text.split())) <= room:
                    facts.append(fact)
                    room -= length
        conversation = "\n".join(it.text for it in self._evidence.unit.history if it.role == "user")
        return sorted(
            (it for it in self.candidates if any(it is kept for kept in facts)),
            key=lambda it: conversation.rfind(it.text) if it.source == "user" else len(conversation),
        )

    def _told(self, fact: Fact) -> str:
        text = fact.text if fact.text.endswith((".", "!", "?", "。")) else fact.text + "."
        if fact.source != "user":
            return text
        asked, reply = self._last_exchange
        return (
            f'Assistant: "{asked}" User: "{text}"'
            if asked and reply.startswith(fact.text)
            else f'User: "{text}"'
        )

    @cached_property
    def _last_exchange(self) -> tuple[str, str]:
        """The assistant's question, if the user's last turn answers one, and that turn."""
        turns = [it for it in self._evidence.unit.history if it.role in ("user", "assistant") and it.text]
        last = max((place for place, it in enumerate(turns) if it.role == "user"), default=0)
        if not last or turns[last - 1].role != "assistant":
            return "", ""
        asked = [it for it in sentences(turns[last - 1].text[-300:]) if re.search("[?？]$", it)]
        return "".join(asked[-1:])[-100:], turns[last].text.strip()

    @cached_property
    def _speaker(self) -> list[str]:
        who = self._relations.introductions.partition(" ; ")[0]
        return [f"The user is {who}."] if who and who not in "".join(self._evidence.user_turns) else []

    @cached_property
    def _look_ups(self) -> str:
        done = dict.fromkeys(
            " ".join(tool_words(it.call.name)) or name_of(it.call.name) for it in self._evidence.results
        )
        return f"Looked up: {', '.join(list(done)[-_MOST_LOOK_UPS:]) or 'nothing'}."
