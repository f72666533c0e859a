"""Times loading a CSV file against pandas.read_csv, and measures its peak memory.

usage: python loading.py [DATASET...]    time, on one thread and on all
       python loading.py memory          5 million rows of 20 numbers
"""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd

import datasets
from harness import best_of, print_table, ratio_summary, timed, train, treespec, write_spec

DATASETS = ["flights", "diamonds", "letter", "fashion", "continuous"]
ROOT_ONLY = {"stop": {"max_depth": 0}, "prune": [{"method": "none"}]}


def pandas_seconds(dataset, threads):
    """The C engine's best time: with or without the types given, the test for missing values, or its chunks."""
    pd.set_option("mode.max_threads", threads)
    types = dataset.frame.dtypes.map(str).to_dict()
    has_gaps = bool(dataset.frame.isna().any(axis=None))
    settings = [
        {"dtype": dtype, "na_filter": has_gaps, "low_memory": low_memory, "memory_map": True}
        for dtype in (None, types)
        for low_memory in (True, False)
    ]
    read = lambda options: timed(lambda: pd.read_csv(dataset.train_csv, **options))
    return min(best_of(lambda: read(options), budget=0.3)[0] for options in settings)


def treespec_seconds(dataset, threads):
    spec = dataset.spec(**ROOT_ONLY)
    return best_of(lambda: (train(spec, threads=threads)["seconds"]["load"], None))[0]


def times(names):
    loaded = [datasets.load(name) for name in names]
    for threads in sorted({1, os.cpu_count()}):
        rows, ratios = [], []
        for dataset in loaded:
            peer, own = pandas_seconds(dataset, threads), treespec_seconds(dataset, threads)
            ratios.append(peer / own)
            rows.append(
                [dataset.name, f"{peer * 1e3:.1f}", f"{own * 1e3:.1f}", f"{peer / own:.1f}x"]
            )
        header = ["dataset", f"pandas {pd.__version__}", "treespec", "speed-up"]
        print_table(f"Loading in ms, threads: {threads}", header, rows)
        print("\n" + ratio_summary(ratios, target=2))


def memory():
    dataset = datasets.load("rows_5m")
    values = 8 * len(dataset.frame) * len(dataset.features)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, keys in [("all rows", {}), ("test = 0.2", {"test": 0.2})]:
            spec = write_spec(Path(folder, "bench.toml"), dataset.spec(data=keys))
            seconds, (_, peak) = timed(lambda: treespec("check", spec))
            rows.append([name, f"{seconds:.1f}", peak >> 20, f"{peak / values:.2f}x"])
    print_table("Loading 5,000,000 x 20", ["spec", "seconds", "peak MiB", "of the values"], rows)


if __name__ == "__main__":
    memory() if sys.argv[1:] == ["memory"] else times(sys.argv[1:] or DATASETS)
