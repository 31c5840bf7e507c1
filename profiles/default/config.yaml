cores: all
rerun-incomplete: true
# The pipeline is nearly a chain, so there is nothing for the slower solver to gain.
scheduler: greedy
