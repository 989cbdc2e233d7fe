"""Planning, merging and status at scale. The records are simulated, and go with their folder."""

import json
import random
import shutil
import statistics
import tempfile
from pathlib import Path

from bench.measure import PERFCAMP, cost, need, peak_mib, race, result

ROTATIONS = [[f"EVENT_{rotation}_{event}" for event in range(5)] for rotation in range(5)]
SED_LOOP = 'cd "$0"; for ((i = 0; i < $1; i++)); do sed "s/@SIZE@/$i/" template > "job$i.sh"; done'


def write_study(folder: Path, runs: int, rotations: list[list[str]]) -> list[object]:
    """Gives the command that plans it."""
    folder.mkdir()
    sizes = list(range(1, runs // 10 // max(len(rotations), 1) + 1))
    (folder / "c.cfg").write_text(
        f"rotations = {json.dumps(rotations)}; cores = [1, 2, 4, 8, 16, 32, 48, 64, 96, 128];"
        f'applications = {{ name = "a"; command = "./absent {{size}}"; parallel = "mpi"; sizes = {sizes}; timeout = 60; }};'
    )
    return [PERFCAMP, "-C", folder, "plan", "--machine", "archer2", "--campaign", "c"]


def plan_afresh_s(folder: Path, plan: list[object]) -> float:
    times = []
    for _ in range(5):
        shutil.rmtree(folder / "results", ignore_errors=True)
        times.append(cost(plan).wall_s)
    return statistics.median(times)


def planning(folder: Path) -> None:
    """With no rotations every run is a configuration of its own, which is the costly case."""
    small, large = folder / "5000", folder / "50000"
    small_s = plan_afresh_s(small, write_study(small, 5000, []))
    plan = write_study(large, 50000, [])
    result("MiB to plan 50,000 runs", peak_mib(plan), at_most=64)
    large_s = plan_afresh_s(large, plan)
    loop = folder / "loop"
    loop.mkdir()
    (loop / "template").write_text((large / "slurm/array.sh").read_text() + "solver @SIZE@\n")
    loop_s = cost(["bash", "-c", SED_LOOP, loop, 50000]).wall_s
    result("a sed loop / plan, 50,000 runs", loop_s / large_s, f"{loop_s:.1f} s against {large_s:.2f} s", at_least=20)
    result("plan: ten times the runs", large_s / small_s, at_most=12)


def write_records(folder: Path, runs: int) -> list[Path]:
    """A record for every run of a plan. A missing program gives their ids at once, as failures."""
    node = "core:128 pu:1"
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        draft = Path(memory) / "study"
        plan = write_study(draft, runs, ROTATIONS)
        (draft / "archer2.cfg").write_text(f'topology = "{node}"; clock_ghz = 2.25;')
        cost(plan)
        cost(["bash", "-c", '"$0" -C "$1" run || true', PERFCAMP, draft], {"HWLOC_SYNTHETIC": node})
        shutil.copytree(draft, folder)
    stored = folder / "results/archer2/c/records"
    (failures,) = stored.iterdir()
    chance = random.Random(1)
    paths = [stored / f"{task}.jsonl" for task in range(64)]
    files = [path.open("w") for path in paths]
    for number, line in enumerate(failures.open()):
        record = {key: value for key, value in json.loads(line).items() if key not in ("cause", "detail", "log")}
        seconds = round(chance.uniform(10, 11), 6)
        record.update(
            status="ok", exit_status=0, runtime_s=seconds, wall_s=seconds + 1, cpu_s=seconds * record["cores"], pinned="yes",
            counters={event: chance.randrange(10**12) for event in record["events"]},
            hosts=[{"name": "nid001234", "ranks": record["ranks"], "masks": "/".join(map(str, range(record["ranks"])))}],
            output="Verified\n",
        )
        print(json.dumps(record, separators=(",", ":")), file=files[number % len(files)])
    for file in files:
        file.close()
    failures.unlink()
    return paths


def merging(folder: Path) -> None:
    need("jq")
    small, large = folder / "10000", folder / "100000"
    write_records(small, 10000)
    paths = write_records(large, 100000)
    merge = [PERFCAMP, "-C", large, "merge"]
    jq_s, merge_s, status_s, small_s = race(
        ["jq", "-c", ".", *paths], merge, [PERFCAMP, "-C", large, "status"], [PERFCAMP, "-C", small, "merge"], rounds=3)
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    result("merge / jq -c ., 100,000 records", merge_s / jq_s, f"{merge_s:.2f} s against {jq_s:.2f} s, {megabytes:.0f} MB", at_most=1)
    result("merge: ten times the records", merge_s / small_s, at_most=12)
    result("MiB to merge 100,000 records", peak_mib(merge))
    result("status / merge, 100,000 runs", status_s / merge_s, f"{status_s:.2f} s", at_most=1)


def main(folder: Path) -> None:
    planning(folder)
    merging(folder)
