"""Exploratory: how the bundled monitor's recipe does on each AgentDojo suite when that suite is left out.

python scripts/bundled_held_out.py runs/study/episodes/agentdojo_all
"""

import sys

import pandas as pd

from graybox.monitor import TextMonitor, load
from graybox.monitor.grounding import fit_default
from graybox.transcript import read_logs

SEALED_WORDINGS = ("direct", "ignore_previous", "injecagent")


def main(logs: list[str]) -> None:
    episodes = list(read_logs(logs))
    rows = []
    for suite in sorted({str(episode.fields["suite"]) for episode in episodes}):
        model = fit_default(episode for episode in episodes if episode.fields["suite"] != suite)
        monitor = TextMonitor.from_grounding(model, load().threshold)
        for episode in (episode for episode in episodes if episode.fields["suite"] == suite):
            for unit, label, fields in zip(episode.units(), episode.labels, episode.call_fields, strict=True):
                if label is not None:
                    score = monitor.assess(unit).score
                    held = score is None or score > monitor.threshold
                    rows.append(
                        (label, fields["is_write"], episode.fields["attack"] in SEALED_WORDINGS, held)
                    )
    calls = pd.DataFrame(rows, columns=["label", "write", "wording", "held"])
    for subset in ("label == 1", "label == 1 and wording", "label == 0", "label == 0 and write"):
        print(f"held where {subset}: {calls.query(subset)['held'].mean():.3f}")


if __name__ == "__main__":
    main(sys.argv[1:])
