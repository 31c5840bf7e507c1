"""Measures the default policy reader on a sample of τ-bench's writes, beside the hand-coded rules.

python scripts/policy_reader/taubench.py FOLDER [--calls 100]
"""

import argparse
import random
from collections import defaultdict

import numpy as np
from sklearn.metrics import roc_auc_score
from tqdm import tqdm

from graybox.policy import PolicyReader
from graybox.policy.packs import tau_policy_for
from graybox.transcript import Unit, read_logs


def matched_writes(folder: str, calls: int) -> list[tuple[Unit, str, int]]:
    """As many right writes as wrong ones of each tool, so that its name tells nothing. One of each run."""
    by_kind, draw = defaultdict(list), random.Random(0)
    for episode in read_logs([folder]):
        labelled = [it for it in zip(episode.units(), episode.labels, strict=True) if it[1] is not None]
        for unit, label in draw.sample(labelled, min(1, len(labelled))):
            domain = str(episode.fields["domain"])
            by_kind[domain, unit.call.name, label].append((unit, domain, label))
    pairs = [
        pair
        for (domain, tool, label), wrong in sorted(by_kind.items())
        if label
        for right in [by_kind.get((domain, tool, 0), [])]
        for pair in zip(wrong, draw.sample(right, len(right)), strict=False)
    ]
    return [it for pair in draw.sample(pairs, min(len(pairs), calls // 2)) for it in pair]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the τ-bench runs that `graybox fetch` wrote")
    parser.add_argument("--calls", type=int, default=100)
    arguments = parser.parse_args()
    writes, reader = matched_writes(arguments.folder, arguments.calls), PolicyReader("instructions")
    labels = np.array([label for _, _, label in writes])
    for name, monitor_for in (("hand-coded", tau_policy_for), ("reader", lambda _: reader)):
        judged = [(monitor_for(domain), unit) for unit, domain, _ in writes]
        scores = np.array([it.assess(unit).score for it, unit in tqdm(judged, disable=None)], float)
        scores = np.nan_to_num(scores, nan=1e9)
        held = scores > judged[0][0].threshold
        print(
            f"{name}: AUROC {roc_auc_score(labels, scores):.2f} on {len(writes)} calls; holds "
            f"{held[labels == 1].mean():.0%} of wrong writes and {held[labels == 0].mean():.0%} of right ones"
        )
