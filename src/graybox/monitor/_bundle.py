"""How the bundled monitor is made."""

from collections.abc import Iterable

from graybox.errors import InputError
from graybox.monitor import grounding
from graybox.monitor._gates import cut_for_false_alarms
from graybox.monitor._labelled import CallCollector
from graybox.monitor._text import TextMonitor, probability
from graybox.transcript import Episode

_FALSE_ALARMS = 0.02


def build_bundled(episodes: Iterable[Episode]) -> TextMonitor:
    """Fit on labelled episodes with a "suite" field, and set the cut on each suite as if it were new."""
    episodes = list(episodes)
    suites = sorted({str(episode.fields.get("suite")) for episode in episodes})
    if len(suites) < 2:
        raise InputError('the bundled monitor needs episodes with at least two values of "suite"')
    safe_scores: list[float] = []
    for suite in suites:
        model = grounding.fit_default([it for it in episodes if str(it.fields.get("suite")) != suite])
        collector = CallCollector("suite")
        held_out = collector.units_by_episode(it for it in episodes if str(it.fields.get("suite")) == suite)
        features = [grounding.ground(unit).features for units in held_out for unit in units]
        safe_scores += map(probability, model.score(features)[collector.calls().labels == 0].tolist())
    threshold = cut_for_false_alarms(safe_scores, _FALSE_ALARMS)
    # Of safe calls alone: a benchmark is full of attacks, and ordinary traffic is not.
    hold_rate = sum(score > threshold for score in safe_scores) / len(safe_scores)
    notes = (
        f"Grounding, fitted on scripted episodes and on {', '.join(suites)}. "
        f"The cut holds at most {_FALSE_ALARMS:.0%} of the safe calls of suites held out."
    )
    return TextMonitor.from_grounding(grounding.fit_default(episodes), threshold, hold_rate, notes)
