# conda env create -f environment.yml, from the root of a clone. For a GPU, use pytorch-gpu.
name: graybox
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pytorch-cpu>=2.13
  - git
  - pip
  - pip:
      # This brings Snakemake, which conda-forge does not have.
      - --editable .[pipeline]
