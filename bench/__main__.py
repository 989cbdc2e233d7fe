"""Runs the benchmarks named on the command line, or all: each module here that has a main()."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from bench import measure

names = [found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)])]
modules = {name: importlib.import_module(f"bench.{name}") for name in names if name != "__main__"}
benchmarks = {name: module for name, module in modules.items() if hasattr(module, "main")}
for name in sys.argv[1:] or benchmarks:
    if name not in benchmarks:
        sys.exit(f"no benchmark is called {name}; there are {', '.join(benchmarks)}")
    print(f"\n{name}", flush=True)
    with tempfile.TemporaryDirectory(prefix="perfcamp-bench-") as folder:
        try:
            benchmarks[name].main(Path(folder))
        except measure.PeerMissing as missing:
            print(f"  skipped: {missing}")
sys.exit(1 if measure.missed else 0)
