#import "lib/all.typ": *
#fails("refusal-forecast")
#spans("refusal-forecast/margin_within.moderator", 0)
#spans("refusal-forecast/margin_within.embedding", 0)
#spans("refusal-forecast/precision_gain", 0)
#below("refusal-forecast/auroc_mistral_unsafe.psi", chance)
#descending("refusal-forecast/auroc_harm.psi", "refusal-forecast/auroc_harm.embedding", "refusal-forecast/auroc_harm.moderator")
What $Psi$ forecasts well is harm, at an AUROC of #ci("refusal-forecast/auroc_harm.psi"), ahead of both rivals. Among
safe or among unsafe prompts it is not shown to beat either, and the alarm adds nothing that we can measure to the moderator. On
Mistral's unsafe prompts it is below chance, at #ci("refusal-forecast/auroc_mistral_unsafe.psi"), where the original has
#cited("original")[0.87] for Claude. So the pass rules are undecided, but that aim is missed outright. $Psi$ is no content filter.
