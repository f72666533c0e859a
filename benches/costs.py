"""Cross-validated cost on German credit, where a false `good` costs 5, against rpart.

Usage: costs.py FILE.csv…   The files' rows are joined. The last column is `good` or `bad`.
"""

import argparse
import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold

from harness import BENCH_DIR, print_table, treespec, write_spec

OURS = {
    "default": {},
    "cost_complexity, cv": {"prune": [{"method": "ccp", "select": "cv"}]},
    "cost_complexity, cv_1se": {"prune": [{"method": "ccp", "select": "cv_1se"}]},
}

RPART = """
library(rpart); set.seed(1)
rows <- read.csv("all.csv", stringsAsFactors = TRUE); names(rows)[ncol(rows)] <- "y"
parms <- list(loss = matrix(c(0, 1, 5, 0), 2))
for (line in readLines("held_out.txt")) {
  test <- scan(text = line, quiet = TRUE) + 1
  full <- rpart(y ~ ., rows[-test, ], parms = parms, cp = 0)
  table <- full$cptable; best <- which.min(table[, "xerror"])
  near <- which(table[, "xerror"] <= table[best, "xerror"] + table[best, "xstd"])[1]
  trees <- list(default = rpart(y ~ ., rows[-test, ], parms = parms),
                cv = prune(full, table[best, "CP"]), cv_1se = prune(full, table[near, "CP"]))
  for (name in names(trees)) cat(sprintf("rpart %s,%d,%s,%f\\n", name, test - 1,
    predict(trees[[name]], rows[test, ], type = "class"),
    predict(trees[[name]], rows[test, ])[, "bad"]), sep = "")
}
"""


def our_answers(rows, folds, folder):
    data = {"path": "train.csv", "target": rows.columns[-1]}
    for train, test in folds:
        rows.iloc[train].to_csv(folder / "train.csv", index=False)
        rows.iloc[test].to_csv(folder / "test.csv", index=False)
        for name, sections in OURS.items():
            spec = {"data": data, "model": {"cost": {"bad": {"good": 5}}}, **sections}
            path = write_spec(folder / "credit.toml", spec)
            output, _ = treespec("predict", path, folder / "test.csv", "--proba", "--threads", 1)
            yield pd.read_csv(io.StringIO(output)).assign(method=f"treespec {name}", row=test)


def rpart_answers(rows, folds, folder):
    rows.to_csv(folder / "all.csv", index=False)
    (folder / "held_out.txt").write_text("".join(" ".join(map(str, t)) + "\n" for _, t in folds))
    (folder / "fit.R").write_text(RPART)
    output = subprocess.check_output([BENCH_DIR / "r/bin/Rscript", "fit.R"], cwd=folder, text=True)
    return pd.read_csv(io.StringIO(output), names=["method", "row", "prediction", "proba_bad"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    rows = pd.concat(map(pd.read_csv, arguments.files), ignore_index=True)
    actual = rows.iloc[:, -1].to_numpy()
    splitter = RepeatedStratifiedKFold(n_splits=10, n_repeats=arguments.repeats, random_state=0)
    folds = list(splitter.split(rows, actual))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        answers = pd.concat([*our_answers(rows, folds, folder), rpart_answers(rows, folds, folder)])

    lines = []
    for method, own in answers.groupby("method"):
        truth = actual[own.row]
        costs = (own.prediction != truth).to_numpy() * np.where(truth == "bad", 5, 1)
        by_repeat = costs.reshape(arguments.repeats, -1).mean(axis=1)
        figures = by_repeat.mean(), by_repeat.std(), own.proba_bad.mean()
        lines.append([method, *(f"{figure:.3f}" for figure in figures)])
    title = f"German credit, {np.mean(actual == 'bad'):.3f} bad"
    print_table(title, ["method", "mean cost", "spread over repeats", "mean P(bad)"], lines)


if __name__ == "__main__":
    main()
