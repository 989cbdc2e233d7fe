"""A whole report on simulated two-machine studies of 10,000 and 100,000 rows."""

import csv
import itertools
import math
import random
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure import PERFCAMP, peak_mib, result

MACHINES = {"archer2": (2.25, 128, 410), "cirrus": (2.1, 288, 1150)}  # GHz, cores, GB/s
APPLICATIONS = 12
VARIANTS = {"default": 1.0, "cce": 0.93}
STALLS = "DISPATCH_RESOURCE_STALL_CYCLES_1"
PER_INSTRUCTION = {
    "PAPI_FP_OPS": 0.8,
    "PAPI_FP_INS": 0.3,
    "PAPI_BR_INS": 0.1,
    "PAPI_BR_MSP": 0.002,
    "PAPI_BR_TKN": 0.06,
    "RETIRED_UOPS": 1.1,
    "PAPI_L2_DCM": 0.002,
    "REQUESTS_TO_L2_GROUP1:L2_HW_PF": 0.012,
    "L2_PREFETCH_HIT_L2": 0.001,
    "L2_PREFETCH_HIT_L3": 0.001,
    "REQUESTS_TO_L2_GROUP1:RD_BLK_X": 0.003,
    "LS_DISPATCH:LD_ST_DISPATCH:STORE_DISPATCH:LD_DISPATCH": 0.4,
    "PAPI_L2_DCR": 0.02,
    "PAPI_L2_DCH": 0.01,
    "PAPI_L2_ICM": 0.0001,
    "PAPI_TLB_DM": 0.0005,
    f"{STALLS}:LOAD_QUEUE_RSRC_STALL": 0.05,
    f"{STALLS}:STORE_QUEUE_RSRC_STALL": 0.03,
    f"{STALLS}:FP_SCHEDULER_FILE_RSRC_STALL": 0.04,
    "DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM": 0.001,
}


def layouts(cores_per_node: int) -> Iterator[tuple[int, int, int]]:
    """Nodes, cores and threads."""
    counts = [(1, 2**power) for power in range(7)]
    counts += [(2**power, 2**power * cores_per_node) for power in range(6)]
    for (nodes, cores), threads in itertools.product(counts, (1, 2, 4, 8, 16)):
        if cores % threads == 0:
            yield nodes, cores, threads


def simulate(app: int, size: int) -> Iterator[dict[str, object]]:
    """Amdahl's law, with a memory roof, communication and noise."""
    traits, noise = random.Random(app), random.Random(f"{app} {size}")
    serial, memory, talk = (10 ** traits.uniform(*span) for span in [(-5, -3), (-3, -1), (-2, 0)])
    rates = {name: rate * traits.uniform(0.4, 1.6) for name, rate in PER_INSTRUCTION.items()}
    work_s, ipc = 30 * size * traits.uniform(0.5, 2), traits.uniform(0.6, 2.5)
    for machine, variant in itertools.product(MACHINES, VARIANTS):
        ghz, cores_per_node, bandwidth = MACHINES[machine]
        for nodes, cores, threads in layouts(cores_per_node):
            ranks = cores // threads
            share = serial + max((1 + 0.01 * threads) / cores, memory * 200 / bandwidth / nodes)
            seconds = work_s * share * VARIANTS[variant] + talk * math.sqrt(ranks) / 10
            seconds *= noise.lognormvariate(0, 0.015)
            instructions = work_s * 2.25e9 * ipc * (1 + 0.001 * ranks)
            yield {
                **dict(machine=machine, app=f"app{app}", size=size, nodes=nodes, cores=cores),
                **dict(ranks=ranks, threads=threads, runtime_s=f"{seconds:.6g}", variant=variant),
                **dict(runs=5, spread=f"{noise.expovariate(50):.3f}", pinned="yes", work=size),
                "cpu_s": f"{0.98 * seconds * cores:.6g}",
                "energy_j": round(seconds * (250 * nodes + 2 * cores)),
                "PAPI_TOT_CYC": round(seconds * cores * ghz * 1e9 * noise.uniform(0.93, 0.99)),
                "PAPI_TOT_INS": round(instructions),
                **{name: round(instructions * rate) for name, rate in rates.items()},
            }


def write_study(folder: Path, row_count: int) -> None:
    """A larger study has more sizes of the same applications."""
    results = folder / "results"
    results.mkdir(parents=True, exist_ok=True)
    problems = ((app, 100 * step) for step in itertools.count(1) for app in range(APPLICATIONS))
    rows = itertools.chain.from_iterable(itertools.starmap(simulate, problems))
    with open(results / "dataset.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(next(simulate(0, 1))))
        writer.writeheader()
        writer.writerows(itertools.islice(rows, row_count))
    lines = [",".join(map(str, [name, *facts])) for name, facts in MACHINES.items()]
    header = "machine,clock_ghz,cores_per_node,mem_bw_gbs"
    (results / "machines.csv").write_text("\n".join([header, *lines, ""]))


def main(folder: Path) -> None:
    seconds = []
    for rows in (10_000, 100_000):
        study = folder / str(rows)
        write_study(study, rows)
        start = time.perf_counter()
        peak = peak_mib([PERFCAMP, "-C", study, "report"])
        seconds.append(time.perf_counter() - start)
        page = study / "results/report/index.html"
        result(f"report on {rows:,} simulated rows: seconds", seconds[-1])
        result(f"report on {rows:,} simulated rows: peak MiB", peak)
        result(f"report on {rows:,} simulated rows: page MiB", page.stat().st_size / 2**20)
    result("time for ten times the rows", seconds[1] / seconds[0], at_most=12)
