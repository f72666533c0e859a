"""The share of the gap between the best single option and the oracle that each model closes.

Each file holds features, and then one `cost_*` column for each option. Row i is in fold i mod 5.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from harness import print_table, train
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

FOLDS = 5
LEAVES = 32

# Given training and test rows, the mean cost of the choices on the test rows.
Method = Callable[[pd.DataFrame, pd.DataFrame], float]


def costs(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.filter(regex="^cost_")


def ours(sections: dict[str, Any], training: pd.DataFrame, test: pd.DataFrame) -> float:
    with tempfile.TemporaryDirectory() as folder:
        paths = {"path": Path(folder, "train.csv"), "test": Path(folder, "test.csv")}
        training.to_csv(paths["path"], index=False)
        test.to_csv(paths["test"], index=False)
        data = {**paths, "task": "choice", "target": list(costs(test))}
        return float(train({"data": data, **sections})["metrics"]["test"]["cost"])


def peer(regressor: Any, training: pd.DataFrame, test: pd.DataFrame) -> float:
    options = list(costs(test))
    regressor.fit(training.drop(columns=options), costs(training))
    chosen = regressor.predict(test.drop(columns=options)).argmin(axis=1)
    return float(costs(test).to_numpy()[range(len(test)), chosen].mean())


SIZED = {"stop": {"max_leaves": LEAVES}}
METHODS: dict[str, Method] = {
    "cart": partial(ours, SIZED),
    "cart_default": partial(ours, {}),
    "lookahead": partial(ours, {**SIZED, "model": {"algorithm": "lookahead"}}),
    "forest": partial(ours, {"ensemble": {"method": "random_forest"}}),
    "sklearn_tree": partial(peer, DecisionTreeRegressor(max_leaf_nodes=LEAVES, random_state=0)),
    "sklearn_forest": partial(peer, RandomForestRegressor(random_state=0)),
}


def gap_closed(method: Method, rows: pd.DataFrame) -> float:
    in_folds = [rows.index % FOLDS == fold for fold in range(FOLDS)]
    cost = sum(method(rows[~held], rows[held]) * held.mean() for held in in_folds)
    single_best, oracle = costs(rows).mean().min(), costs(rows).min(axis=1).mean()
    return float((single_best - cost) / (single_best - oracle))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS))
    arguments = parser.parse_args()
    tables = {path.name.split(".")[0]: pd.read_csv(path) for path in arguments.files}
    lines = []
    for name in arguments.methods:
        shares = [gap_closed(METHODS[name], rows) for rows in tables.values()]
        lines.append([name, *(f"{share:.3f}" for share in [*shares, statistics.fmean(shares)])])
    print_table("Gap closed", ["method", *tables, "mean"], lines)


if __name__ == "__main__":
    main()
