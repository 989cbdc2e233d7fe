"""Derived metrics, against hand arithmetic and CrayPat's own figures."""

import pytest
from pytest import approx
from report_page import Report, row


def derived(report):
    (cells,) = report.csv("derived")
    return {name: float(cell) for name, cell in list(cells.items())[10:] if cell}


def test_papi_presets(perfcamp):
    counts = dict(TOT_CYC=40, TOT_INS=60, FP_OPS=30, FP_INS=10, BR_INS=8, BR_MSP=2, L1_DCA=20)
    counts |= dict(L1_DCM=3, L2_TCA=3, L2_TCM=1.5, L3_TCM=0.6, TLB_DM=0.06, RES_STL=10)
    counters = {f"PAPI_{name}": round(count * 1e9) for name, count in counts.items()}
    machines = [dict(machine="m", clock_ghz=1, mem_bw_gbs=4.8)]
    report = Report(perfcamp, [row(4, 10, nodes=2, cpu_s=30, **counters)], machines=machines)
    assert derived(report) == approx(
        dict(flops=30e9, l2_misses=1.5e9, memory_bytes=38.4e9, ipc=1.5, gflop_s=3)
        | dict(memory_gb_s=3.84, bandwidth_share=0.4, flops_per_byte=30 / 38.4)
        | dict(flops_per_instruction=3, cpu_share=0.75, branch_miss_share=0.25, stall_share=0.25)
        | dict(l1_miss_share=0.15, l2_miss_share=0.5, l3_miss_share=0.4)
        | dict(l1_mpki=50, l2_mpki=25, l3_mpki=10, tlb_mpki=1)
    )
    formulas = {cells["Name"]: cells["Formula"] for cells in report.table("Formula")}
    assert formulas.keys() == derived(report).keys()
    assert formulas["memory_bytes"] == "64 * PAPI_L3_TCM"
    assert "spin" in report.text and "An underestimate" in report.text


@pytest.mark.parametrize("colon", [":", "."], ids=["as merged", "as R saves it"])
def test_memory_traffic_on_zen_is_what_craypat_prints(perfcamp, colon):
    """The counts of a VASP run on ARCHER2, for which pat_report gave 55,053 GB."""
    counters = {
        "PAPI_L2_DCM": 568_235_232_969,
        "L2_PREFETCH_HIT_L2": 469_197_286_703,
        "L2_PREFETCH_HIT_L3": 528_288_025_165,
        "REQUESTS_TO_L2_GROUP1:L2_HW_PF": 1_484_385_247_016,
        "REQUESTS_TO_L2_GROUP1:RD_BLK_X": 307_187_279_047,
    }
    counters = {name.replace(":", colon): count for name, count in counters.items()}
    metrics = derived(Report(perfcamp, [row(1, 35076.9, **counters)]))
    assert metrics["prefetched_lines"] == approx(486_899_935_148)
    assert round(metrics["memory_bytes"] / 1e9) == 55053
    assert round(metrics["memory_gb_s"], 3) == 1.569


def test_likwid_events(perfcamp):
    counters = dict(FP_SCALAR_DP=6, FP_128B_DP=1, FP_256B_DP=2, FP_512B_DP=1)
    metrics = derived(Report(perfcamp, [row(1, 1, DRAM_CAS_RD=2, DRAM_CAS_WR=1, **counters)]))
    assert [metrics[m] for m in ("flops", "vector_share", "flops_per_byte")] == [24, 0.75, 0.125]


def test_missing_zero_and_impossible_counts_give_no_metric(perfcamp):
    cycles = [100, "", 0, 1]
    rows = [row(n + 1, 1, PAPI_TOT_INS=200, PAPI_TOT_CYC=c) for n, c in enumerate(cycles)]
    rows[-1]["flags"] = "impossible-counts"
    report = Report(perfcamp, [*rows, row(1, 1, machine="bare")])
    assert [cells["ipc"] for cells in report.csv("derived")] == ["", "2", "", "", ""]
    assert "! No counters: No hardware counter was measured on bare." in report.summary
