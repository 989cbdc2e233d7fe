"""What recording a trace costs the program, and what assembling it costs afterwards."""

import math
import os
import re
import resource
import statistics
import subprocess
import time
from pathlib import Path

from bench.measure import PERFCAMP, ROOT, Command, cost, need, peak_mib, result

AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def output_of(command: Command, folder: Path) -> str:
    words = [str(word) for word in command]
    environment = {**os.environ, **AS_ROOT, "OMP_NUM_THREADS": "1"}
    return subprocess.run(
        words, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout


def compiled(source: str, folder: Path) -> Path:
    program = folder / Path(source).stem
    flags = ["-O2", "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT}/include"]
    output_of(["cc", *flags, ROOT / source, "-ldl", "-o", program], folder)
    return program


def recording(folder: Path) -> list[object]:
    return [PERFCAMP, "trace", "record", "-o", folder / "run"]


def median_interval(values: list[float]) -> tuple[float, float]:
    """Holds the true median with at least 95% confidence, whatever the distribution."""
    count, ordered = len(values), sorted(values)
    outside = 0
    while 2 * sum(math.comb(count, k) for k in range(outside + 2)) <= 0.05 * 2**count:
        outside += 1
    return ordered[outside], ordered[-1 - outside]


def events(folder: Path) -> None:
    command = [*recording(folder), compiled("bench/events.c", folder)]
    runs = [[float(word) for word in output_of(command, folder).split()] for _ in range(5)]
    if (folder / "run.prv").read_bytes().count(b":1000:") < 5_000_000:
        raise RuntimeError("the trace lacks some of the events that were timed")
    event, flushed, clock, mean_clock = (statistics.median(column) for column in zip(*runs))
    detail = f"{event:.1f} ns, and {clock:.1f} ns"
    result("an event / clock_gettime", event / clock, detail, at_most=1.0)
    detail = f"{flushed:.1f} ns, and {mean_clock:.1f} ns"
    result("an event with its flushes / clock_gettime", flushed / mean_clock, detail, at_most=1.5)


def assembly(folder: Path) -> None:
    """On raw files of a simulated ring of ranks."""
    writer = compiled("tests/programs/traced/many_ranks.c", folder)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    peaks = []
    for rounds in 250, 1000:
        raw = folder / f"raw{rounds}"
        raw.mkdir()
        output_of([writer, 2000, rounds], raw)
        command = [*recording(folder), "--assemble", raw]
        peaks.append(peak_mib(command))
    seconds = cost(command).wall_s
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    megabytes = (folder / "run.prv").stat().st_size / 1e6
    detail = f"{megabytes:.0f} MB in {seconds:.1f} s, with 1,024 open files allowed"
    result("assembling 2,000 simulated ranks, MB/s", megabytes / seconds, detail)
    detail = f"{peaks[1]:.0f} MiB, and {peaks[0]:.0f} MiB"
    result("its memory, for 4 times the length", peaks[1] / peaks[0], detail, at_most=1.25)


def lammps(folder: Path) -> None:
    need("mpirun", "lmp")
    melt = ["-in", ROOT / "bench/melt.lammps", "-var", "cells", 14, "-var", "steps", 150]
    plain = ["mpirun", "-n", 2, "lmp", "-log", "none", *melt]

    def seconds(traced: bool) -> tuple[float, float]:
        start = time.perf_counter()
        printed = output_of([*recording(folder), *plain] if traced else plain, folder)
        return float(re.findall(r"Loop time of (\S+)", printed)[0]), time.perf_counter() - start

    loops, wholes = [], []
    for pair in range(31):
        times = {traced: seconds(traced) for traced in (pair % 2 == 0, pair % 2 == 1)}
        loops.append(100 * (times[True][0] / times[False][0] - 1))
        wholes.append(times[True][1] - times[False][1])
    low, high = median_interval(loops)
    detail = f"95% interval {low:+.1f} to {high:+.1f}; 31 pairs on 2 ranks"
    result("tracing adds to LAMMPS's loop, %", statistics.median(loops), detail, at_most=2)
    result("and to the whole command, with the assembly, s", statistics.median(wholes))


def main(folder: Path) -> None:
    need("cc")
    events(folder)
    assembly(folder)
    lammps(folder)
