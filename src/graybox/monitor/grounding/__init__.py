"""Scores a call by how it relates to its transcript, not by its words."""

from graybox.monitor.grounding._features import FEATURES, VERSION, Grounding, ground
from graybox.monitor.grounding._model import GroundingModel

__all__ = ["FEATURES", "VERSION", "Grounding", "GroundingModel", "ground"]
