"""The study on public datasets, against the figures in each one's SOURCES.md."""

import re

import pytest
from harness import Folder, read_csv, sample
from report_page import Report

PREDICTORS = {
    "0 constant": "constant",
    "1 config only": "configuration",
    "2 cycles only": "cycles",
    "3 constant eta": "constant-eta",
    "4 learned eta": "learned-eta",
    "1 probe, low": "low-probe",
    "1 probe, high": "high-probe",
    "2 probes": "two-probes",
    "learned + 1 probe, low": "learned-low-probe",
    "learned + 1 probe, high": "learned-high-probe",
    "learned + 2 probes": "learned-two-probes",
    "rung 2": "cycles",
    "rung 3": "constant-eta",
}
EXPERIMENTS = {"Baseline": "ladder", "Across": "crossmachine", "With": "probes", "Noise": "noise"}
EXACT_LINES = {"broadwell-perf": 4, "multicore-scaling": 11, "spechpc-likwid": 30}


def predictor(label):
    return PREDICTORS.get(label, label.replace(" ", "-"))


def reference_lines(name):
    """Each line of the reference figures, after the experiment and machines that it is about."""
    where = {}
    for line in sample(f"datasets/{name}/SOURCES.md").read_text().splitlines():
        if line.startswith("### "):
            where = {"experiment": EXPERIMENTS[line.split()[1]]}
        elif where and (title := re.match(r"\*\*(.*?)\*\*", line)):
            machines = ["all"] if "pooled" in title[1] else title[1].split(" to ")
            where = {**where, "source": machines[0], "target": machines[-1]}
        yield where, line


def cells(line):
    return [cell.strip() for cell in line.split("|")[1:-1]]


def factors(row):
    return [row["n"], *(f"{float(row[name]):.4f}" for name in ("median", "p90", "macro"))]


@pytest.fixture(scope="module", params=EXACT_LINES)
def public(request, tmp_path_factory):
    dataset = sample(f"datasets/{request.param}/runs.csv")
    return request.param, Report(Folder(tmp_path_factory.mktemp("public")), dataset=dataset)


def check_factors(report, where, line):
    label, _, *expected = cells(line)
    (row,) = report.csv("accuracy", **where, predictor=predictor(label))
    assert factors(row) == expected[:4], line
    if row["wall_share"]:
        shares = float(row["wall_share"]), float(row["core_seconds_share"])
        assert "{:.1%}, {:.1%}".format(*shares) == expected[4]
    if where["experiment"] == "ladder":
        (row,) = report.csv("ladder", machine=where["target"], rung=label[0])
    elif where["experiment"] == "crossmachine":
        pair = {name: where[name] for name in ("source", "target")}
        (row,) = report.csv("crossmachine", **pair, predictor=predictor(label))
    assert factors(row) == expected[:4], line


def check_paired_test(report, where, line):
    first, second, expected = re.match(r"- (.*) against (.*) \(exact\): (.*)", line).groups()
    (row,) = report.csv("paired", **where, predictor=predictor(first), baseline=predictor(second))
    assert expected == (
        f"first better on {row['better']} of {row['n']}, W = {row['w']}, "
        f"p = {float(row['p']):.4g}, HL = {float(row['hodges_lehmann']):.6f}"
    )


def test_every_exact_figure_matches_to_its_last_digit(public):
    name, report = public
    checked = 0
    for where, line in reference_lines(name):
        if eta := re.search(r"eta (has median .*)\.$", line):
            assert eta[1] in report.text
        elif "| exact |" in line and where["experiment"] != "noise":
            check_factors(report, where, line)
            checked += 1
        elif "(exact):" in line:
            check_paired_test(report, where, line)
            checked += 1
    assert checked == EXACT_LINES[name]


def test_forests_come_near_scikit_learns(public):
    name, report = public
    forests = [(where, cells(line)) for where, line in reference_lines(name) if "| forest" in line]
    assert forests
    for where, (label, _, count, median, *_) in forests:
        (row,) = report.csv("accuracy", **where, predictor=predictor(label))
        assert row["n"] == count
        # Over nine seeds, scikit-learn's own rung 4 on broadwell runs from 1.30 to 1.45.
        assert float(row["median"]) - 1 == pytest.approx(
            float(median) - 1, rel=0.3, abs=0.015
        ), label


def test_the_chosen_model_is_no_worse_than_rung_3(public):
    name, report = public
    constant, chosen = (
        report.numbers("accuracy", "median", experiment="ladder", predictor=model)
        for model in ("constant-eta", "chosen-eta")
    )
    assert len(chosen) == {"broadwell-perf": 1, "multicore-scaling": 0, "spechpc-likwid": 2}[name]
    assert all(own <= other + 0.01 for own, other in zip(chosen, constant))
    assert re.search(
        "the learned model does not (clearly )?beat", report.summary.replace("\n  ", " ")
    )


@pytest.mark.slow
def test_the_noise_floor(perfcamp):
    """A second series of runs, under another machine's name, predicts the first unchanged."""
    folder = sample("datasets/spechpc-likwid")
    again = [
        {**row, "machine": row["machine"] + "-again"} for row in read_csv(folder / "repeats.csv")
    ]
    rows = [dict(list(row.items())[:8]) for row in read_csv(folder / "runs.csv") + again]
    report = Report(perfcamp, rows)
    lines = [
        line
        for where, line in reference_lines("spechpc-likwid")
        if where.get("experiment") == "noise"
    ]
    floors = [cells(line) for line in lines if "| exact |" in line]
    assert len(floors) == 2
    for machine, _, *expected in floors:
        (row,) = report.csv(
            "crossmachine", source=f"{machine}-again", target=machine, predictor="unchanged"
        )
        assert factors(row) == expected
