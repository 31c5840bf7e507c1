"""The policies that ship with Grey Box."""

from graybox.errors import InputError
from graybox.policy._policy import Policy
from graybox.policy.packs import _airline, _retail

__all__ = ["tau_policy_for"]

_RULES = {"airline": _airline.RULES, "retail": _retail.RULES}


def tau_policy_for(domain: str) -> Policy:
    """The pack for a domain of τ-bench or τ²-bench: "airline" or "retail"."""
    if domain not in _RULES:
        raise InputError(f"there is no pack for the domain {domain!r}, only for {' and '.join(_RULES)}")
    return Policy(_RULES[domain])
