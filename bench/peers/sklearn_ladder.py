"""The baseline ladder in scikit-learn, for ../ladder.py.

It prints each machine's median error factors, and then its seconds without the imports. Folds go
to a pool of processes, which is quicker than the forest's own threads at this size.
"""

import csv
import multiprocessing
import os
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

np = import_module("numpy")
ensemble = import_module("sklearn.ensemble")


def read(path: Path) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def forest(features: Any, target: Any, held_out: Any) -> Any:
    model = ensemble.RandomForestRegressor(100, min_samples_leaf=2, random_state=0)
    model.fit(features[~held_out], np.log(target[~held_out]))
    return np.exp(model.predict(features[held_out]))


def fold(features: Any, runtime: Any, analytic: Any, held_out: Any) -> Any:
    """The error factors of one application: a row for each rung."""
    eta, own = analytic / runtime, analytic[held_out]
    rungs = [
        np.full(len(own), np.median(runtime[~held_out])),
        forest(features[:, :4], runtime, held_out),
        own,
        own / np.median(eta[~held_out]),
        own / forest(features, eta, held_out),
    ]
    return np.exp(np.abs(np.log(np.array(rungs) / runtime[held_out])))


def ladder(rows: list[dict[str, str]], clock_ghz: float, pool: Any) -> Any:
    column = {name: np.array([float(row[name]) for row in rows]) for name in list(rows[0])[3:]}
    counters = [name for name in column if name[0].isupper() and name != "PAPI_TOT_INS"]
    features = np.column_stack(
        [column[name] for name in ("nodes", "cores", "ranks", "threads")]
        + [column[name] / column["PAPI_TOT_INS"] for name in counters]
    )
    analytic = column["PAPI_TOT_CYC"] / (column["cores"] * clock_ghz * 1e9)
    apps = np.array([row["app"] for row in rows])
    folds = [(features, column["runtime_s"], analytic, apps == app) for app in np.unique(apps)]
    return np.median(np.hstack(pool.starmap(fold, folds, chunksize=1)), axis=1)


if __name__ == "__main__":
    start, dataset = time.perf_counter(), Path(sys.argv[1])
    everything = read(dataset)
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as workers:
        for machine in read(dataset.parent / "machines.csv"):
            own_rows = [row for row in everything if row["machine"] == machine["machine"]]
            medians = ladder(own_rows, float(machine["clock_ghz"]), workers)
            print(machine["machine"], *(f"{median:.4f}" for median in medians))
    print(time.perf_counter() - start)
