"""Episodes, states, fits, locks, results, the verifier and a report. All logic is in `graybox.study`."""

import re
import sys
from pathlib import Path

from graybox.errors import InputError
from graybox.states.prompt import RENDERING_VERSION
from graybox.study import layout
from graybox.study.config import ArenaDataset, find_config, load_config
from graybox.study.pipeline import Pipeline

try:
    config_file = workflow.configfiles[-1] if workflow.configfiles else find_config("quick")
    pipeline = Pipeline(load_config(Path(config_file), config))
    pipeline.check_data()
except InputError as error:
    print(f"graybox: {error}", file=sys.stderr)
    raise SystemExit(2) from None

for test in pipeline.left_out:
    print(f"graybox: {test} is left out: it needs data that holds the folder taubench", file=sys.stderr)
config = pipeline.config.model_dump(mode="json")


workdir: str(pipeline.workdir)


include: "workflow/rules/inputs.smk"
include: "workflow/rules/states.smk"
include: "workflow/rules/tests.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/bundle.smk"


rule all:
    default_target: True
    input:
        layout.REPORT,
