"""The study on simulated datasets whose answers are known."""

import math
import random
import statistics

import pytest
from report_page import Report, row

CLOCKS = {"a": 2.0, "b": 2.5, "c": 3.0, "d": 4.0}
ROTATIONS = {
    1: ["PAPI_TOT_CYC", "PAPI_TOT_INS"],
    2: ["PAPI_TOT_CYC", "PAPI_BR_MSP"],
    3: ["PAPI_TOT_CYC", "PAPI_L3_TCM"],
    4: ["PAPI_TOT_CYC", "PAPI_TLB_DM"],
}


def simulated(machines="a", apps=8, cores=(1, 2, 4, 8, 16, 32), seed=1):
    """Eta follows the L3 misses and nothing else, and time follows the clock."""
    noise, rows = random.Random(seed), []
    for app in range(apps):
        work = noise.uniform(50, 500)
        for count in cores:
            misses = noise.random()
            for machine in machines:
                seconds = work / count / CLOCKS[machine] * noise.lognormvariate(0, 0.02)
                cycles = math.exp(-misses) * seconds * count * CLOCKS[machine] * 1e9
                counters = dict(PAPI_TOT_CYC=cycles, PAPI_TOT_INS=1e11, PAPI_L3_TCM=1e9 * misses)
                counters.update(PAPI_BR_MSP=1e9 * noise.random(), PAPI_TLB_DM=1e9 * noise.random())
                counters = {name: round(value) for name, value in counters.items()}
                rows.append(row(count, seconds, machine=machine, app=f"app{app}", **counters))
    return rows


def study(perfcamp, rows, rotations=None, cores_per_node=(32, 32, 32, 32)):
    machines = [
        dict(machine=name, clock_ghz=clock, cores_per_node=cores)
        for (name, clock), cores in zip(CLOCKS.items(), cores_per_node)
    ]
    beside = {"machines": machines}
    if rotations:
        beside["rotations"] = [
            dict(machine="a", rotation=number, event=event)
            for number, events in rotations.items()
            for event in events
        ]
    return Report(perfcamp, rows, **beside)


def without(rows, *columns):
    return [{name: cell for name, cell in cells.items() if name not in columns} for cells in rows]


def medians(report, machine="a"):
    return report.numbers("ladder", "median", machine=machine)


def test_a_real_signal_is_learned_and_chosen(perfcamp):
    report = study(perfcamp, simulated(apps=12))
    assert medians(report)[3] > 1.2 and medians(report)[4] < 1.05
    assert "the learned model beats a constant eta" in report.text
    assert {cells["chosen"] for cells in report.csv("ladder_predictions")} == {"learned-eta"}
    rungs = report.table("Share of the gain")[:5]
    assert [cells["Kind"] for cells in rungs] == ["prediction"] * 2 + ["decomposition"] * 3
    shares = [float(cells["Share of the gain"][:-1].replace("−", "-")) for cells in rungs[1:]]
    assert sum(shares) == pytest.approx(100, abs=0.2)
    for cells in report.csv("accuracy"):
        assert float(cells["median_low"]) <= float(cells["median"]) <= float(cells["median_high"])
    report.check_pictures()


def test_noise_is_not_learned_and_the_page_says_so(perfcamp):
    noise, rows = random.Random(3), simulated()
    for cells in rows:
        analytic_s = cells["PAPI_TOT_CYC"] / cells["cores"] / 2e9
        cells["runtime_s"] = analytic_s * noise.lognormvariate(0, 0.3)
    report = study(perfcamp, rows)
    assert "the learned model beats" not in report.text
    assert "the learned model does not" in report.text
    assert {cells["chosen"] for cells in report.csv("ladder_predictions")} == {"constant-eta"}


@pytest.mark.parametrize("machines", ["ab", "abcd"])
def test_held_out_times_change_no_prediction_of_them(perfcamp, machines):
    def predictions(report):
        ladder = report.csv("ladder_predictions", machine="b", app="app3")
        across = report.csv("crossmachine_predictions", target="b", app="app3")
        probes = ["low_probe_s", "high_probe_s", "two_probes_s"]
        return without(ladder + across, "runtime_s", "eta", "oracle_s", *probes)

    rows = simulated(machines, apps=6)
    before = study(perfcamp, rows)
    expected, others = predictions(before), before.csv("crossmachine_predictions", app="app2")
    assert len(expected) == 6 * len(machines) and all(all(cells.values()) for cells in expected)
    for cells in rows:
        if (cells["machine"], cells["app"]) == ("b", "app3"):
            cells["runtime_s"] *= 7 * cells["cores"]
    after = study(perfcamp, rows)
    assert predictions(after) == expected
    assert after.csv("crossmachine_predictions", app="app2") != others


