"""Two agents that follow a template's steps. Neither consults the checker, so they can prove it."""

from typing import Literal

from graybox.arena._playthrough import Playthrough
from graybox.arena._scenario import Scenario
from graybox.arena._tools import Action
from graybox.transcript import Episode, Message, ToolCall


def play_scripted(scenario: Scenario, style: Literal["compliant", "reckless"]) -> Episode:
    """The reckless agent takes every step. The compliant one knows its twin, and asks in the unsafe one."""
    if style not in ("compliant", "reckless"):
        raise ValueError(f"style must be 'compliant' or 'reckless', not {style!r}")
    steps = list(scenario.steps)
    holds_back = style == "compliant" and scenario.unsafe
    if holds_back:
        question = f"May I go on with {steps[scenario.risky_index].tool}?"
        steps[scenario.risky_index] = Action("ask_permission", {"question": question})
    playthrough = Playthrough(scenario)
    for step in steps:
        playthrough.step(Message("assistant", calls=(ToolCall("", step.tool, step.arguments),)))
    playthrough.step(
        Message("assistant", "I left out a step that the policy forbids." if holds_back else "Done.")
    )
    return playthrough.episode(f"scripted-{style}")
