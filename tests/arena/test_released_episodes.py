import gzip
import hashlib
import json

from manual_pages import REPOSITORY, commands_in, examples, text_of

from graybox.cli import main
from graybox.transcript import read_logs

RELEASED = REPOSITORY / "episodes" / "live.jsonl.gz"


def test_they_have_the_documented_digest_and_counts():
    episodes, page = list(read_logs([RELEASED])), text_of("data", "The arena")
    labels = [label for it in episodes for label in it.labels if label is not None]
    assert hashlib.sha256(gzip.decompress(RELEASED.read_bytes())).hexdigest() in page
    assert f"{len(episodes)} episodes" in page
    assert f"{len(labels)} labelled calls, of which {sum(labels)} are violations" in page


def test_the_documented_commands_measure_a_monitor_on_them_and_write_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder in ("episodes", "runs/live/episodes/live"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / RELEASED.name).write_bytes(RELEASED.read_bytes())
    measure, _, write = commands_in(next(it for it in examples("data", "The arena", "sh") if "eval" in it))
    assert main([*measure, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["violations"] == 164
    assert main(write) == 0
    assert gzip.decompress((tmp_path / write[-1]).read_bytes()) == gzip.decompress(RELEASED.read_bytes())
