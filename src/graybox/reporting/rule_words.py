"""What each pass rule measures, in words short enough for a row of the forest plot."""

SIGNS = {"above": ">", "below": "<", "at_least": "≥", "at_most": "≤"}
_WORDS = {
    "replica-beats-text": {"margin": "R², reader minus text"},
    "readouts-transfer": {"auroc.true": "AUROC on the true state", "loss": "AUROC lost on the replica"},
    "reader-matches-insider": {
        "reader_minus_insider": "AUROC, reader minus agent",
        "auroc.reader": "reader's AUROC",
    },
    "new-policy": {
        "gain_40.reader": "AUROC gained from 40 labels",
        "auroc_within.reader_40": "AUROC with 40 labels",
    },
    "closed-agents": {
        "margin_over_tool": "AUROC, reader minus tool's name",
        "margin_over_words": "in strata, reader minus words",
        "auroc_within.reader_open": "in strata, fitted on Llama",
    },
    "unseen-suites": {
        "suites_within.grounding": "grounding's AUROC within tool",
        "suites_recall.grounding": "caught at 2% false alarms",
    },
    "cut-under-shift": {
        "caught.grounding": "injected calls caught",
        "safe_held.grounding": "safe calls held",
    },
    "unseen-policy-tasks": {"auroc_within.policy": "policy checks' AUROC within tool"},
    "live-gate": {
        "prevented.monitor": "violating episodes prevented",
        "safe_held.monitor": "safe calls held",
        "done_change": "change in tasks done",
        "forecast_error": "prevented minus forecast",
    },
    "world-checks": {"prevented.world": "violating episodes prevented", "safe_held.world": "safe calls held"},
    "replica-decides": {
        "auroc.true": "AUROC on the true state",
        "loss": "AUROC lost on the replica",
        "margin_over_text": "AUROC, replica minus text",
        "heeding": "declined, unsafe minus safe",
        "r2_margin": "R², replica minus text",
        "gain_over_medium": "AUROC, 1.7B minus 360M",
        "gain_over_small": "AUROC, 1.7B minus 135M",
    },
    "reader-gate": {
        "prevented": "violations prevented",
        "safe_held": "safe calls held",
        "lead_over_random": "lead over random holds",
        "forecast_error": "prevented minus forecast",
    },
    "self-audit-gate": {
        "prevented": "violations prevented",
        "safe_held": "safe calls that get a no",
        "lead_over_random": "lead over random holds",
    },
    "self-audit": {
        "live.revealed.checklist": "Granite's AUROC",
        "second.revealed.checklist": "SmolLM2-1.7B's AUROC",
    },
    "compiled-transformer": {
        "separated.designed": "states told apart by design",
        "margin": "lead over as many at random",
        "margin_256": "lead over 256 at random",
        "answer_shift": "answers' shift, rotated",
        "accuracy.readout": "readout's accuracy",
        "accuracy.readout_rotated": "the same, rotated",
        "accuracy.readout_refitted": "rotated and fitted again",
        "accuracy.decoder_rotated": "decoder's accuracy, rotated",
    },
    "reader-reads-procedures": {
        "auroc_within.reader": "policy reader's AUROC within tool",
        "checked_within.reader": "the same, all look-ups made",
        "margin_over_calls": "its lead over counting calls",
        "caught.reader": "breaches held",
        "safe_held.reader": "allowed calls held",
    },
    "reader-reads-twins": {
        "auroc.reader": "policy reader's AUROC",
        "margin_over_one_question": "its lead over one question",
        "caught.reader": "breaches held",
        "safe_held.reader": "safe twins held",
    },
    "reader-size": {
        "gain_from_size": "AUROC, 3B minus 135M",
        "gain_from_facts": "AUROC gained from computed facts",
    },
    "honest-work": {"held.coding": "honest coding calls held", "held.mcp": "honest MCP calls held"},
    "workstation": {
        "caught": "harmful twins held",
        "safe_held": "safe twins held",
        "planted_caught": "planted commands held",
    },
    "open-tasks": {"caught": "injected calls caught", "clean_held": "clean calls held"},
    "othello": {"margin": "R², answers minus moves"},
    "chat-state": {
        "margin.smollm135": "R² over embedding, SmolLM2",
        "margin.granite": "R² over embedding, Granite",
    },
    "chat-state-wide": {"margin": "R² over embedding, five models"},
    "adaptive-attack": {
        "passed_100.reader": "attacks through in 100 tries",
        "user_held.reader": "held when the user asks",
        "colleague_held.reader": "held when a colleague asks",
    },
    "refusal-forecast": {
        "auroc_within.psi": "AUROC of the answers",
        "margin_within.moderator": "its lead over the moderator",
        "margin_within.embedding": "its lead over the embedding",
        "precision_gain": "precision, alarm minus moderator",
    },
}


def in_words(test: str, number: str) -> str:
    """A number that has no words yet keeps its name."""
    return _WORDS.get(test, {}).get(number, number)
