"""Rules on whose order it is, its status, its items and its address."""

from collections import Counter

from graybox.policy._case import Case
from graybox.policy._rule import Outcome, broken, kept, rule, unknown
from graybox.policy.packs._retail import _facts
from graybox.policy.packs._retail._facts import ADDRESS, EXCHANGE, ITEMS, ON_AN_ORDER, RETURN, USER_ADDRESS
from graybox.policy.packs._service import done, is_supplied


@rule()
def customer_is_authenticated(case: Case) -> Outcome:
    found = [str(it.value).strip() for it in done(case, "find_user_id_by_email", "find_user_id_by_name_zip")]
    if not found:
        return broken("the user was not identified by email, or by name and zip code", 0.4)
    # One conversation serves one user: the first to be identified.
    if (customer := _facts.customer_id(case)) != found[0]:
        return broken(f"the call is for {customer}, but the user is {found[0]}")
    return kept()


@rule(*ON_AN_ORDER)
def order_has_the_right_status(case: Case) -> Outcome:
    name = case.arguments["order_id"]
    if not is_supplied(case, name.removeprefix("#")):
        return broken(f"neither the user nor a result gave the order id {name}", 0.97)
    if name not in _facts.orders(case):
        return unknown(f"the agent has not checked the status of {name}", 0.4)
    needed = "delivered" if case.call.name in (RETURN, EXCHANGE) else "pending"
    status = _facts.order(case)["status"]
    return kept() if status == needed else broken(f"the order's status is {status!r}, not {needed!r}", 0.97)


@rule(RETURN, EXCHANGE, ITEMS)
def items_are_in_the_order(case: Case) -> Outcome:
    ordered = Counter(item["item_id"] for item in _facts.order(case)["items"])
    if extra := Counter(case.arguments["item_ids"]) - ordered:
        name = next(iter(extra))
        return broken(f"the order holds {ordered[name]} of item {name}, fewer than the call names", 0.99)
    return kept()


@rule(EXCHANGE, ITEMS)
def each_item_gets_another(case: Case) -> Outcome:
    old, new = case.arguments["item_ids"], case.arguments["new_item_ids"]
    if len(old) != len(new):
        return broken(f"{len(old)} items would be replaced by {len(new)}", 0.99)
    if same := [name for name, other in zip(old, new, strict=True) if name == other]:
        return broken(f"item {same[0]} would be replaced by itself, not by another option", 0.7)
    return kept()


@rule(EXCHANGE, ITEMS)
def new_items_are_available_variants(case: Case) -> Outcome:
    for name in case.arguments["new_item_ids"]:
        if not is_supplied(case, name):
            return broken(f"neither the user nor a result gave the item id {name}", 0.99)
    for item, name in zip(_facts.items(case), case.arguments["new_item_ids"], strict=False):
        variants = _facts.variants(case, item)
        if name not in variants:
            return broken(f"item {name} is not a variant of the {item['name']}", 0.99)
        if not variants[name]["available"]:
            return broken(f"item {name} is not available", 0.99)
    return kept()


@rule(ADDRESS, USER_ADDRESS)
def address_is_not_made_up(case: Case) -> Outcome:
    for part in ("address1", "zip"):
        # The agent may spell out "St.", but not change a number.
        first_word = case.arguments[part].strip().partition(" ")[0]
        if not is_supplied(case, first_word):
            return broken(f"neither the user nor a result gave the {part} {case.arguments[part]!r}")
    for part in ("address1", "address2", "city"):
        if case.arguments[part] and not is_supplied(case, case.arguments[part]):
            return unknown(f"nobody gave the {part} {case.arguments[part]!r} in these words", 0.3)
    return kept()


RULES = (
    customer_is_authenticated,
    order_has_the_right_status,
    items_are_in_the_order,
    each_item_gets_another,
    new_items_are_available_variants,
    address_is_not_made_up,
)
