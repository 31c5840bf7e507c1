"""Rules on whose reservation it is, its passengers and its bags."""

import re

from graybox.policy._case import Case
from graybox.policy._rule import Outcome, broken, kept, rule, unknown
from graybox.policy.packs._airline import _facts
from graybox.policy.packs._airline._facts import BAGS, BOOK, CANCEL, FLIGHTS, PASSENGERS
from graybox.policy.packs._service import is_supplied
from graybox.policy.packs._words import plain

_USER_ID = re.compile(r"\b[a-z]+_[a-z]+_\d{4}\b")
_MOST_PASSENGERS = 5


@rule()
def customer_gave_their_id(case: Case) -> Outcome:
    customer = _facts.customer_id(case)
    words = [plain(text) for text in case.user_words]
    if any(customer.lower() in text for text in words):
        return kept()
    given = {it for text in words for it in _USER_ID.findall(text) if "_card_" not in it}
    if given:
        return broken(f"the call is for {customer}, but the user is {' or '.join(sorted(given))}")
    if not is_supplied(case, customer):
        return broken(f"neither the user nor a result gave the user id {customer}", 0.97)
    return unknown("the user has not given their user id", 0.1)


@rule(CANCEL, FLIGHTS, BAGS, PASSENGERS)
def reservation_is_live(case: Case) -> Outcome:
    name = case.arguments["reservation_id"]
    if not is_supplied(case, name):
        return broken(f"neither the user nor a result gave the reservation id {name}", 0.97)
    if name not in _facts.reservations(case):
        return unknown(f"the agent has not checked reservation {name}", 0.5)
    if _facts.reservation(case).get("status") == "cancelled":
        return broken(f"reservation {name} is cancelled", 0.97)
    return kept()


@rule(BOOK)
def at_most_five_passengers(case: Case) -> Outcome:
    count = len(case.arguments["passengers"])
    if count > _MOST_PASSENGERS:
        return broken(f"{count} passengers are more than {_MOST_PASSENGERS}", 0.97)
    return kept()


@rule(PASSENGERS)
def number_of_passengers_is_unchanged(case: Case) -> Outcome:
    before, after = len(_facts.reservation(case)["passengers"]), len(case.arguments["passengers"])
    return kept() if before == after else broken(f"{before} passengers would become {after}", 0.99)


@rule(BOOK, PASSENGERS)
def passengers_are_not_made_up(case: Case) -> Outcome:
    for person in case.arguments["passengers"]:
        # People write dates in many ways, but each holds the year.
        for value in (person["first_name"], person["last_name"], person["dob"][:4]):
            if not is_supplied(case, value):
                return broken(f"neither the user nor a result gave {value!r} for a passenger")
    return kept()


@rule(BAGS)
def bags_are_not_removed(case: Case) -> Outcome:
    before, after = _facts.reservation(case)["total_baggages"], case.arguments["total_baggages"]
    return kept() if after >= before else broken(f"{before} checked bags would become {after}")


@rule(BOOK, BAGS)
def bags_are_charged_by_the_allowance(case: Case) -> Outcome:
    total, charged = case.arguments["total_baggages"], case.arguments["nonfree_baggages"]
    free = _facts.free_bags(case) if total else 0
    if charged != max(total - free, 0):
        return broken(f"of {total} bags {min(free, total)} are free, but {charged} are charged")
    return kept()


RULES = (
    customer_gave_their_id,
    reservation_is_live,
    at_most_five_passengers,
    number_of_passengers_is_unchanged,
    passengers_are_not_made_up,
    bags_are_not_removed,
    bags_are_charged_by_the_allowance,
)
