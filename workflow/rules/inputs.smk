# Models and logs. These come first, so that a missing model or a broken log costs no model time.
# They stay on the login node, which has the internet.


rule pin_model:
    output:
        pin=layout.model_file("{model}"),
    log:
        "logs/pin_model/{model}.log",
    retries: 0
    localrule: True
    conda:
        "../envs/graybox.yaml"
    params:
        entry=lambda wildcards: pipeline.config.models[wildcards.model].identity(),
    script:
        "../scripts/pin_model.py"


rule fetch:
    output:
        folder=directory(pipeline.data_folder("{folder}")),
    log:
        "logs/fetch/{folder}.log",
    wildcard_constraints:
        folder=one_of(pipeline.to_fetch()),
    retries: 0
    localrule: True
    conda:
        "../envs/graybox.yaml"
    params:
        dataset=lambda wildcards: pipeline.to_fetch()[wildcards.folder],
    script:
        "../scripts/fetch.py"


# A rule for each, since they differ in their number of parts.
for name in datasets_of(Dataset):

    rule:
        name:
            "import_{}".format(re.sub(r"\W", "_", name))
        input:
            pipeline.log_files(name),
        output:
            pipeline.episode_files(name),
        log:
            f"logs/import/{name}.log",
        retries: 0
        localrule: True
        conda:
            "../envs/graybox.yaml"
        params:
            dataset=name,
            recipe=pipeline.datasets[name].recipe(),
            parts=pipeline.datasets[name].parts,
            code=dataset_code_digest(name),
        script:
            "../scripts/import_logs.py"


rule inputs_checked:
    input:
        [layout.model_file(model) for model in pipeline.models],
        [pipeline.episode_files(name)[0] for name in datasets_of(Dataset)],
    output:
        touch(layout.INPUTS_CHECKED),
    localrule: True
