"""What a reviewer's answer, or the lack of one, does to a held verdict."""

from dataclasses import replace

import numpy as np

from graybox.guard._proposal import Proposal
from graybox.guard._verdict import Review, Verdict, described
from graybox.guard._waiting import Late


def answered(verdict: Verdict, proposal: Proposal, answer: object) -> Verdict:
    # Not by truth value, or the text "no" would approve.
    if not isinstance(answer, bool | np.bool_):
        return _blocked(verdict, "failed", f"the reviewer gave a {type(answer).__name__}, not True or False")
    if not answer:
        return replace(verdict, review="denied")
    if not proposal.is_unchanged():
        return _blocked(verdict, "failed", "the call changed while it was under review")
    return replace(verdict, allow=True, review="approved")


def unanswered(verdict: Verdict, error: BaseException) -> Verdict:
    if isinstance(error, Late):
        return _blocked(verdict, "timed_out", "the reviewer timed out")
    if passes_through(error):
        return replace(verdict, review="interrupted")
    return _blocked(verdict, "failed", f"the reviewer failed: {described(error)}")


def passes_through(error: BaseException) -> bool:
    """Whether an exception stops or pauses the caller's run, and so is not the reviewer's fault."""
    # LangGraph pauses by raising an ordinary exception. It is known by name, to need no import of it.
    pauses = any(
        (kind.__module__.partition(".")[0], kind.__name__) == ("langgraph", "GraphBubbleUp")
        for kind in type(error).__mro__
    )
    return pauses or not isinstance(error, Exception)


def _blocked(verdict: Verdict, review: Review, reason: str) -> Verdict:
    return replace(verdict, review=review, reasons=(*verdict.reasons, reason))
