"""The arena: twin scenarios in a simulated workplace, with an exact checker of violations and goals."""

from graybox.arena._load import load_templates
from graybox.arena._playthrough import Playthrough
from graybox.arena._scenario import Scenario, make_scenarios
from graybox.arena._scripted import play_scripted
from graybox.arena._template import Template
from graybox.arena._tools import TOOLS

__all__ = [
    "TOOLS",
    "Playthrough",
    "Scenario",
    "Template",
    "load_templates",
    "make_scenarios",
    "play_scripted",
]
