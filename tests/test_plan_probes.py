"""`plan --like`: which probes it plans, what they cost, and how well they carry a study."""

import csv
import io
import re

import hidden_rows
import pytest
from harness import sample
from pytest import approx
from report_page import as_csv, row


def set_up(perfcamp, rows, node_width, *applications, counts):
    perfcamp.write("results/dataset.csv", as_csv(rows))
    perfcamp.write(
        "new.cfg",
        f'name = "new"; topology = "package:1 core:{node_width} pu:1"; clock_ghz = 2.0;\n'
        'scheduler = "slurm"; slurm = { partition = "standard"; max_nodes = 64; };\n',
    )
    entries = ", ".join(f'{{ command = "/bin/true"; {keys} }}' for keys in applications)
    perfcamp.write("study.cfg", f'name = "study"; rotations = (); {counts} applications = ({entries});')


def plan(perfcamp, *flags, **options):
    return perfcamp("plan", "--machine", "new.cfg", "--campaign", "study.cfg", *flags, **options)


def planned(perfcamp, app, *flags):
    """The ranks and threads of APP's probes, which --map shows."""
    said = plan(perfcamp, *flags, "--map", app).stdout
    found = re.findall(r"(\d+) ranks? x (\d+) threads?", said)
    return sorted((int(ranks), int(threads)) for ranks, threads in found)


MPI = 'name = "a"; parallel = "mpi"; sizes = ["s"];'
COUNTS = [1, 2, 4, 8, 16, 32, 64]
MEASURED = [row(cores, 64 / cores) for cores in COUNTS]


@pytest.mark.parametrize(
    "probes, expected", [(1, [8]), (2, [2, 32]), (3, [1, 8, 64]), (4, [1, 4, 16, 64]), (9, COUNTS)]
)
def test_probes_are_spread_over_the_curve(perfcamp, probes, expected):
    set_up(perfcamp, MEASURED, 64, MPI, counts=f"cores = {COUNTS};")
    said = plan(perfcamp, "--like", "m", "--probes", probes).stdout
    assert planned(perfcamp, "a", "--like", "m", "--probes", probes) == [(c, 1) for c in expected]
    node_share = sum(64 / cores for cores in expected) / 127
    assert f"{len(expected)} of 7 configurations" in said
    assert f"{100 * node_share:.3g}% of the node-hours" in said
    assert f"{100 * len(expected) / 7:.3g}% of the core-hours" in said


def test_each_size_and_variant_gets_its_probes(perfcamp):
    rows = [{**r, "size": s, "variant": v} for r in MEASURED for s in "st" for v in "xy"]
    keys = 'name = "a"; parallel = "mpi"; sizes = ["s", "t"]; variants = ({name = "x";}, {name = "y";});'
    unknown = 'name = "b"; parallel = "mpi"; sizes = ["s"];'
    set_up(perfcamp, rows, 64, keys, unknown, counts=f"cores = {COUNTS};")
    done = plan(perfcamp, "--like", "m", "--json")
    assert '"configurations":15' in done.stdout.replace(" ", "")
    assert "m never ran b (size s, variant default)" in done.stderr


def test_probes_on_whole_nodes_carry_every_split(perfcamp):
    def time(nodes, threads):
        return (90 / nodes + 10) * (1.5 if nodes == 3 else 1) * {1: 1, 2: 0.8, 4: 1.3}[threads]

    nodes = [1, 2, 3, 4, 6, 8]
    rows = [row(128 * n, time(n, t), t, nodes=n) for n in nodes for t in (1, 2, 4)]
    hybrid = 'name = "a"; parallel = "hybrid"; sizes = ["s"];'
    set_up(perfcamp, rows, 288, hybrid, counts=f"nodes = {nodes}; threads = [1, 2, 4];")
    flags = "--machine", "new.cfg", "--campaign", "study.cfg", "--like", "m"
    probes = perfcamp.json("plan", *flags)["probes"]
    counts = [(ranks * t // 288, t) for ranks, t in planned(perfcamp, "a", "--like", "m")]
    assert sorted(counts) == [(1, 1), (3, 1), (8, 1)]
    full = sum(r["nodes"] * r["runtime_s"] for r in rows)
    assert probes["node_hour_share"] == approx(sum(n * time(n, t) for n, t in counts) / full)

    rows += [row(288 * n, time(n, t) / 3, t, nodes=n, machine="new") for n, t in counts]
    perfcamp.write("results/dataset.csv", as_csv(rows))
    said = perfcamp("predict", "--queries", probes["queries"]).stdout
    answers = list(csv.DictReader(io.StringIO(said)))
    assert len(answers) == 18
    for answer in answers:
        expected = time(int(answer["nodes"]), int(answer["threads"])) / 3
        assert float(answer["predicted_s"]) == approx(expected), answer


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--probes 3", "--probes needs --like"),
        ("--like m --probes 0", "give --probes 1 or more"),
        ("--like new", "is the machine being planned"),
        ("--like zebra", "has no run on zebra; copy its folder into results/ and merge, or name one of: m, n"),
        ("--like n", "there is nothing to carry"),
    ],
)
def test_bad_requests_write_no_plan(perfcamp, flags, message):
    set_up(perfcamp, MEASURED + [row(1, 5, machine="n", app="z")], 64, MPI, counts="cores = [1];")
    assert message in plan(perfcamp, *flags.split(), status=2).stderr
    assert not (perfcamp / "results/new").exists() and not (perfcamp / "slurm").exists()


@pytest.mark.parametrize(
    "source, target, width", [("icelake", "sapphirerapids", 104), ("sapphirerapids", "icelake", 72)]
)
def test_three_probes_carry_a_public_study_for_under_four_percent(perfcamp, source, target, width):
    data = hidden_rows.Public(sample("datasets/spechpc-likwid/runs.csv"))
    rows = [{c: r[c] for c in hidden_rows.COLUMNS} for key, r in data.rows.items() if key[0] == source]
    curves = {app: counts for (machine, app), counts in data.curves.items() if machine == target}
    entries = [f'name = "{a}"; parallel = "mpi"; sizes = ["tiny"]; cores = {c};' for a, c in curves.items()]
    set_up(perfcamp, rows, width, *entries, counts="")
    flags = "--machine", "new.cfg", "--campaign", "study.cfg", "--like", source
    estimated = perfcamp.json("plan", *flags)["probes"]["core_hour_share"]
    probes = {(target, a, c) for a in curves for c, _ in planned(perfcamp, a, "--like", source)}
    assert len(probes) == 3 * len(curves)

    cost = {key: key[2] * data.seconds(key) for key in data.rows if key[0] == target}
    share = sum(cost[key] for key in probes) / sum(cost.values())
    hidden = [key for key in cost if key not in probes]
    found = hidden_rows.score(perfcamp, data, [(hidden, hidden)])
    print(f"\nprobes on {target}: {share:.1%} of the cost, estimated as {estimated:.1%}; {found}")
    assert share < 0.04 and estimated == approx(share, rel=0.1)
    assert found.median < 1.04 and found.p90 < 1.2
