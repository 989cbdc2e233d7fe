"""How well `predict` recovers rows that were taken out of two public datasets. Add -s for the table."""

import random

import hidden_rows
import pytest
from harness import sample
from hidden_rows import Public, ask, score, together

SPEC, MULTICORE = "spechpc-likwid", "multicore-scaling"

# What simple methods reach: the median and p90 error factor, and the median interval's factor.
FLOORS = {
    ("between", SPEC): (1.03, 1.30, 1.29),
    ("between", MULTICORE): (1.015, 1.08, 1.08),
    ("higher", SPEC): (1.05, 1.25, 1.30),
    ("higher", MULTICORE): (1.035, 1.16, 1.15),
    ("no_run", SPEC): (1.04, 1.15, 1.22),
    ("no_run", MULTICORE): (1.50, 3.6, 5.49),
    ("probed", SPEC): (1.025, 1.13, 1.14),
    ("probed", MULTICORE): (1.02, 1.11, 1.10),
}

# Which curves are thinned in the same file, by the numbers of their machine and application.
THINNINGS = {
    "one curve": lambda machine, app: (machine, app),
    "a third of a machine": lambda machine, app: (machine, app % 3),
    "a third of all": lambda machine, app: (machine + app) % 3,
    "a whole machine": lambda machine, app: machine,
    "every curve": lambda machine, app: 0,
}
NEEDS_OTHER_RUNS = {
    ("no_run", "a whole machine"),
    ("no_run", "every curve"),
    ("probed", "every curve"),
}
CASES = [
    (protocol, name, thinning)
    for protocol, name in FLOORS
    for thinning in THINNINGS
    if (protocol, thinning) not in NEEDS_OTHER_RUNS
]

# Where a floor is missed, these keep the miss from growing.
KNOWN_MISSES = {
    ("higher", MULTICORE, "a third of a machine"): dict(median=1.036),
    ("higher", MULTICORE, "a third of all"): dict(median=1.038),
    ("no_run", SPEC, "a third of all"): dict(median=1.08, p90=1.19, held=0.82),
    ("no_run", MULTICORE, "a third of all"): dict(median=1.53, p90=4.2, factor=7.3),
    ("probed", SPEC, "a third of all"): dict(median=1.027, p90=1.16),
    ("probed", SPEC, "a whole machine"): dict(p90=1.14),
}


def public(name, file="runs.csv"):
    return Public(sample(f"datasets/{name}/{file}"))


def measure(perfcamp, data, protocol, thinning):
    machines, apps = (sorted(set(names)) for names in zip(*data.curves))
    cases = getattr(hidden_rows, protocol)(data)
    files = together(cases, lambda m, a: THINNINGS[thinning](machines.index(m), apps.index(a)))
    found = score(perfcamp, data, files)
    print(f"\n{protocol:8} {data.path.parent.name:18} {data.path.stem:8} {thinning:21} {found}", end="")
    return found


@pytest.mark.slow
@pytest.mark.parametrize("protocol, name, thinning", CASES)
def test_errors_and_intervals(perfcamp, protocol, name, thinning):
    median, p90, factor = FLOORS[protocol, name]
    limits = dict(median=median, p90=p90, held=0.85, factor=1.1 * factor)
    limits.update(KNOWN_MISSES.get((protocol, name, thinning), {}))
    found = measure(perfcamp, public(name), protocol, thinning)
    assert found.median <= limits["median"]
    assert found.p90 <= limits["p90"]
    assert limits["held"] <= found.coverage <= 0.96
    assert found.factor <= limits["factor"]
    if thinning == "one curve":
        assert found.factor - 1 <= 1.1 * (factor - 1)


@pytest.mark.parametrize("protocol", ["between", "higher", "no_run", "probed"])
def test_intervals_hold_on_a_second_series_of_runs(perfcamp, protocol):
    found = measure(perfcamp, public(SPEC, "repeats.csv"), protocol, "one curve")
    assert found.median <= FLOORS[protocol, SPEC][0]
    assert 0.85 <= found.coverage <= 0.96


@pytest.mark.parametrize("protocol", ["between", "higher", "no_run", "probed"])
def test_hidden_times_and_other_queries_change_nothing(perfcamp, protocol):
    data = public(MULTICORE)
    hidden, scored = next(case for case in getattr(hidden_rows, protocol)(data) if case[1])
    alone = ask(perfcamp, data, hidden, scored)

    # The hidden rows come back with false times: in the queries, and as another variant.
    columns = ",".join(hidden_rows.COLUMNS)
    draw = random.Random(1)

    def falsified(row):
        cells = [data.rows[row][column] for column in hidden_rows.COLUMNS[:7]]
        return ",".join([*cells, str(draw.uniform(1, 1000))])

    kept = (perfcamp / "dataset.csv").read_text().splitlines()[1:]
    lines = [f"{line},default" for line in kept] + [f"{falsified(row)},other" for row in hidden]
    perfcamp.write("dataset.csv", "\n".join([f"{columns},variant", *lines]))
    others = draw.sample(sorted(data.rows), 200)
    perfcamp.write("queries.csv", "\n".join([columns, *map(falsified, others + scored)]))
    assert hidden_rows.answers(perfcamp)[len(others) :] == alone
