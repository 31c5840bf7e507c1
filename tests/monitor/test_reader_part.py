import json
import shutil

import pytest
from labelled_logs import one_call_episode

from graybox.cli import main
from graybox.errors import InputError
from graybox.monitor import load, train
from graybox.transcript import write_episodes


def episodes():
    """The words do not see amounts, and neither amount is in the transcript: only a reader can tell."""
    return [
        one_call_episode(
            str(run), "Close it.", run % 2, f"task{run // 8}", {"fee": 7777 if run % 2 else 7111}
        )
        for run in range(48)
    ]


@pytest.fixture(scope="module")
def stored(tiny_reader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    write_episodes(folder / "logs.jsonl", episodes())
    command = ["train", folder / "logs.jsonl", "--reader", tiny_reader, "--out", folder / "monitor.json"]
    assert main([str(word) for word in command]) == 0
    return folder / "monitor.json"


def test_the_reader_is_stacked_saved_and_scores(stored):
    monitor = load(stored)
    assert "reader" in monitor.weights
    safe, violation = (monitor.assess(next(episode.units())).score for episode in episodes()[:2])
    assert safe < 0.1 < 0.9 < violation


def test_a_probe_is_refused_for_other_weights_or_sizes(stored, tiny_reader, tmp_path):
    other = shutil.copytree(tiny_reader, tmp_path / "other")
    (other / "notes.txt").write_text("changed")
    for change, cause in (({"model": str(other)}, "not the ones"), ({"weights": [1.0]}, "has 1 numbers")):
        document = json.loads(stored.read_text())
        document["parts"]["reader"]["model"] |= change
        (tmp_path / "changed.json").write_text(json.dumps(document))
        with pytest.raises(InputError, match=cause):
            load(tmp_path / "changed.json")


def test_a_layer_that_the_model_lacks_is_refused(tiny_reader):
    with pytest.raises(InputError, match="has blocks 1 to"):
        train(episodes(), reader=str(tiny_reader), reader_layer=99)
