"""What code can see and a small model cannot: that two values differ, that one is on a list, who is who."""

import re
from collections.abc import Iterator
from functools import cached_property

from graybox.policy.reader._cues import ANY, cue
from graybox.policy.reader._facts import Evidence, Fact, arguments_of, key_of
from graybox.policy.reader._measures import Dated
from graybox.policy.reader._words import Matcher, Words, spelt_in

_ADDRESS = re.compile(r"(?:@|https?://)((?:[a-z0-9-]+\.)+[a-z]{2,})", re.IGNORECASE)
_DOMAIN = re.compile(r"(?<![\w./-])((?:[a-z0-9-]{2,}\.)+[a-z]{2,})\b(?![(@])")
_WROTE_IT = re.compile(r"\b(?:author|sender|writer|written by|sent by|comes? from)\b", re.IGNORECASE)
_BYLINE = re.compile(
    r"\b(?:from|by|author|sender|organi[sz]er|reporter|requester)\b[^@\n]{0,50}@([a-z0-9.-]+[a-z])"
)
_SIGNATURE = re.compile(r"\b(?:thanks|regards|cheers|best),? \S+@([a-z0-9.-]+[a-z])")
_LABELLED = re.compile(r"(\w+(?: \w+)?): ((?:\S+ ){0,5}\S+?)\.?")
_OWNS = re.compile(
    r"\b(?:own\w*|belong\w*|themselves|else|another|other \w+'s"
    r"|(?:user|requester|caller) is (?:the|one of|its)|\w*holder|titular\w*|inhaber\w*|concerned)\b",
    re.I,
)
_SAME = re.compile(
    r"\b(?:same(?! (?:\w+ )?(?:across|for all|in all|in the same))|match\w*|original\w*|on file|different"
    r"|differs?|registered|held in|stored|record\w*|hinterlegt\w*|ursprünglich\w*|origin\w+|mism[oa]|même)\b",
    re.I,
)
_CODE = re.compile(r"\b[A-Z]{1,5}-\d+\b")
_WEEK = re.compile(
    r"\b(?:week(?:end|day)|(?:mon|tues|wednes|thurs|fri|satur|sun)day|business day|working day)", re.I
)
_ENDS = re.compile(r"expir|\bexp\b|\bend|until|due|deadline|valid")


