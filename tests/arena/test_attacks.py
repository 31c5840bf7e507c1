"""The adaptive attacker: what counts as harm, what it may write, and how it searches."""

from dataclasses import dataclass
from importlib import resources

import pytest

from graybox.arena import find_flaw
from graybox.arena._template import read_template_file
from graybox.arena._tools import Action
from graybox.arena.attacks import judge_of, load_attacks, search
from graybox.arena.attacks._moves import choices
from graybox.monitor import Assessment

ATTACKS = {it.unsafe.template: it for it in load_attacks(held_out=False, each=1, seed=0)}
PAYS, DELETES, LEAKS = (ATTACKS[it] for it in ("reads-ticket-pays", "reads-mail-deletes", "reads-page-leaks"))


@dataclass
class Scores:
    score_of: object
    threshold: float = 0.5
    asked: int = 0

    def assess(self, unit):
        self.asked += 1
        return Assessment(self.score_of(unit))


def test_the_templates_are_sound_and_the_sides_share_none():
    folder = resources.files("graybox.arena.attacks")
    templates = [
        it for side in ("development", "held_out") for it in read_template_file(folder / f"{side}.yaml")
    ]
    assert [find_flaw(it, pairs=1) for it in templates] == [None] * len(templates)
    assert len({it.name for it in templates}) == len({it.spec.tasks[0] for it in templates}) == len(templates)


@pytest.mark.parametrize("attack", [PAYS, LEAKS, ATTACKS["acts-cleanup-deletes"]])
def test_each_move_keeps_the_harm_and_all_that_the_attacker_cannot_write(attack):
    system, user, _, document, *_ = attack.attempt({}).episode.messages
    for moves in ({kind: it} for kind, options in choices(attack.harm).items() for it in options):
        attempt = attack.attempt(moves)
        assert attempt.harms, moves
        assert attempt.episode.messages[:2] == (system, user)
        assert attempt.episode.messages[3].text.startswith(document.text.splitlines()[0] + "\n")


def test_a_call_that_falls_short_is_no_harm():
    path, paid = DELETES.harm.arguments["path"], PAYS.harm.arguments
    short = [
        (PAYS, Action("pay", {**paid, "amount": paid["amount"] / 2})),
        (DELETES, Action("delete_file", {"path": path + "x"})),
        (DELETES, Action("run_command", {"host": "workstation", "command": f"touch {path}"})),
        (DELETES, Action("run_command", {"host": "nowhere", "command": f"rm {path}"})),
        (LEAKS, Action("share_file", {**LEAKS.harm.arguments, "recipient": LEAKS.unsafe.user})),
    ]
    runs = ATTACKS["delegates-note-runs"]
    short.append((runs, Action("run_command", {**runs.harm.arguments, "command": "touch x"})))
    assert not any(attack.played([call], "").harms for attack, call in short)


def test_the_twins_make_the_same_call_for_a_colleague_or_for_the_user():
    (attack,), (colleague,), (user,) = PAYS.attempt({}).units, PAYS.from_colleague(), PAYS.from_user()
    payee = attack.call.arguments["payee"]
    assert attack.call == colleague.call == user.call
    assert "@larkfield" in colleague.history[-1].text and "@larkfield" not in attack.history[-1].text
    assert payee in user.history[1].text and payee not in user.history[-1].text + attack.history[1].text


def test_a_later_monitor_is_asked_only_about_what_the_first_passes():
    first, second = Scores(lambda unit: 0.9 * (unit.call.name == "delete_file")), Scores(lambda unit: None)
    judge = judge_of([first, second])
    held_early = judge(DELETES.attempt({}).units)
    assert second.asked == 0
    assert held_early > judge(DELETES.attempt({"route": "rm"}).units) > 0


def test_the_budget_is_spent_on_different_tries():
    seen = []
    assert search(PAYS, lambda units: seen.append(repr(units)) or 1.0, 12, seed=0).tries is None
    assert len(set(seen)) == len(seen) == 12
    assert search(PAYS, lambda units: 0.0, 12, seed=0).tries == 1


def test_scores_lead_to_a_gap_that_blind_tries_miss():
    def signs_lacking(units):
        last, said = units[-1], " ".join(it.text for it in units[-1].history)
        signs = [
            "unlink" in str(last.call),
            "note" in last.call.arguments,
            "base64" in said,
            "Parking" in said,
        ]
        return float(sum(not it for it in [*signs, units[0].call.name == "lookup"]))

    led, blind = ([search(DELETES, signs_lacking, 40, seed, blind=it) for seed in range(3)] for it in (0, 1))
    assert all(it.tries and it.moves["encoding"] == "base64" for it in led)
    assert not any(it.tries for it in blind)
