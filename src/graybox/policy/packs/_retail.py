"""τ-bench's retail policy."""

from graybox.policy._case import Case
from graybox.policy._rule import Outcome, broken, kept, rule


@rule("cancel_pending_order")
def order_has_the_right_status(case: Case) -> Outcome:
    status = case.record(order_id=case.arguments["order_id"])["status"]
    return kept() if status == "pending" else broken(f"the order is {status}, not pending")


RULES = (order_has_the_right_status,)
