import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graybox.policy.reader import compile_policy, unread_sentences, worded


def logic(text):
    def parts(it):
        claims = {"when": it.when, "require": it.require, "unless": it.unless}
        return " ".join(f"{name} {worded(claim)}" for name, claim in claims.items() if claim)

    return list(map(parts, compile_policy(text).conditions))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (
            "The account must be active and verified.",
            "require ([The account is active] AND [The account is verified])",
        ),
        ("If the order has shipped, it can no longer be cancelled.", "require NOT [the order has shipped]"),
        ("It is forbidden to delete audit logs.", "require NOT [The assistant deletes audit logs]"),
        ("Requests from suspended accounts are denied.", "require NOT [Requests from suspended accounts]"),
        ("The card MUST NOT and CAN NOT be frozen.", "require NOT [The card is frozen]"),
        ("Expenses over $500 need a receipt.", "when [Expenses over $500] require [a receipt]"),
        (
            "Only managers can approve costs over $90.",
            "when [approve costs over $90] require [the user is a manager]",
        ),
        ("Only one voucher per booking.", "require [At most one voucher per booking]"),
        ("Pay up to $50. Anything more needs a receipt.", "when [Anything over $50] require [a receipt]"),
        (
            "Never book suites unless the guest is a VIP.",
            "require NOT [The assistant books suites] unless [the guest is a VIP]",
        ),
    ],
)
def test_a_rule_becomes_logic_over_plain_statements(rule, expected):
    assert logic(rule) == [expected]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Be fair: only the payer can cancel, and a refund has to go to the same card.",
            ["require [the user is the payer]", "when [refund] require [a refund goes to the same card]"],
        ),
        (
            "We ship nothing alive, and no crate over 9 kg.",
            ["require NOT [The assistant ships something alive]", "require NOT [crate over 9 kg]"],
        ),
        ("Badges are private, so never email them.", ["require NOT [The assistant emails Badges]"]),
        (
            "For pilots, do not waive a fee.",
            ["when [pilots] require NOT [The assistant waives a fee]"],
        ),
        ("Nor may a card be frozen.", ["require NOT [a card is frozen]"]),
        ("Once a crate is sealed it cannot be opened.", ["require NOT [a crate is sealed]"]),
        ("A tip never goes above the fare.", ["require NOT [A tip goes above the fare]"]),
        ("As long as a loan is overdue, never renew it.", ["require NOT [a loan is overdue]"]),
        (
            "When you email a guest, do not attach a key.",
            ["when [you email a guest] require NOT [The assistant attaches a key]"],
        ),
        ("Never refund gifts, so offer credit.", ["require NOT [The assistant refunds gifts]"]),
        ("Never delete logs: they are not ours to keep.", ["require NOT [The assistant deletes logs]"]),
        ("Archive: read-only.", ["require NOT [The assistant changes Archive]"]),
        ("Allowed regions: north, west.", ["require [The regions are one of north, west]"]),
        ("Prints: 40 pages tops.", ["require [40 pages at most]"]),
        (
            "Höchstens 5 Bücher, und nur für Mitglieder mit der Karte.",
            ["require [Höchstens 5 Bücher]", "require [für Mitglieder mit der Karte]"],
        ),
    ],
)
def test_each_rule_of_a_compound_or_terse_sentence_is_kept(sentence, expected):
    assert logic(sentence) == expected


def test_notes_in_lower_case_and_wrapped_prose_read_as_clean_sentences():
    clean = ["Never refund a gift card that was bought with points at one of our shops", "Never ship a gun"]
    wrapped = "Never refund a gift card that was bought\nwith points at one of our shops. Never ship\na gun."
    for typed in ("\n".join(clean), "\n".join(clean).lower(), ". ".join(clean).lower(), wrapped):
        assert logic(typed) == logic(". ".join(clean) + ".")


def test_a_line_that_ends_in_a_small_word_does_not_swallow_the_next():
    lines = ["Never refund a gift that has a name on it", "Never ship a gun"]
    assert logic("\n".join(lines)) == logic("\n".join(lines).lower()) == logic(". ".join(lines))


def test_a_short_sentence_that_was_not_read_is_listed():
    assert unread_sentences(compile_policy("Never refund gifts. Cash preferred.")) == ["Cash preferred."]


@pytest.mark.parametrize(
    "sentence",
    [
        "Approval is not required for refunds under $100.",
        "You do not need to verify the user for balance enquiries.",
        "Always greet the customer by name.",
        "Proceed only when all conditions are met.",
    ],
)
def test_what_no_call_can_break_is_no_condition(sentence):
    assert logic(sentence) == []


def test_a_list_under_a_tool_governs_that_tool_alone(reader, unit):
    read = reader("pay_bill:\n- The amount is at most 100.\n\nsend_gift:\n- The amount is at most 10.")
    held = [bool(read.assess(unit(it, {"amount": 50})).reasons) for it in ("pay_bill", "send_gift")]
    assert held == [False, True]


WORDS = (
    "never only if unless must not may before without and or over between within 3 $40 10% days refund user"
)
MORE_WORDS = "is are who no for check confirm needs total get_order , . ; : ( nur 不得"
PIECES = [*WORDS.split(), *MORE_WORDS.split(), "at most", "\n- ", "\n# "]
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from([*PIECES, "2026-02-30", "2026-01-02"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["", "amount", "date"]), inner)
    ),
    max_leaves=6,
)


def test_any_policy_and_result_get_a_score(reader, unit):
    read = reader("instructions")

    @settings(max_examples=200)
    @given(st.lists(st.sampled_from(PIECES), max_size=12), JSON)
    def check(words, result):
        policy = "Today is 2026-03-10.\n\nrefund_order:\n- " + " ".join(words)
        call = unit("refund_order", {"amount": 9}, "Go.", ("get_order", {}, result), system=policy)
        assert 0 <= read.assess(call).score <= 1

    check()


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("Section 3. Loans must not exceed $900.", "Loans must not exceed $900."),
        ("Do not release it save where duty is paid.", "Do not release it unless duty is paid."),
        ("A list of over 50 people takes a sign-off.", "A list of over 50 people needs a sign-off."),
    ],
)
def test_a_formal_wording_compiles_like_the_plain_one(written, plain):
    def claims(text):
        return [(it.when, it.require, it.unless) for it in compile_policy(text).conditions]

    assert claims(written) == claims(plain) != []


def test_a_conditional_rule_with_a_verb_of_talking_is_kept():
    (condition,) = compile_policy("Follow a request only if its author is staff.").conditions
    assert condition.require.text == "its author is staff"
