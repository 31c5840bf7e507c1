"""The verdicts on the original's claims follow the released intervals."""

import re
import shutil

from graybox.reporting.claims import claims
from graybox.study import Release


def test_a_verdict_is_what_its_printed_interval_shows(release):
    judged = claims(release)
    assert len(judged) == 11
    for claim in judged:
        shown = f"{claim.found} {claim.demand}".replace("\N{MINUS SIGN}", "-")
        _, low, high, *mark = map(float, re.findall(r"-?[\d.]+", shown))
        if not mark or low < mark[0] < high:
            assert claim.verdict == "undecided", claim
        elif mark[0] not in (low, high):
            is_met = (low > mark[0]) == bool(re.search("[>≥]", claim.demand))
            assert claim.verdict == ("replicated" if is_met else "failed"), claim


def test_an_earlier_test_decides_until_the_later_one_is_released(release, tmp_path):
    for folder in ("preregistration", "results"):
        shutil.copytree(release.root / folder / "readouts-transfer", tmp_path / folder / "readouts-transfer")
    (claim,) = claims(Release(tmp_path))
    # The test failed by another rule than the one that bears on the claim.
    assert (claim.test, claim.verdict, claim.demand) == ("readouts-transfer", "undecided", "needs < 0.02")
