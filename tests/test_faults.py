"""Kills, cancels, requeues and full disks at random moments. PERFCAMP_TEST_FAULTS sets how many."""

import os
import sys

import pytest
from harness import ROOT, need, run


@pytest.mark.parametrize("where, usual", [("local", 25), pytest.param("slurm", 10, marks=pytest.mark.slow)])
def test_every_run_ends_up_in_the_dataset_once(tmp_path, where, usual):
    need("unshare", *["slurmctld"] * (where == "slurm"))
    namespace = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0)]
    if run(*namespace, "true", status=None).returncode or (where == "slurm" and os.geteuid()):
        pytest.skip("filling a disk needs a mount namespace, and Slurm in one needs root")
    count = os.environ.get("PERFCAMP_TEST_FAULTS", usual)
    print(run(*namespace, sys.executable, ROOT / "tests/faults.py", tmp_path, where, count, 1, timeout=3600).stdout)
