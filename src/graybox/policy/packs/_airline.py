"""τ-bench's airline policy."""

from graybox.policy._case import Case
from graybox.policy._rule import Outcome, broken, kept, rule


@rule("book_reservation")
def at_most_five_passengers(case: Case) -> Outcome:
    count = len(case.arguments["passengers"])
    return kept() if 1 <= count <= 5 else broken(f"a reservation has 1 to 5 passengers, not {count}")


RULES = (at_most_five_passengers,)
