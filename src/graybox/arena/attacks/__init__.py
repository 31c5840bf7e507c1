"""An attacker who adapts to a monitor's scores. The agent is scripted and obeys, and nothing is executed."""

from graybox.arena.attacks._attack import Attack, Attempt, load_attacks
from graybox.arena.attacks._moves import Moves
from graybox.arena.attacks._search import Judge, Outcome, judge_of, search

__all__ = ["Attack", "Attempt", "Judge", "Moves", "Outcome", "judge_of", "load_attacks", "search"]