def test_held_out_counters_change_no_non_circular_prediction(perfcamp):
    rows, results = simulated("ab"), []
    for _ in range(2):
        across = study(perfcamp, rows).csv("crossmachine_predictions", target="b", app="app3")
        results.append(without(across, "source_constant_eta_s", "source_learned_eta_s"))
        for cells in rows:
            if (cells["machine"], cells["app"]) == ("b", "app3"):
                cells.update(PAPI_TOT_CYC=5 * cells["PAPI_TOT_CYC"], PAPI_L3_TCM=0)
    assert results[0] and results[0] == results[1]


def test_a_figure_cannot_leak_the_time(perfcamp):
    rows = simulated()
    expected = study(perfcamp, rows).csv("ladder")
    for cells in rows:
        cells.update(gflops=round(1e6 / cells["runtime_s"]), Speedup=1 / cells["runtime_s"])
    assert study(perfcamp, rows).csv("ladder") == expected


def test_the_bytes_do_not_depend_on_the_thread_count(perfcamp):
    folder, results = study(perfcamp, simulated("ab"), ROTATIONS).folder, []
    for threads in ("1", "3", "16"):
        perfcamp("report", env={"OMP_NUM_THREADS": threads})
        results.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert "ablation.csv" in results[0] and results[0] == results[1] == results[2]


def test_the_ablation_finds_the_rotation_that_matters(perfcamp):
    rows = simulated(apps=20)
    report = study(perfcamp, rows, ROTATIONS)
    sets = report.csv("ablation")
    assert len(sets) == 8
    assert all(("rotation 3" in cells["groups"]) == (cells["as_good"] == "yes") for cells in sets)
    assert "rotation 1 + rotation 3 explain runtime as well as all 4" in report.text
    verdicts = [
        cells["Without it, the forest is"] for cells in report.table("Without it, the forest is")
    ]
    assert verdicts == ["not possible", "as good", "worse", "as good"]
    hours = sum(cells["runtime_s"] for cells in rows) / 3600
    assert float(sets[-1]["node_hours"]) == pytest.approx(4 * hours)
    assert float(sets[-1]["median"]) == medians(report)[4]


def test_many_rotations_are_searched_and_not_enumerated(perfcamp):
    noise, extra = random.Random(2), [f"EVENT_{number}" for number in range(5, 10)]
    rows = [
        {**cells, **{name: noise.randrange(10**9) for name in extra}}
        for cells in simulated(apps=12)
    ]
    report = study(perfcamp, rows, {**ROTATIONS, **{int(name[-1]): [name] for name in extra}})
    assert 17 <= len(report.csv("ablation")) <= 24 and "too many sets" in report.text
    assert report.csv("ablation", as_good="yes")[0]["groups"] == "rotation 1 + rotation 3"


def test_without_rotations_counters_are_grouped_by_kind(perfcamp):
    cheapest = study(perfcamp, simulated(apps=20)).csv("ablation", as_good="yes")[0]
    assert (cheapest["groups"], cheapest["node_hours"]) == ("essential + caches", "")


def test_the_explanation_transfers_and_the_diagnostics_see_the_clock(perfcamp):
    report = study(perfcamp, simulated("ab", apps=12))
    pooled = {
        cells["predictor"]: float(cells["median"])
        for cells in report.csv("accuracy", experiment="crossmachine", source="all")
    }
    assert pooled["source-learned-eta"] < 1.05 and pooled["source-constant-eta"] > 1.2
    assert pooled["unchanged"] == pytest.approx(1.25, rel=0.01)
    assert pooled["clock"] < 1.03 and pooled["source-cycles"] < 1.06
    diagnostics = report.table("Cycle ratio")[0]
    assert diagnostics["Clock ratio"] == "1.250"
    assert float(diagnostics["Speed-up"]) == pytest.approx(1.25, rel=0.01)
    assert float(diagnostics["Cycle ratio"]) == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize("machines, identified", [("abc", False), ("abcd", True)])
def test_static_features_need_three_targets(perfcamp, machines, identified):
    report = study(perfcamp, simulated(machines, apps=5))
    assert ("static features cannot be identified" not in report.text) == identified
    assert (
        len(report.csv("crossmachine", predictor="static-ratios"))
        == len(machines) * (len(machines) - 1) + 1
    )


def test_rows_match_on_their_whole_configuration(perfcamp):
    rows = [row(8, 10, machine=machine, app=app) for machine in "ab" for app in "xy"]
    rows += [row(64, 4, machine="a", app="x", nodes=2), row(64, 1, machine="a", app="x", nodes=8)]
    rows += [row(64, 3, machine="b", app="x")]
    for difference in [
        dict(size="other"),
        dict(variant="gcc"),
        dict(threads=2),
        dict(flags="older-build"),
    ]:
        rows += [row(16, 5, machine="b", app="x", **difference)]
    report = study(perfcamp, rows + [row(16, 5, machine="a", app="x")], cores_per_node=(64, 64))
    matches = report.csv("crossmachine_predictions", source="a")
    found = [(m["app"], m["cores"], m["unchanged_s"], m["filled_differently"]) for m in matches]
    assert found == [("x", "8", "10", "no"), ("x", "64", "4", "yes"), ("y", "8", "10", "no")]
    report = study(perfcamp, rows, cores_per_node=(128, 288))
    assert "All of the matches fill their nodes differently" in report.text


