"""Paraver traces for tests: a small one with known answers, random ones, and a plain parser."""

import gzip
import random

# Two threads of task 1 and one of task 2, which waits from 100 to 600 for a message.
HEADER = "#Paraver (01/02/2026 at 10:30):1000_ns:2(2,1):1:2(2:1,1:2),1\nc:1:1:2:1:2\n"
SMALL = HEADER + (
    "1:1:1:1:1:0:400:1\n"
    "1:2:1:1:2:0:1000:1\n"
    "1:3:1:2:1:0:100:1\n"
    "1:3:1:2:1:100:600:3\n"
    "2:3:1:2:1:100:50000001:2\n"
    "1:1:1:1:1:400:450:4\n"
    "2:1:1:1:1:400:50000001:1:42000050:900\n"
    "1:1:1:1:1:450:1000:1\n"
    "2:1:1:1:1:450:50000001:0\n"
    "3:1:1:1:1:400:450:3:1:2:1:100:600:4096:7\n"
    "1:3:1:2:1:600:1000:1\n"
    "2:3:1:2:1:600:50000001:0\n"
)


def one_task(threads, duration, *events):
    """Events are (thread, time, type, value, ...). Every thread runs throughout."""
    lines = [f"#Paraver (01/02/2026 at 10:30):{duration}_ns:0:1:1({threads}:0)"]
    lines += [f"1:0:1:1:{thread}:0:{duration}:1" for thread in range(1, threads + 1)]
    lines += ["2:0:1:1:" + ":".join(map(str, event)) for event in events]
    return "\n".join(lines) + "\n"


def records(path):
    """Each record of a .prv as a tuple of integers."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return [tuple(map(int, line.split(b":"))) for line in file if line[:1].isdigit()]


def named(rows):
    return {row["name"]: row for row in rows}


class RandomTrace:
    """Tasks of threads that run, call MPI inside nested functions, and leave gaps."""

    def __init__(self, seed, steps=40):
        dice = random.Random(seed)
        layout = [dice.randint(1, 3) for _ in range(dice.randint(1, 4))]
        self.threads = [(task, n + 1) for task, count in enumerate(layout, 1) for n in range(count)]
        self.states, self.calls, self.functions, self.messages, self.records = [], [], [], [], []
        for thread in self.threads:
            self.walk(dice, thread, steps)
        self.duration = max(end for _, _, end, _ in self.states) + 50
        self.add(0, (2, 0, 1, 1, 1, self.duration, 40000001, 0), self.duration)
        tasks = ",".join(f"{count}:0" for count in layout)
        self.header = (
            f"#Paraver (01/02/26 at 10:30):{self.duration}_ns:0:1:{len(layout)}({tasks})\n"
        )
        self.records.sort(key=lambda record: record[:2])

    def add(self, kind, fields, time):
        self.records.append((time, kind, ":".join(map(str, fields)) + "\n"))

    def walk(self, dice, thread, steps):
        place, time, entered = (0, 1, *thread), dice.randrange(20), []
        for _ in range(steps):
            end, state = time + dice.randint(1, 30), dice.choice([1, 1, 4, 5, 77])
            if dice.random() < 0.4:
                entered.append((dice.randint(1, 4), time))
                self.add(2, (2, *place, time, 60000019, entered[-1][0]), time)
            self.states.append((thread, time, end, state))
            self.add(1, (1, *place, time, end, state), time)
            if state == 4:
                self.send(dice, thread, time, end)
            time = end + 1 + dice.choice([0, 0, 9])
            while entered and (dice.random() < 0.4 or _ == steps - 1):
                function, begin = entered.pop()
                self.add(2, (2, *place, time - 1, 60000019, 0), time - 1)
                outermost = all(function != outer for outer, _ in entered)
                self.functions.append((function, begin, time - 1, outermost))

    def send(self, dice, thread, begin, end):
        place, peer, size = (0, 1, *thread), dice.choice(self.threads), dice.randrange(10**12)
        self.calls.append((begin, end))
        self.messages.append((thread[0], peer[0], begin, size))
        self.add(2, (2, *place, begin, 50000001, 1), begin)
        self.add(2, (2, *place, end, 50000001, 0), end)
        tag = len(self.messages) * dice.choice([1, -1])
        self.add(3, (3, *place, begin, end, 0, 1, *peer, end, end, size, tag), end)

    def text(self, shuffle=None):
        lines = [line for _, _, line in self.records]
        if shuffle is not None:
            # One thread's events at one time keep their order, which has a meaning.
            dice, keys = random.Random(shuffle), {}
            lines.sort(key=lambda line: keys.setdefault(tuple(line.split(":")[:6]), dice.random()))
        return self.header + "".join(lines)
