"""The bundled programs: right answers on awkward splits, and wrong ones caught."""

import re

import pytest
from harness import BUILD, ROOT, need, run

FOLDER = BUILD / "libexec/perfcamp/workloads"

# A size that neither three nor five divides, and the number of items in its answer.
CASES = {
    "triad": (1003, 1003),
    "chase": (1003, 1003),
    "matmul": (7, 7),
    "quicksort": (7, 7),
    "cg": (1501, 1501),  # each of three ranks then needs rows of both the others
    "halo": (101, 101**2),
    "transpose": (71, 71**2),
}

# One slip in each timed loop.
SLIPS = {
    "triad": ("int step = 0;", "int step = 2;"),
    "chase": ("at = ring->lines[at].next;", "at = ring->lines[at].next / 2;"),
    "matmul": ("+ lower[3] * d", "+ lower[3] * c"),
    "quicksort": ("quicksort(keys, high + 1);", "quicksort(keys, high);"),
    "cg": ("turn(&system, squared / before);", "turn(&system, 0);"),
    "halo": ("corner, block->left,", "last_column, block->left,"),
    "transpose": ("slab->leaving[j * rows + i] =", "slab->leaving[i * order + j] ="),
}


def launch(program, *arguments, ranks=1, threads=1, **options):
    need("mpirun.openmpi")
    # More ranks and threads than cores must not spin.
    quiet = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    flags = ["--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"]
    flags += ["--mca", "pml", "ob1", "--mca", "odls_base_sigkill_timeout", "0"]
    return run("mpirun.openmpi", *flags, "-n", ranks, program, *arguments, env=quiet, **options)


def build(folder, source, compiler):
    need(compiler)
    (folder / "program.c").write_text(source)
    sources = [folder / "program.c", ROOT / "workloads/harness.c"]
    run(compiler, "-O1", "-fopenmp", f"-I{ROOT}", *sources, "-lm", "-o", folder / "program")
    return folder / "program"


def test_every_workload_has_a_case():
    assert {path.stem for path in (ROOT / "workloads").glob("*.c")} == {"harness", *CASES}


@pytest.mark.slow
@pytest.mark.parametrize("ranks, threads", [(1, 5), (3, 3), (6, 1)])
@pytest.mark.parametrize("name", CASES)
def test_any_split_gives_the_whole_right_answer(name, ranks, threads):
    size, items = CASES[name]
    output = launch(FOLDER / name, size, ranks=ranks, threads=threads).stdout
    assert f"Verified {items} items with ranks={ranks} threads={threads}\n" in output


@pytest.mark.slow
@pytest.mark.parametrize("name", ["triad", "chase", "matmul", "quicksort", "transpose"])
def test_ranks_and_threads_may_have_nothing_to_do(name):
    assert "ranks=3 threads=2" in launch(FOLDER / name, 2, ranks=3, threads=2).stdout


def test_the_rate_is_the_work_over_the_loop_time():
    output = launch(FOLDER / "triad", 200000).stdout
    seconds, rate = map(float, re.search(r"time: (\S+) s\nRate: (\S+) GB/s", output).groups())
    assert rate * seconds == pytest.approx(100 * 3 * 8 * 200000 / 1e9, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", SLIPS)
def test_a_wrong_answer_fails_and_prints_no_figure(name, tmp_path):
    source = (ROOT / f"workloads/{name}.c").read_text()
    assert source.count(SLIPS[name][0]) == 1
    program = build(tmp_path, source.replace(*SLIPS[name]), "mpicc.mpich")
    done = run(program, CASES[name][0], env={"OMP_NUM_THREADS": "1"}, status=1)
    assert f"{name}: wrong answer in" in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("arguments", [[], ["0"], ["1e6"], ["46341"], ["9" * 30], ["5", "5"]])
def test_a_bad_size_is_refused(arguments):
    done = launch(FOLDER / "transpose", *arguments, status=2)
    assert "a whole number from 1 to 46340" in done.stderr


@pytest.mark.slow
def test_they_build_and_run_with_mpich(tmp_path):
    need("mpicc.mpich", "mpirun.mpich")
    run(
        "make", "-j2", "-C", ROOT, f"BUILD={tmp_path}", "MPICC=mpicc.mpich", "STRICT=1", "workloads"
    )
    program = tmp_path / "libexec/perfcamp/workloads/transpose"
    output = run("mpirun.mpich", "-n", 2, program, 71, env={"OMP_NUM_THREADS": "1"}).stdout
    assert "Verified 5041 items with ranks=2" in output


def test_without_mpi_the_build_goes_on_and_says_so(tmp_path):
    done = run("make", "-C", ROOT, f"BUILD={tmp_path}", "MPICC=no-such-mpicc", "workloads")
    assert "not built: there is no MPI compiler no-such-mpicc" in done.stderr