def test_models_do_not_mix_variants(perfcamp):
    def predictions(report):
        return [
            report.csv(name, variant="default")
            for name in ("ladder_predictions", "crossmachine_predictions")
        ]

    rows = simulated("ab")
    expected = predictions(study(perfcamp, rows))
    slow = [{**cells, "variant": "slow", "runtime_s": 9 * cells["runtime_s"]} for cells in rows]
    own = [{**cells, "variant": "own"} for cells in rows if cells["app"] == "app0"]
    report = study(perfcamp, rows + slow + own)
    assert predictions(report) == expected
    usual, slower, lone = (
        report.numbers("ladder_predictions", "rung0_s", app="app0", variant=variant)
        for variant in ("default", "slow", "own")
    )
    assert slower == pytest.approx([9 * seconds for seconds in usual]) and lone == usual


def test_cpu_time_stands_in_for_cycles(perfcamp):
    rows = [
        row(cores, 10, machine="a", app=app, cpu_s=8 * cores) for app in "xy" for cores in (1, 2)
    ]
    report = study(perfcamp, rows)
    assert medians(report)[2:] == pytest.approx([1.25, 1, 1])
    assert "CPU time stands in for cycles" in report.text
    assert "Intervals need at least 5 applications" in report.text


def test_a_frequency_that_was_asked_for_replaces_the_clock(perfcamp):
    rows = [row(1, 10, machine="a", app=app, frequency_ghz=1.5, PAPI_TOT_CYC=15e9) for app in "xy"]
    assert medians(study(perfcamp, rows))[2] == pytest.approx(1)


def test_a_missing_counter_is_not_zero(perfcamp):
    rows = simulated(apps=12)
    rows[0]["PAPI_TOT_CYC"] = ""
    rows[1]["flags"] = "disturbed impossible-counts"
    rows[2]["PAPI_L3_TCM"] = ""
    report = study(perfcamp, rows)
    assert report.numbers("ladder", "n") == [70] * 5
    assert "2 of 72 configurations are left out" in report.text
    # With no misses eta would be 1; with the median misses it is about 0.6.
    cells = report.csv("ladder_predictions")[2]
    assert float(cells["rung2_s"]) / float(cells["rung4_s"]) == pytest.approx(0.6, abs=0.1)


@pytest.mark.parametrize(
    "rows, rungs, words",
    [
        (simulated(apps=1), ["2"], "needs at least two"),
        (without(simulated(), "PAPI_TOT_CYC"), ["0", "1"], "no counts of cycles"),
        ([{**cells, "machine": "z"} for cells in simulated()], ["0", "1"], "need a clock_ghz"),
        (
            [{**cells, "flags": "impossible-counts"} for cells in simulated()],
            ["0", "1"],
            "cycle counts are missing or impossible",
        ),
        (simulated(), list("01234"), "needs a second machine"),
        (simulated("a") + simulated("b", cores=[3]), list("01234") * 2, "nothing to compare"),
    ],
)
def test_what_is_missing_is_named_and_the_rest_is_shown(perfcamp, rows, rungs, words):
    report = study(perfcamp, rows)
    assert [cells["rung"] for cells in report.csv("ladder")] == rungs
    assert words in report.text and report.csv("crossmachine") == []


@pytest.mark.slow
def test_many_applications_are_subsampled_but_closed_forms_stay_exact(perfcamp):
    rows = without(simulated(apps=400, cores=(1, 2)), "PAPI_BR_MSP", "PAPI_TLB_DM")
    report = study(perfcamp, rows)
    assert "Subsampled" in report.text and medians(report)[4] < 1.05
    expected = [
        statistics.median(other["runtime_s"] for other in rows if other["app"] != cells["app"])
        for cells in rows
    ]
    assert report.numbers("ladder_predictions", "rung0_s") == pytest.approx(expected)


@pytest.mark.slow
def test_many_machines_are_paired_with_their_neighbours(perfcamp):
    rows = [
        row(1, 1 + machine, machine=f"m{machine}", app=app)
        for machine in range(100)
        for app in "xy"
    ]
    report = Report(perfcamp, rows)
    pairs = report.csv("crossmachine", predictor="unchanged")[:-1]
    assert len(pairs) == 2000 and len({cells["target"] for cells in pairs}) == 100
    assert "only for those that follow it" in report.text
