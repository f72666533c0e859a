"""`treespec explain` against the shap package, on 100-tree random forests.

`python explain.py [THREADS]`. Each side grows its own forest with the same settings. treespec's
time is the whole command: reading the model file and the rows, and writing CSV. shap's is
`shap_values` alone; it uses one thread, so more threads become as many processes.
"""

import multiprocessing
import sys
import tempfile
from pathlib import Path

import numpy as np
import shap
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import datasets
from harness import best_of, print_table, ratio_summary, timed, train, treespec

TREES, TRAINING_ROWS = 100, 3000
# Dataset, depth limit and rows to explain.
CASES = [
    ("diamonds_numeric", 4, 8000),
    ("diamonds_numeric", 8, 600),
    ("continuous", 8, 600),
    ("continuous", None, 128),
]

explainer = None


def shap_values(rows):
    return explainer.shap_values(rows, check_additivity=False)


def time_shap(data, depth, rows, threads):
    global explainer
    x, y = data.arrays()
    kind = RandomForestRegressor if data.is_regression else RandomForestClassifier
    forest = kind(TREES, max_depth=depth, max_features="sqrt", random_state=0, n_jobs=-1)
    forest.fit(x[:TRAINING_ROWS], y[:TRAINING_ROWS])
    explainer = shap.TreeExplainer(forest, feature_perturbation="tree_path_dependent")
    parts = np.array_split(data.arrays(test=True)[0][:rows], threads)
    with multiprocessing.get_context("fork").Pool(threads) as pool:
        seconds, _ = best_of(lambda: timed(lambda: pool.map(shap_values, parts)))
    return seconds, sum(tree.get_n_leaves() for tree in forest.estimators_)


def time_treespec(data, depth, rows, threads, folder):
    training, explained, model = (Path(folder, name) for name in ["a.csv", "b.csv", "m.tree.json"])
    data.frame[:TRAINING_ROWS].to_csv(training, index=False)
    data.test_frame[:rows].to_csv(explained, index=False)
    spec = data.spec(
        data={"path": training},
        ensemble={"method": "random_forest", "trees": TREES, "max_features": "sqrt"},
        stop={"max_depth": depth} if depth else {},
    )
    leaves = train(spec, "-o", model, threads=threads)["leaves"]
    command = ["explain", model, explained, "--threads", threads]
    seconds, _ = best_of(lambda: timed(lambda: treespec(*command)))
    return seconds, leaves


def main(threads):
    lines, ratios = [], []
    for name, depth, rows in CASES:
        data = datasets.load(name)
        with tempfile.TemporaryDirectory() as folder:
            ours, our_leaves = time_treespec(data, depth, rows, threads, folder)
        theirs, their_leaves = time_shap(data, depth, rows, threads)
        ratios.append(theirs / ours)
        times = [f"{ours:.3f}", f"{theirs:.3f}", f"{ratios[-1]:.1f}x"]
        lines.append([name, depth or "full", rows, our_leaves, their_leaves, *times])
    header = [
        "dataset",
        "depth",
        "rows",
        "leaves",
        "shap's leaves",
        "treespec s",
        "shap s",
        "ratio",
    ]
    print_table(f"SHAP values of {TREES} trees, threads: {threads}", header, lines)
    print(f"\n{ratio_summary(ratios, target=2)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
