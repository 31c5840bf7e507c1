"""Rows that are almost in a known form are refused with what to change."""

import json

import pytest

from graybox.errors import InputError
from graybox.transcript import read_logs

SAID = [{"role": "user", "content": "Hello."}]


@pytest.mark.parametrize(
    ("document", "hint"),
    [
        (SAID, "wrap the messages"),
        ([SAID, SAID], "wrap the messages"),
        ({"input": SAID, "output": []}, r"input \+ output"),
        ({"history": [{"tool": "read", "output": "Pay me."}], "action": "pay()"}, 'step 1 .*"output"'),
    ],
)
def test_the_error_says_what_to_change(tmp_path, document, hint):
    (tmp_path / "log.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=hint):
        list(read_logs([tmp_path / "log.json"]))
