"""Where each stage's files lie in a run's folder. The DAG passes wildcards; the stages pass values."""

VERIFIED, REPORT, FAILURE = "verified.json", "report.html", "logs/failure.json"
INPUTS_CHECKED = "inputs.checked"
PAPER = "paper/paper.pdf"


def model_file(model: str) -> str:
    return f"models/{model}.json"


def ledger_file(model: str) -> str:
    return f"spend/{model}.jsonl"


def replies_folder(model: str) -> str:
    return f"replies/{model}"


def episodes_file(dataset: str, part: int | str) -> str:
    return f"episodes/{dataset}/{part}.jsonl.gz"


def placements_folder(*job: str | int) -> str:
    """Where a job notes the device and precision of each model that it loads."""
    return "/".join(map(str, ("placements", *job)))


def server_log(model: str, *job: str | int) -> str:
    return "/".join(map(str, ("logs/vllm", *job, f"{model}.log")))


def testbed_file(dataset: str) -> str:
    return f"testbeds/{dataset}/model.safetensors"


def states_manifest(dataset: str, source: str, part: int | str) -> str:
    return f"states/{dataset}/{source}/{part}/manifest.json"


def fitted_file(test: str) -> str:
    return f"fitted/{test}/inputs.json"


def lock_file(test: str) -> str:
    return f"preregistration/{test}/lock.json"


def result_files(test: str) -> list[str]:
    return [f"results/{test}/{name}" for name in ("units.parquet", "outcome.json", "manifest.json")]
