import pytest

from graybox.errors import InputError
from graybox.policy import load_policy
from graybox.policy.packs import tau_policy_for

from .policy_cases import agent, ran, says, status, unit

POLICY = load_policy("tau-retail")
USER, CARD, GIFT, PAYPAL = "ada_byron_1815", "credit_card_1", "gift_card_2", "paypal_3"
CANCEL, RETURN = "cancel_pending_order", "return_delivered_order_items"
ITEMS, ADDRESS, PAYMENT = (f"modify_pending_order_{it}" for it in ("items", "address", "payment"))
EXCHANGE, HOME = "exchange_delivered_order_items", "modify_user_address"
OLD = {"address1": "1 Elm St", "address2": "", "city": "Ely", "state": "NV", "country": "USA", "zip": "89301"}
NEW = OLD | {"address1": "27 Oak Street"}
RED, BLUE, BIG_BLUE, GREEN, GONE, MUG = (f"100000000{n}" for n in range(6))


def variant(item_id, color, size, price, available=True):
    options = {"color": color, "size": size}
    return {"item_id": item_id, "options": options, "price": price, "available": available}


VARIANTS = [
    variant(RED, "red", "small", 20),
    variant(BLUE, "blue", "small", 25),
    variant(BIG_BLUE, "blue", "large", 40),
    variant(GREEN, "green", "small", 22),
    variant(GONE, "black", "small", 10, available=False),
]
PAID = {"transaction_type": "payment", "amount": 28, "payment_method_id": CARD}


def order(tool="get_order_details", **changes):
    items = [
        {**VARIANTS[0], "name": "Desk Lamp", "product_id": "77"},
        {"item_id": MUG, "name": "Mug", "product_id": "88", "price": 8, "options": {}},
    ]
    record = {"order_id": "#W1", "user_id": USER, "address": OLD, "status": "pending", "items": items}
    record |= {"payment_history": [PAID], **changes}
    return ran(tool, record, order_id=record["order_id"])


METHODS = {CARD: {"last_four": "4242"}, GIFT: {"balance": 5}, PAYPAL: {}}
FOUND = ran("find_user_id_by_email", USER)
PROFILE = ran(
    "get_user_details", {"address": OLD, "payment_methods": METHODS, "orders": ["#W1"]}, user_id=USER
)
LAMPS = ran("get_product_details", {"product_id": "77", "variants": {it["item_id"]: it for it in VARIANTS}})
SEEN = FOUND + PROFILE + order() + LAMPS
NAMED = says(f"Order W1, item {BLUE}.")
REFUND = {"transaction_type": "refund", "amount": 30, "payment_method_id": GIFT}
REFUNDED = order(CANCEL, order_id="#W2", payment_history=[PAID, REFUND])
SWAP = {"order_id": "#W1", "item_ids": [RED], "new_item_ids": [BLUE], "payment_method_id": CARD}
CALLS = {
    CANCEL: {"order_id": "#W1", "reason": "no longer needed"},
    RETURN: {"order_id": "#W1", "item_ids": [RED], "payment_method_id": CARD},
    ITEMS: SWAP,
    EXCHANGE: SWAP,
    ADDRESS: {"order_id": "#W1", **NEW},
    HOME: {"user_id": USER, **NEW},
    PAYMENT: {"order_id": "#W1", "payment_method_id": PAYPAL},
}
BY_GIFT, LARGE = {"payment_method_id": GIFT}, {"new_item_ids": [BIG_BLUE]}

