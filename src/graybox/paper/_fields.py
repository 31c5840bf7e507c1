"""All that the manuscript may quote."""

from dataclasses import asdict
from pathlib import Path

from graybox.errors import InputError
from graybox.reporting.claims import claims
from graybox.stats import Estimate
from graybox.study import Release
from graybox.study.stored import RELEASABLE


def read_release(root: Path) -> Release:
    release = Release(root)
    if not release.tests:
        raise InputError(f"{root.resolve()} has no preregistration/TEST/spec.yaml")
    for name, test in release.tests.items():
        if test.manifest and test.manifest.status not in RELEASABLE:
            raise InputError(
                f"results/{name} is a {test.manifest.status}; the paper reports the release only"
            )
    return release


def _of_test(release: Release, name: str) -> dict[str, object]:
    test = release.tests[name]
    values = {key: asdict(it) if isinstance(it, Estimate) else it for key, it in release.fields(name).items()}
    known = {"released": bool(test.outcome), "plan": " ".join((test.plan or "").split()), "fields": values}
    known["is_locked"] = bool(test.lock)
    if test.outcome is None:
        return known | {"planned": sorted({*test.spec.numbers, *(it for _, it in test.spec.references())})}
    rules = [
        rule.model_dump() | {"demand": rule.demand, "state": rule.state, "is_aim": is_aim}
        for is_aim, listed in ((False, test.outcome.pass_rules), (True, test.outcome.aims))
        for rule in listed
    ]
    return known | {"rules": rules}


def fields(release: Release) -> dict[str, object]:
    tests = {name: _of_test(release, name) for name in release.tests}
    whole = {"released": True, "fields": release.totals, "claims": list(map(asdict, claims(release)))}
    return {"all": whole, **tests}
