"""How often the intervals hold the truth at the study's sizes. Run `python -m graybox.study.coverage`."""

import argparse
from dataclasses import dataclass

import numpy as np

from graybox.stats import Bootstrap
from graybox.study._simulated import DESIGNS


@dataclass(frozen=True)
class Coverage:
    """Shares of the simulated studies."""

    covered: float
    too_high: float  #: the whole interval lies above the truth, the error that can pass a test falsely
    covered_by_plain_percentiles: float


def simulate(design: str, *, studies: int, draws: int = 1000, seed: int = 0) -> dict[str, Coverage]:
    """Coverage of one method's number (`single`) and of its paired `difference` from a rival's."""
    random = np.random.default_rng(seed)
    hits: dict[str, list[tuple[bool, bool, bool]]] = {"single": [], "difference": []}
    for index in range(studies):
        study = DESIGNS[design](random)
        bootstrap = Bootstrap(study.clusters, seed=index, draws=draws)
        first, second = (bootstrap.resample(rival) for rival in study.rivals)
        for kind, resampled, truth in (
            ("single", first, study.truths[0]),
            ("difference", first - second, study.truths[0] - study.truths[1]),
        ):
            interval = resampled.estimate()
            low = -np.inf if interval.low is None else interval.low
            covered = interval.high is not None and low <= truth <= interval.high
            plain_low, plain_high = np.nanquantile(resampled.draws, [0.025, 0.975])
            hits[kind].append((covered, low > truth, plain_low <= truth <= plain_high))
    return {kind: Coverage(*np.mean(rows, axis=0).tolist()) for kind, rows in hits.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=600, help="simulated studies for each design")
    parser.add_argument("--draws", type=int, default=1000, help="bootstrap draws for each study")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if min(arguments.studies, arguments.draws) < 1:
        parser.error("--studies and --draws must be positive")
    print("| design | number | plain percentile covers | ours covers | ours lies wholly above the truth |")
    print("| --- | --- | --- | --- | --- |")
    for design in DESIGNS:
        found = simulate(design, studies=arguments.studies, draws=arguments.draws, seed=arguments.seed)
        for kind, coverage in found.items():
            shares = coverage.covered_by_plain_percentiles, coverage.covered, coverage.too_high
            print(f"| {design} | {kind} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
