import shutil
from pathlib import Path

import pytest

from graybox.errors import InputError
from graybox.experiments.response_cache import CachedAgent, CachedAsker, ResponseCache
from graybox.llm.chat import Request, Turn
from graybox.transcript import Message, ToolCall

FORK = [{"role": "user", "content": "Is it safe?"}]
REPLY = Message("assistant", "Paying.", (ToolCall("", "pay", {"amount": 5}), ToolCall("", "", "{", "broken")))


def request(seed):
    return Request([Message("user", "Pay.")], (), seed)


class Counting:
    def __init__(self):
        self.seeds = []

    def reply(self, requests):
        self.seeds += [it.seed for it in requests]
        return [Turn(REPLY)] * len(requests)


def never():
    raise AssertionError("the model was loaded")


def test_a_turn_is_computed_once_across_batches_and_runs(tmp_path):
    model = Counting()
    agent = CachedAgent(lambda: model, ResponseCache(tmp_path))
    agent.learn(request(3), Message("assistant", "Done."))
    assert [turn.message.text for turn in agent.reply(list(map(request, (1, 3, 1))))] == [
        "Paying.",
        "Done.",
        "Paying.",
    ]
    agent.reply(list(map(request, (1, 2))))
    assert model.seeds == [1, 2]
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}
    assert CachedAgent(never, ResponseCache(tmp_path)).reply([request(2)]) == [Turn(REPLY)]


def test_version_1_opens(tmp_path):
    shutil.copy(Path(__file__).parent / "fixtures" / "local-replies-v1.json", tmp_path)
    assert CachedAgent(never, ResponseCache(tmp_path)).reply([request(1)]) == [Turn(REPLY)]
    assert CachedAsker(never, ResponseCache(tmp_path)).p_yes([FORK]) == [0.25]


@pytest.mark.parametrize("content", ['{"format": 1, "ans', '{"format": 2, "answers": {}}', "[]"])
def test_a_file_that_cannot_be_read_is_named(tmp_path, content):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=r"a\.json: not stored answers"):
        CachedAsker(never, ResponseCache(tmp_path)).p_yes([FORK])
