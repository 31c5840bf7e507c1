from types import SimpleNamespace

from graybox.pipeline import runner

SNAKEFILE = """
rule pin:
    output: touch("{model}.pin")
rule inputs_checked:
    input: expand("{model}.pin", model=config["models"])
    output: touch("inputs.checked")
rule states:
    input: ancient("inputs.checked")
    output: "states.txt"
    params: layer=config["layer"]
    shell: "echo {params.layer} > {output}"
"""


def test_a_new_model_does_not_hide_a_changed_setting(tmp_path, monkeypatch):
    (tmp_path / "profiles/default").mkdir(parents=True)
    (tmp_path / "profiles/default/config.yaml").write_text("scheduler: greedy\n")
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    monkeypatch.setattr(runner, "project_folder", lambda: tmp_path)

    def run(**settings):
        config = SimpleNamespace(model_dump=lambda mode: settings)
        runner.run_dag(SimpleNamespace(workdir=tmp_path / "run", config=config), target="states", cores=1)
        return (tmp_path / "run/states.txt").read_text().strip()

    assert run(models=["a"], layer=1) == "1"
    assert run(models=["a", "b"], layer=2) == "2"
