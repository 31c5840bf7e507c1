"""What several commands have in common."""

import argparse
from pathlib import Path
from typing import TypeAlias

from graybox.errors import InputError

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def refuse_existing(out: Path, force: bool) -> None:
    if out.exists() and not force:
        raise InputError(f"{out} exists; pass --force to replace it")