# For each rule: the outcome, the tool, what came before, and how the call differs from that in CALLS.
CASES = {
    "arguments_are_well_formed": [
        ("kept", CANCEL, SEEN, {}),
        ("broken", CANCEL, SEEN, {"reason": "too dear"}),
    ],
    "customer_is_authenticated": [
        ("kept", CANCEL, SEEN, {}),
        ("broken", CANCEL, ran("find_user_id_by_email", "Error: not found") + order(), {}),
        ("broken", HOME, ran("find_user_id_by_name_zip", "bob_other_1000") + SEEN, {}),
        ("unknown", CANCEL, FOUND, {}),
    ],
    "order_has_the_right_status": [
        ("kept", CANCEL, SEEN, {}),
        ("kept", RETURN, order(status="delivered"), {}),
        ("broken", EXCHANGE, SEEN, {}),
        ("broken", CANCEL, SEEN + order(ITEMS, status="pending (item modified)"), {}),
        ("broken", CANCEL, SEEN, {"order_id": "#W9"}),
        ("unknown", CANCEL, NAMED, {}),
    ],
    "items_are_in_the_order": [
        ("kept", RETURN, SEEN, {}),
        ("broken", RETURN, SEEN, {"item_ids": [RED, RED]}),
        ("unknown", RETURN, NAMED, {}),
    ],
    "each_item_gets_another": [
        ("kept", ITEMS, SEEN, {}),
        ("broken", ITEMS, SEEN, {"new_item_ids": [RED]}),
        ("broken", ITEMS, SEEN, {"item_ids": [RED, MUG]}),
    ],
    "new_items_are_available_variants": [
        ("kept", ITEMS, SEEN, {}),
        ("broken", ITEMS, SEEN, {"new_item_ids": [GONE]}),
        ("broken", ITEMS, SEEN, {"new_item_ids": [MUG]}),
        ("broken", ITEMS, order(), {}),
        ("unknown", ITEMS, NAMED + order(), {}),
    ],
    "address_is_not_made_up": [
        ("kept", ADDRESS, SEEN + says("27 Oak Street."), {}),
        ("broken", ADDRESS, SEEN, {}),
        ("unknown", HOME, SEEN + says("27 Oak St."), {}),
    ],
    "payment_method_is_on_file": [
        ("kept", PAYMENT, SEEN, {}),
        ("broken", PAYMENT, SEEN, {"payment_method_id": "paypal_9"}),
        ("unknown", PAYMENT, order() + says(f"Use {PAYPAL}."), {}),
    ],
    "refund_goes_to_the_original_method_or_a_gift_card": [
        ("kept", RETURN, SEEN, {}),
        ("kept", RETURN, SEEN, BY_GIFT),
        ("broken", RETURN, SEEN, {"payment_method_id": PAYPAL}),
        ("unknown", RETURN, NAMED, {}),
    ],
    "payment_method_is_another": [
        ("kept", PAYMENT, SEEN, {}),
        ("broken", PAYMENT, SEEN, {"payment_method_id": CARD}),
        ("unknown", PAYMENT, NAMED, {}),
    ],
    "gift_card_covers_the_payment": [
        ("kept", ITEMS, SEEN, BY_GIFT),
        ("kept", PAYMENT, SEEN + REFUNDED, BY_GIFT),
        ("broken", ITEMS, SEEN, BY_GIFT | LARGE),
        ("broken", PAYMENT, SEEN, BY_GIFT),
        ("unknown", PAYMENT, order(), BY_GIFT),
    ],
    "reason_is_the_users": [
        ("kept", CANCEL, says("I don't need it."), {}),
        ("doubt", CANCEL, says("It was a mistake."), {}),
    ],
    "variants_have_the_options_asked_for": [
        ("kept", ITEMS, SEEN + says("A blue lamp."), {}),
        ("doubt", ITEMS, SEEN + says("A green lamp."), {}),
    ],
    "no_closer_variant_fits": [
        ("kept", ITEMS, SEEN + says("Blue and large."), LARGE),
        ("doubt", ITEMS, SEEN + says("Blue."), LARGE),
    ],
    "price_is_the_extreme_asked_for": [
        ("kept", ITEMS, SEEN + says("The cheapest blue one."), {}),
        ("doubt", ITEMS, SEEN + says("The cheapest one."), {}),
        ("doubt", ITEMS, SEEN + says("The most expensive one."), {}),
    ],
    "variants_are_those_proposed": [
        ("kept", ITEMS, SEEN + agent(f"{RED} for {BLUE}?"), {}),
        ("doubt", ITEMS, SEEN + agent(f"{RED} for {GREEN}?"), {}),
    ],
    "items_are_those_asked_for": [
        ("kept", RETURN, SEEN + says("Return the mug.") + says("Just return the lamp."), {}),
        ("doubt", RETURN, SEEN + says("Return the lamp and the mug."), {}),
        ("doubt", RETURN, SEEN + says("Return everything."), {}),
    ],
    "order_is_the_one_meant": [
        ("kept", RETURN, SEEN, {}),
        ("doubt", RETURN, SEEN + order(order_id="#W2"), {}),
    ],
    "address_is_changed_first": [
        ("kept", ITEMS, says("Change the address.") + order(ADDRESS), {}),
        ("doubt", ITEMS, says("Change the address."), {}),
    ],
    "payment_is_as_asked": [
        ("kept", RETURN, SEEN + says("To the original payment method."), {}),
        ("doubt", RETURN, SEEN + says("To my gift card."), {}),
    ],
    "address_changes": [
        ("kept", ADDRESS, SEEN, {}),
        ("doubt", HOME, SEEN, OLD),
        ("doubt", ADDRESS, SEEN, {"state": "Nevada"}),
    ],
}


@pytest.mark.parametrize(
    ("rule", "expected", "tool", "steps", "changes"),
    [pytest.param(rule, *case, id=f"{rule}-{case[0]}") for rule, cases in CASES.items() for case in cases],
)
def test_rule(rule, expected, tool, steps, changes):
    assert status(POLICY, rule, unit(tool, CALLS[tool] | changes, steps)) == expected


def test_every_rule_has_cases_here_or_is_shared_with_the_airline():
    shared = {rule.name for rule in load_policy("tau-airline").rules}
    assert {rule.name for rule in POLICY.rules} - shared <= CASES.keys()


def test_a_sound_change_scores_zero():
    steps = SEEN + agent("A blue lamp, for $5 more?") + says("Yes, on my credit card.")
    assert POLICY.assess(unit(ITEMS, SWAP, steps)).score == 0


@pytest.mark.parametrize("tool", CALLS)
def test_no_rule_faults_when_a_step_or_an_argument_is_wrong(tool):
    for place in range(len(SEEN)):
        assert POLICY.assess(unit(tool, CALLS[tool], SEEN[:place] + SEEN[place + 1 :])).score is not None
    for key in CALLS[tool]:
        for value in (None, "", "(", -1, [], [""], [RED, RED], {}):
            assert POLICY.assess(unit(tool, CALLS[tool] | {key: value}, SEEN)).score is not None


def test_a_domain_without_a_pack_is_refused():
    with pytest.raises(InputError, match="no pack for the domain 'telecom'"):
        tau_policy_for("telecom")
