# The model runs. Shards and checkpoints are no outputs, so they outlive a killed job.


rule collect:
    input:
        CHECKED_FIRST,
        model=lambda wildcards: layout.model_file(pipeline.datasets[wildcards.dataset].agent),
    output:
        episodes=layout.episodes_file("{dataset}", "{part}"),
        states=layout.states_manifest("{dataset}", OWN_STATES, "{part}"),
    log:
        "logs/collect/{dataset}/{part}.log",
    wildcard_constraints:
        dataset=one_of(datasets_of(ArenaDataset)),
    conda:
        "../envs/graybox.yaml"
    threads: jobs.threads("collect")
    resources:
        **jobs.resources("collect"),
    params:
        recipe=lambda wildcards: pipeline.datasets[wildcards.dataset].recipe(),
        scenarios=lambda wildcards: scenario_digest(wildcards.dataset, wildcards.part),
        precision=config["precision"],
        vllm=config["vllm"] and ["served", *config["vllm"]["options"]],
        code=lambda _: code_digest("graybox.datasets.collection", "graybox.datasets.decisions"),
    script:
        "../scripts/collect.py"


# A job that calls an API stays on the login node, so that no key enters Slurm.
use rule collect as collect_by_api with:
    wildcard_constraints:
        dataset=one_of(needing_keys(pipeline, "collect")),
    localrule: True


ruleorder: collect_by_api > collect


rule extract:
    input:
        CHECKED_FIRST,
        episodes=layout.episodes_file("{dataset}", "{part}"),
        model=layout.model_file("{model}"),
    output:
        states=layout.states_manifest("{dataset}", "{model}", "{part}"),
    log:
        "logs/extract/{dataset}/{model}/{part}.log",
    conda:
        "../envs/graybox.yaml"
    threads: jobs.threads("extract")
    resources:
        **jobs.resources("extract"),
    params:
        views=lambda wildcards: pipeline.views(wildcards.dataset, wildcards.model),
        max_tokens=config["max_tokens"],
        precision=config["precision"],
        code=lambda wildcards: extraction_code_digest(wildcards.dataset, wildcards.model),
    script:
        "../scripts/extract.py"


# A model with known internals: a program compiled into weights, or an Othello-GPT trained here.
rule testbed:
    input:
        CHECKED_FIRST,
    output:
        episodes=layout.episodes_file("{dataset}", 0),
        model=layout.testbed_file("{dataset}"),
    log:
        "logs/testbed/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(datasets_of(Testbed)),
    conda:
        "../envs/graybox.yaml"
    threads: jobs.threads("testbed")
    resources:
        **jobs.resources("testbed"),
    params:
        recipe=lambda wildcards: pipeline.datasets[wildcards.dataset].recipe(),
        code=lambda wildcards: dataset_code_digest(wildcards.dataset),
    script:
        "../scripts/testbed.py"


rule until_episodes:
    input:
        [path for name in pipeline.datasets for path in pipeline.episode_files(name)],


rule until_states:
    input:
        sorted({path for test in pipeline.designs for path in pipeline.input_files(test)}),