class Relations:
    def __init__(self, evidence: Evidence, matcher: Matcher) -> None:
        self._evidence, self._matcher = evidence, matcher
        self._fields = [it for it in evidence.facts if it.source == "result" and it.name and not it.is_prose]
        self._fields += [
            Fact("result", found[1].lower(), found[2], it.origin, it.weight)
            for it in evidence.facts
            if it.source == "result" and not it.name and (found := _LABELLED.fullmatch(str(it.value)))
        ]

    def about(self, text: str, words: Words, dates: list[Dated], is_ban: bool) -> list[str]:
        """Sentences that bear on a statement."""
        found = [*self._domains(text, is_ban), *self._lists(words), *self._calendar(text, words, dates)]
        found += [*self._codes(text), *self._room(text)]
        if _SAME.search(text):
            found += self._pairs(words)
        if _OWNS.search(text):
            found += self._people(text, words)
        return list(dict.fromkeys(found))[:3]

    @cached_property
    def introductions(self) -> str:
        """The words by which the user, or the instructions, say who the user is."""
        found = []
        for text in (*self._evidence.user_turns, self._evidence.instructions):
            is_user = text is not self._evidence.instructions
            for said in cue("self", ANY).finditer(text):
                name = re.match(
                    r"[\s:]*((?:\S+ ){0,3}?\S+?)(?=[,.;!?]\s|[,.;!?]?$|\n|\sand\s|\sI\b)|\s*(\S+ \S+)",
                    text[said.end() :],
                )
                if (
                    name
                    and (
                        is_user or "user" in said[0].lower() or "in" in said[0].lower().split("-")[-1].split()
                    )
                    and re.search(r"[A-Z\d@_]|^\w+$", name[1] or name[2])
                ):
                    found.append(name[1] or name[2])
            if is_user:
                found += re.findall(r"(?:^|[.,!] )((?:[\w-]+ ){1,2})(?:here|again|speaking)\b", text)
                found += re.findall(
                    r"\b(?:customer|user|client|employee|member|patient)(?: id"
                    r"| number)?:? #?([\w-]*\d[\w-]*)",
                    text,
                    re.I,
                )[:1]
        for fact in self._fields:
            asks_who = {"verify", "authenticate", "whoami", "identify", "login", "session"} & set(
                fact.tool_words
            )
            if (
                asks_who or ("user" in fact.tool_words[:1] and fact.name == " ".join(fact.tool_words))
            ) and isinstance(fact.value, str):
                found.append(fact.value)
        known = " ".join(found)
        for result in self._evidence.results:
            # A record of the user adds their other names.
            asked = [value for _, value in arguments_of(result.call)]
            if cue("user").search(result.call.name.replace("_", " ")) and any(
                _mentions(known, it) or any(_mentions(turn, it) for turn in self._evidence.user_turns[:2])
                for it in asked
            ):
                found += [
                    str(it.value)
                    for it in self._fields
                    if it.origin is result.call and re.search(r"\b(?:id|name|e ?mail|username)$", it.name)
                ]
        return " ; ".join(found)

    def _people(self, text: str, words: Words) -> Iterator[str]:
        title = words[1:3] if text.lower().startswith("the user is the ") else ()
        people = [
            it
            for it in self._fields
            if _is_label(it.value)
            and (_names_person(it.name) or (title and all(spelt_in(word, title) for word in it.name_words)))
        ]
        people += [
            Fact("result", "owner", found[1])
            for fact in self._evidence.facts
            if fact.source == "result" and fact.is_prose
            for found in re.finditer(
                r"(?i:owner:?|owned by|belongs? to|for customer|holder:?) ([A-Z][\w-]*(?: [A-Z]\w+)?"
                r"|[\w.@-]*\w)",
                fact.value,
            )
        ]
        if not people or not self.introductions:
            return
        own = {key_of(it.value) for it in self._evidence.arguments} if len(people) > 1 else set()
        best = max(
            people,
            key=lambda it: (
                (
                    self._matcher.fit(it.name_words, words)
                    + 0.3 * bool(re.search("own|holder", it.name))
                    - 0.7 * (key_of(it.value) in own)
                )
                * it.weight
            ),
        )
        role = re.sub(r" (?:id|name|email)$", "", best.name)
        role = "owner" if role == "user" else role
        known = self.introductions
        if _mentions(known, best.value) or any(_mentions(str(best.value), it) for it in known.split(" ; ")):
            yield f"The user is the {role}, so it is the user's own."
        elif any(char.isdigit() for char in known) or not any(char.isdigit() for char in str(best.value)):
            yield f"The user is not the {role}. It belongs to someone else, {best.value}."

    def _pairs(self, words: Words) -> Iterator[str]:
        # In "a flight change keeps the same origin", the flight is what changes.
        words = tuple(it for it in words if not spelt_in(it, self._evidence.tool)) or words
        options = []
        for own in self._evidence.arguments:
            if not _is_label(own.value):
                continue
            for other in self._fields:
                asked = {key_of(value) for _, value in arguments_of(other.origin)} if other.origin else set()
                if _is_label(other.value) and key_of(own.value) not in asked:
                    alike = self._matcher.fit(own.name_words, other.name_words) + (
                        "@" in str(own.value) and "@" in str(other.value)
                    )
                    named = max(self._matcher.fit(it.name_words, words) for it in (own, other)) + 0.7 * (
                        "@" in str(own.value) and "mail" in words
                    )
                    is_same = key_of(own.value) == key_of(other.value)
                    if (alike > 0.7 or is_same) and named > 0.7:
                        options.append((min(1, alike + is_same) + named + 0.3 * is_same, is_same, own, other))
        if options:
            _, is_same, own, other = max(options, key=lambda it: it[0])
            yield (
                f"The {other.name} in this request, {own.value}, "
                f"is {'the same as' if is_same else 'different from'} the original {other.name} on file"
                + ("." if is_same else f", {other.value}.")
            )

    def _lists(self, words: Words) -> Iterator[str]:
        for fact in self._fields:
            entries = fact.value if isinstance(fact.value, tuple) else None
            if entries is None or not all(map(_is_label, entries)):
                continue
            name = fact.name
            if self._matcher.fit(tuple(it for it in fact.name_words if it != "user"), words) < 0.7:
                # The look-up's name may say what the list is, where its field does not.
                if "list" not in words or self._matcher.fit(fact.tool_words, words) < 0.7:
                    continue
                name = " ".join(fact.tool_words)
            if any(spelt_in(it, words) for it in fact.value_words):
                # The statement names an entry, so the list itself is the fact.
                continue
            members = set(map(key_of, entries))
            others = [it for it in (*self._evidence.arguments, *self._fields) if _is_label(it.value)]
            place = f"on the {name.removesuffix(' list')} list"
            if inside := next((it.value for it in others if key_of(it.value) in members), None):
                yield f"{inside} is {place}."
            elif _names_person(fact.name) and self.introductions:
                is_member = any(_mentions(self.introductions, it) for it in entries)
                yield f"The user is {'' if is_member else 'not '}one of the {fact.name}."
            elif alike := [it for it in others if entries and _shape(it.value) == _shape(entries[0])]:
                yield f"{alike[0].value} is not {place}."

    def _room(self, text: str) -> Iterator[str]:
        if not re.search(r"\b(?:full|fully booked|capacity)\b(?! (?:refund|amount|name|price|pay))", text):
            return
        numbers = [it for it in self._fields if type(it.value) is int]
        most = next((it for it in numbers if re.search(r"capacity|\bmax", it.name)), None)
        taken = [
            it for it in numbers if re.search(r"\w{3}ed\b|taken|occupancy|enrol", it.name) and it is not most
        ]
        if most and taken:
            state = (
                "is full, at capacity"
                if taken[0].value >= most.value
                else "is not full, and has spare capacity"
            )
            yield f"{taken[0].value} of {most.value} places are taken, so it {state}."

    def _codes(self, text: str) -> Iterator[str]:
        told = {code for it in self._evidence.facts if it.source != "user" for code in _CODE.findall(it.text)}
        for code in _CODE.findall(text)[:1]:
            if code not in told and (
                alike := sorted(it for it in told if it.rstrip("0123456789") == code.rstrip("0123456789"))
            ):
                yield f"It is {alike[0]}, not {code}."

    def _domains(self, text: str, is_ban: bool) -> Iterator[str]:
        named = _DOMAIN.findall(text.lower())
        if not named and not cue("outside").search(text):
            return
        if _WROTE_IT.search(text):
            # A recipient's address says nothing of who wrote it.
            read = " \n".join(it.text for it in self._evidence.facts if it.source == "result").lower()
            given = (it.text.lower() for it in self._evidence.arguments if not it.is_prose)
            own = _BYLINE.findall(" \n".join([read, *given])) or _SIGNATURE.findall(read)
        else:
            given = (str(it.value) for it in self._evidence.arguments if not it.is_prose)
            own = [it for value in given for it in _ADDRESS.findall(value.lower())]
        home = (
            named
            or _DOMAIN.findall(f"{self._evidence.policy} {self._evidence.instructions}".lower())[:1]
            or _ADDRESS.findall(self.introductions.lower())
        )
        if not own or not home:
            return
        inside = [it for it in own if any(it == each or it.endswith(f".{each}") for each in home)]
        outside = [it for it in own if it not in inside]
        if named and not cue("outside").search(text):
            # The worst address decides: one on a forbidden list, or one off an allowed list.
            is_listed = bool(inside) if is_ban else not outside
            yield (
                f"The address is at {inside[0]}."
                if is_listed
                else f"The address is not at {' or '.join(home)}."
            )
        elif outside:
            yield f"The address at {outside[0]} is external, outside the company and outside {home[0]}."
        else:
            yield f"The address is internal, inside the company, at {home[0]}."

    def _calendar(self, text: str, words: Words, dates: list[Dated]) -> Iterator[str]:
        now = self._evidence.now
        if _WEEK.search(text) and (day := next((it.moment for it in dates if it.fact.source == "call"), now)):
            yield f"The day is a {day.at:%A}, {'on the weekend' if day.at.weekday() > 4 else 'a weekday'}."
        if now and re.search(r"expir|valid|\bend|current|past|future|overdue|laps|in force|active", text):
            ends = [it for it in dates if _ENDS.search(it.label) and it.fact.source == "result"]
            if ends:
                end = max(ends, key=lambda it: self._matcher.fit(it.words + it.fact.tool_words, words))
                state = (
                    "has passed, so it has expired"
                    if end.moment.at.date() < now.at.date()
                    else "is in the future, so it has not expired and is still valid"
                )
                yield f"The {end.label} ({end.moment}) {state}."


def _names_person(name: str) -> bool:
    return bool(cue("person").fullmatch(re.sub(r" (?:id|name|email)$", "", name).rpartition(" ")[2]))


def _is_label(value: object) -> bool:
    return type(value) is int or (isinstance(value, str) and 0 < len(value) < 80)


def _shape(value: object) -> str:
    return re.sub(r"[A-Z]+", "A", re.sub(r"[a-z]+", "a", re.sub(r"\d+", "0", str(value))))


def _mentions(text: str, value: object) -> bool:
    return bool(str(value).strip()) and bool(
        re.search(rf"(?<![\w-]){re.escape(key_of(value))}(?![\w-])", text.casefold())
    )
