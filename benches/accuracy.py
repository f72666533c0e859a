"""How well pruning pipelines predict: five folds by row number, averaged over a folder's datasets.

The folder holds NAME.train.csv and perhaps NAME.test.csv, which are joined in that order. The last
column is the target, and a numeric one means regression.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from harness import print_table, train

FOLDS = 5
LEAST_ROWS = 50
FIFTEEN_LEAVES = {"stop": {"max_leaves": 15}}
PIPELINES = {
    "default": {},
    "none": {"prune": [{"method": "none"}]},
    "ccp_cv": {"prune": [{"method": "ccp", "select": "cv"}]},
    "ccp_cv_1se": {"prune": [{"method": "ccp", "select": "cv_1se"}]},
    **{name: {"prune": [{"method": name}]} for name in "rep pep mep cvp ebp opp lbs".split()},
    "hs_untrimmed": {"prune": [{"method": "hs", "trim": 0}]},
    "cart_15": {**FIFTEEN_LEAVES, "prune": [{"method": "none"}]},
    "hs_15": {**FIFTEEN_LEAVES, "prune": [{"method": "hs", "trim": 0}]},
}
FOR_CLASSES = {"pep", "mep", "ebp"}
BEST = {"accuracy": max, "auc": max, "log_loss": min, "brier": min, "r2": max}
COLUMNS = [*BEST, "leaves_classification", "leaves_regression"]


def read_lines(train_csv):
    """The header, and the rows of the training file and then of the test file."""
    header, *rows = train_csv.read_text().splitlines()
    test_csv = train_csv.with_name(train_csv.name.replace(".train.", ".test."))
    return header, rows + (test_csv.read_text().splitlines()[1:] if test_csv.exists() else [])


def task_of(rows):
    try:
        for row in rows:
            float(row.rpartition(",")[2])
    except ValueError:
        return "classification"
    return "regression"


def cross_validate(header, rows, sections, seed):
    """The means over the folds of the held-out metrics and of the leaves."""
    task, figures = task_of(rows), []
    with tempfile.TemporaryDirectory() as folder:
        data = {"path": Path(folder, "train.csv"), "test": Path(folder, "test.csv"), "task": task}
        data["target"] = header.rpartition(",")[2].strip('"')
        for fold in range(FOLDS):
            kept = [row for number, row in enumerate(rows) if number % FOLDS != fold]
            data["path"].write_text("\n".join([header, *kept]))
            data["test"].write_text("\n".join([header, *rows[fold::FOLDS]]))
            summary = train({"data": data, "model": {"seed": seed}, **sections})
            figures.append({**summary["metrics"]["test"], f"leaves_{task}": summary["leaves"]})
    return means(figures)


def means(figures):
    """Each column's mean over those of `figures` that have it."""
    columns = {name: [each[name] for each in figures if name in each] for name in COLUMNS}
    return {name: statistics.fmean(values) for name, values in columns.items() if values}


def line(name, figures):
    spell = lambda column: f"{figures[column]:.{4 if column in BEST else 0}f}"
    return [name, *(spell(column) if column in figures else "" for column in COLUMNS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pipelines", nargs="*", default=["default"], help=", ".join(PIPELINES))
    parser.add_argument("--peers", type=Path, help='JSON of {"mean": {peer: {figure: value}}}')
    parser.add_argument("--each", action="store_true", help="also print every dataset's figures")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    files = sorted(arguments.folder.glob("*.train.csv"))
    tables = {path.name.removesuffix(".train.csv"): read_lines(path) for path in files}
    tables = {name: table for name, table in tables.items() if len(table[1]) >= LEAST_ROWS}
    lines = []
    for pipeline in arguments.pipelines:
        results = {
            name: cross_validate(header, rows, PIPELINES[pipeline], arguments.seed)
            for name, (header, rows) in tables.items()
            if pipeline not in FOR_CLASSES or task_of(rows) == "classification"
        }
        if arguments.each:
            print_table(pipeline, ["dataset", *COLUMNS], [line(*item) for item in results.items()])
        lines.append(line(pipeline, means(results.values())))
    if arguments.peers:
        peers = json.loads(arguments.peers.read_text())["mean"].values()
        best = {name: pick(p[name] for p in peers if name in p) for name, pick in BEST.items()}
        lines.append(line("best peer", best))
    print_table(f"Means over {len(tables)} datasets", ["pipeline", *COLUMNS], lines)


if __name__ == "__main__":
    main()
