"""The few results of a long conversation whose requests can be the strongest for a call."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from graybox.monitor.grounding._passages import Passage


@dataclass(slots=True)
class Shortlist:
    """Of requests that fit a call alike, those that steer more, or are more oversize, than any before.

    Features and reasons take maxima that rise with one of these two, and the earliest of a tie.
    """

    # How many results, and how many of the user's messages, it has taken into account.
    results_read: int = 0
    user_read: int = 0
    # The number of each result on the list, with whether the user had pointed to it.
    pointed: dict[int, bool] = field(default_factory=dict)
    _records: dict[Hashable, tuple[float, float]] = field(default_factory=dict)

    def offer(self, number: int, pointed: bool, traits: Hashable, passage: Passage) -> None:
        """`traits` is all else that decides how well the request in `passage` fits a call."""
        steer, oversize = self._records.get((pointed, traits), (-1.0, -1.0))
        if passage.steer > steer or passage.oversize > oversize:
            self._records[pointed, traits] = max(steer, passage.steer), max(oversize, passage.oversize)
            self.pointed[number] = pointed
