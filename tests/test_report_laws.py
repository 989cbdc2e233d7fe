"""The report's fitted laws, against the formulas that made the times."""

import math
import random

import pytest
from pytest import approx
from report_page import Report, row

COUNTS = [1, 2, 4, 8, 16, 32, 64, 128]


def evaluate(formula, cores):
    return eval(formula.replace("^", "**"), {"log2": math.log2, "c": cores})


@pytest.mark.parametrize(
    "name, formula, knee",
    [
        ("perfect", "640 / c", ""),
        ("Amdahl", "100 / c + 5", "20"),
        ("power", "300 * c^-0.750", ""),
        ("roofline", "240 / min(c, 12)", "12"),
        ("logarithmic", "500 / c + 2 + 3 * log2(c)", "21"),
        ("universal", "1200 / c + 10 + 0.5 * c", "25"),
    ],
)
def test_a_law_and_its_knee_are_recovered(perfcamp, name, formula, knee):
    report = Report(perfcamp, [row(cores, evaluate(formula, cores)) for cores in COUNTS])
    (law,) = report.csv("laws")
    assert (law["law"], law["knee_cores"]) == (name, knee)
    for cores in (1, 5, 100):
        assert evaluate(law["formula"], cores) == approx(evaluate(formula, cores), rel=0.005)
    (shown,) = report.table("Law")
    assert shown["Time (s) on c cores"] == law["formula"]
    assert shown["Knee (cores)"] == (knee or "none to 128")
    assert (f"stop paying beyond {knee} cores" in report.summary) == bool(knee)
    report.check_pictures()


def test_noise_buys_no_further_term(perfcamp):
    draw = random.Random(1)
    rows = [
        row(cores, (100 / cores + 5) * draw.lognormvariate(0, 0.02), app=f"a{app}")
        for app in range(20)
        for cores in range(1, 33)
    ]
    report = Report(perfcamp, rows)
    assert len(report.csv("laws", law="Amdahl")) >= 17
    assert report.numbers("laws", "knee_cores") == approx([20] * 20, abs=3)


def test_the_fastest_and_the_cheapest_differ(perfcamp):
    rows = [row(4, 100), row(8, 60), row(8, 54, threads=2)]
    rows += [row(16, 30, nodes=2), row(32, 20, nodes=4), row(64, 25, nodes=8)]
    report = Report(perfcamp, rows)
    (law,) = report.csv("laws")
    assert [law[f"fastest_{what}"] for what in ("nodes", "ranks", "s")] == ["4", "32", "20"]
    assert [law[f"cheapest_{what}"] for what in ("nodes", "threads", "s")] == ["1", "2", "54"]
    (shown,) = report.table("Cheapest in whole nodes")
    assert (shown["Node-hours"], shown["Cheapest by the core"]) == ("0.0150", "4 × 1")


def test_variants_have_their_own_laws(perfcamp):
    rows = [row(c, scale / c, variant=f"v{scale}") for scale in (10, 20) for c in COUNTS]
    assert [law["formula"] for law in Report(perfcamp, rows).csv("laws")] == ["10 / c", "20 / c"]


def test_weak_scaling_has_a_law_and_no_ranking(perfcamp):
    rows = [row(c, 10 + math.log2(c), size=100 * c, work=100 * c) for c in COUNTS]
    (law,) = Report(perfcamp, rows).csv("laws")
    assert (law["scaling"], law["formula"]) == ("weak", "10 + 1 * log2(c)")
    assert law["knee_cores"] == law["fastest_s"] == law["cheapest_s"] == ""


def test_a_loose_fit_is_called_so_and_gives_no_advice(perfcamp):
    report = Report(perfcamp, [row(c, (100 / c + 20) * (1 + c % 2)) for c in range(1, 33)])
    assert report.table("Law")[0]["Misfit"].startswith("loose")
    assert "stop paying" not in report.summary


def test_two_counts_give_no_law(perfcamp):
    report = Report(perfcamp, [row(1, 10), row(2, 6)])
    assert "No law can be fitted" in report.text
    assert report.table("Fastest")[0]["Time (s)"] == "6.00"
