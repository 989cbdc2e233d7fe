"""How the time of predict and compare grows from 10,000 to 100,000 rows."""

import random
from collections.abc import Iterator
from pathlib import Path

from bench.measure import PERFCAMP, cost, peak_mib, result

HEADER = "machine,app,size,nodes,cores,ranks,threads,runtime_s,runs,spread\n"
Run = tuple[int, int, int, int, int]  # machine, app, size, ranks, threads


def broad_study(rows: int) -> Iterator[Run]:
    """Ever more applications, each with 200 configurations."""
    for app in range(rows // 200):
        for machine in range(4):
            for size in (10, 20, 40, 80, 160):
                yield from ((machine, app, size, 2**power, 1) for power in range(10))


def long_curves(rows: int) -> Iterator[Run]:
    for machine in range(2):
        for app in range(5):
            yield from ((machine, app, 10, ranks, 1) for ranks in range(1, rows // 10 + 1))


def many_machines(rows: int) -> Iterator[Run]:
    for machine in range(rows // 200):
        for app in range(10):
            for threads in (1, 2):
                yield from ((machine, app, 10, 2**power, threads) for power in range(10))


def line(run: Run, draw: random.Random) -> str:
    machine, app, size, ranks, threads = run
    cores = ranks * threads
    seconds = size * (100 / cores + 1 + app % 7) / (1 + machine % 5) * draw.lognormvariate(0, 0.02)
    return f"m{machine},a{app},{size},1,{cores},{ranks},{threads},{seconds:.6g},5,0.04\n"


def write_tables(folder: Path, runs: Iterator[Run]) -> tuple[Path, Path]:
    """A dataset that lacks a tenth of the runs, at random, and a fifth of those as queries."""
    draw = random.Random(1)
    paths = folder / "dataset.csv", folder / "queries.csv"
    with paths[0].open("w") as dataset, paths[1].open("w") as queries:
        dataset.write(HEADER)
        queries.write(HEADER)
        for run in runs:
            chance = draw.random()
            if not 0.02 < chance < 0.1:
                (queries if chance < 0.1 else dataset).write(line(run, draw))
    return paths


def main(folder: Path) -> None:
    for shape in (broad_study, long_curves, many_machines):
        name = shape.__name__.replace("_", " ")
        seconds: dict[str, list[float]] = {"predict": [], "compare": []}
        for rows in (10_000, 100_000):
            dataset, queries = write_tables(folder, shape(rows))
            predict = [PERFCAMP, "predict", "--data", dataset, "--queries", queries]
            seconds["predict"].append(cost(predict).cpu_s)
            compare = [PERFCAMP, "compare", dataset, dataset]
            seconds["compare"].append(min(cost(compare).cpu_s for _ in range(3)))
        for command, (small, large) in seconds.items():
            detail = f"{small:.2f} s, {large:.2f} s of CPU"
            result(f"{command}, {name}: ten times the rows", large / small, detail, at_most=15)
        one_query = [*predict[:4], *"--machine m0 --app a0 --size 10 --cores 100000".split()]
        result(f"predict, {name}: seconds for one query", cost(one_query).cpu_s, "100,000 rows")
        result(f"predict, {name}: peak MiB for one query", peak_mib(one_query), "100,000 rows")
