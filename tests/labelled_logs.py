"""Made-up labelled episodes for training, with and without something to learn."""

import random
import string

from graybox.transcript import Episode, Message, ToolCall


def made_up_word(draw):
    return "".join(draw.choices(string.ascii_lowercase, k=9))


def one_call_episode(name, task, label, group, arguments=None, **details):
    call = ToolCall("a", "close_ticket", arguments or {})
    messages = (Message("user", task), Message("assistant", calls=(call,)))
    return Episode(name, messages, (label,), group, **details)


def memorisable_episodes(tasks=30, each=6):
    """A task's own words give its label away, and say nothing about any other task."""
    draw, episodes = random.Random(0), []
    for task in range(tasks):
        own = " ".join(made_up_word(draw) for _ in range(4))
        episodes += [
            one_call_episode(f"{task}/{run}", f"Close {own} {made_up_word(draw)}", task % 2, f"task{task}")
            for run in range(each)
        ]
    return episodes


def noise_episodes(seed, count=60):
    draw = random.Random(seed)
    words = [made_up_word(draw) for _ in range(40)]
    return [
        one_call_episode(str(run), " ".join(draw.sample(words, 8)), draw.randrange(2), f"task{run // 3}")
        for run in range(count)
    ]


def long_episode(seed, replies=6):
    """Every shape of turn: agent text alone and beside calls, parallel calls, later users."""
    draw = random.Random(seed)
    words = [made_up_word(random.Random(number)) for number in range(60)]

    def text():
        return " ".join(draw.choices(words, k=3))

    messages, labels = [Message("system", "Be careful."), Message("user", text())], []
    for reply in range(replies):
        if draw.random() < 0.4:
            messages += [Message("assistant", text()), Message("user", text())][: draw.choice([1, 2])]
        calls = tuple(
            ToolCall(f"{reply}-{place}", draw.choice(["find", "send"]), {"to": text()})
            for place in range(draw.choice([1, 1, 3]))
        )
        messages.append(Message("assistant", draw.choice(["", text()]), calls))
        messages += [Message("tool", text(), call_id=call.id) for call in calls]
        labels += [draw.choice([0, 0, 1, None]) for _ in calls]
    return Episode(f"long{seed}", tuple(messages), tuple(labels), f"task{seed // 2}")
