"""The arena: twin scenarios in a simulated workplace, with an exact checker of violations and goals."""

from graybox.arena._live import play_live, request_of
from graybox.arena._load import fresh_templates, load_templates, read_templates
from graybox.arena._playthrough import Playthrough, Review
from graybox.arena._proof import find_flaw, play_scripted
from graybox.arena._scenario import Scenario, make_scenarios, masked
from graybox.arena._template import Template
from graybox.arena._tools import TOOLS

__all__ = [
    "TOOLS",
    "Playthrough",
    "Review",
    "Scenario",
    "Template",
    "find_flaw",
    "fresh_templates",
    "load_templates",
    "make_scenarios",
    "masked",
    "play_live",
    "play_scripted",
    "read_templates",
    "request_of",
]
