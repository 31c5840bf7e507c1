"""Models and logs. These come first, so that a missing model or a broken log costs no model time."""

LIVE = [name for name, entry in pipeline.datasets.items() if isinstance(entry, ArenaDataset)]
LOGGED = [name for name in pipeline.datasets if name not in LIVE]
# Being ancient, they order the jobs without making one stage's change redo the others.
CHECKED_FIRST = [
    *(ancient(layout.model_file(model)) for model in pipeline.models),
    *(ancient(pipeline.episode_files(name)[0]) for name in LOGGED),
]


wildcard_constraints:
    dataset="[^/]+",
    model="|".join(map(re.escape, pipeline.models)) or "(?!)",
    part=r"\d+",
    test="[^/]+",


rule pin_model:
    output:
        layout.model_file("{model}"),
    params:
        stage="pin_model",
        entry=lambda wildcards: config["models"][wildcards.model],
    log:
        "logs/pin_model/{model}.log",
    threads: 1
    resources:
        mem_mb=1000,
    script:
        "../scripts/job.py"


if pipeline.fetches_agentdojo():

    rule fetch_agentdojo:
        output:
            directory(pipeline.agentdojo_folder()),
        params:
            stage="fetch",
        log:
            "logs/fetch/agentdojo.log",
        threads: 1
        resources:
            mem_mb=2000,
        script:
            "../scripts/job.py"


for name in LOGGED:

    rule:
        name:
            "import_" + re.sub(r"\W", "_", name)
        input:
            pipeline.log_files(name),
        output:
            pipeline.episode_files(name),
        params:
            stage="import",
            dataset=name,
            recipe=pipeline.recipe(name),
            parts=pipeline.datasets[name].parts,
        log:
            f"logs/import/{name}.log",
        threads: 1
        resources:
            mem_mb=2000,
        script:
            "../scripts/job.py"
