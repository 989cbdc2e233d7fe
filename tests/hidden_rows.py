"""Takes rows out of a public dataset, and asks `perfcamp predict` for them.

A protocol gives cases. Each is a pair: the rows that stay out of the file, and those of them that
are scored. A row is (machine, app, cores).
"""

import csv
import io
import math
import shutil
import statistics
from collections import defaultdict
from dataclasses import dataclass

from harness import read_csv

COLUMNS = ["machine", "app", "size", "nodes", "cores", "ranks", "threads", "runtime_s"]


class Public:
    def __init__(self, path):
        self.path = path
        self.rows = {(row["machine"], row["app"], int(row["cores"])): row for row in read_csv(path)}
        self.curves = defaultdict(list)
        for machine, app, cores in sorted(self.rows):
            self.curves[machine, app].append(cores)

    def seconds(self, row):
        return float(self.rows[row]["runtime_s"])

    def sources(self, curve):
        return [other for other in self.curves if other[1] == curve[1] and other != curve]

    def cost(self, curve, counts):
        return sum(cores * self.seconds((*curve, cores)) for cores in counts)


def evenly(counts, k):
    """K evenly spaced values, each moved to the nearest unused count; ties go low."""
    picked = []
    for i in range(k):
        wanted = counts[0] + (counts[-1] - counts[0]) * i / (k - 1)
        picked.append(min(set(counts) - set(picked), key=lambda c: (abs(c - wanted), c)))
    return picked


def but(curve, counts, given):
    return [(*curve, cores) for cores in counts if cores not in given]


def between(data, k=4):
    for curve, counts in data.curves.items():
        if len(counts) >= 12:
            hidden = but(curve, counts, evenly(counts, k))
            yield hidden, hidden


def higher(data, k=3):
    for curve, counts in data.curves.items():
        if len(counts) >= 12:
            half = math.ceil(len(counts) / 2)
            yield but(curve, counts, evenly(counts[:half], k)), but(curve, counts[half:], ())


def no_run(data):
    """A row is scored once for each other machine that has it, as if by pairs of machines."""
    for curve, counts in data.curves.items():
        matched = [c for other in data.sources(curve) for c in counts if c in data.curves[other]]
        yield but(curve, counts, ()), but(curve, matched, ())


def probed(data, k=3):
    """Probes spread over the counts that a machine shares with each other one."""
    for curve, counts in data.curves.items():
        for other in data.sources(curve):
            matched = [cores for cores in counts if cores in data.curves[other]]
            if len(matched) >= 8:
                probes = evenly(matched, k)
                yield but(curve, counts, probes), but(curve, matched, probes)


def together(cases, group):
    """Join the cases whose curves have the same GROUP; a curve's second case waits its turn."""
    files, turns = defaultdict(lambda: ([], [])), defaultdict(int)
    for hidden, scored in cases:
        curve = hidden[0][:2]
        turns[curve] += 1
        both = files[group(*curve), turns[curve]]
        both[0].extend(hidden)
        both[1].extend(scored)
    return files.values()


def ask(perfcamp, data, hidden, scored):
    gone = set(hidden)
    tables = {"dataset.csv": [row for row in data.rows if row not in gone], "queries.csv": scored}
    for name, rows in tables.items():
        columns = COLUMNS if name == "dataset.csv" else COLUMNS[:7]
        lines = [columns] + [[data.rows[row][column] for column in columns] for row in rows]
        perfcamp.write(name, "".join(",".join(line) + "\n" for line in lines))
    shutil.copyfile(data.path.with_name("machines.csv"), perfcamp / "machines.csv")
    return answers(perfcamp)


def answers(perfcamp):
    done = perfcamp("predict", "--data", "dataset.csv", "--queries", "queries.csv")
    return list(csv.DictReader(io.StringIO(done.stdout)))


@dataclass
class Score:
    rows: int
    median: float
    p90: float
    coverage: float
    factor: float  # the median of high_s / predicted_s

    def __str__(self):
        return (
            f"{self.rows:5} rows  error {self.median:.3f} / {self.p90:.3f}  "
            f"intervals hold {self.coverage:.1%} at x/ {self.factor:.3f}"
        )


def score(perfcamp, data, cases):
    errors, held, factors = [], [], []
    for hidden, scored in cases:
        for row, answer in zip(scored, ask(perfcamp, data, hidden, scored), strict=True):
            actual = data.seconds(row)
            time, low, high = (float(answer[c] or "nan") for c in ("predicted_s", "low_s", "high_s"))
            assert time > 0, answer
            errors.append(max(time / actual, actual / time))
            held.append(low <= actual <= high)
            factors.append(high / time if high > 0 else math.inf)
    p90 = statistics.quantiles(errors, n=10, method="inclusive")[-1]
    middle = statistics.median
    return Score(len(errors), middle(errors), p90, statistics.mean(held), middle(factors))
