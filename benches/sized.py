"""Models of a given size: lookahead and `[budget]` against other trees, optimal and greedy.

FOLDER holds pairs of NAME.train.csv and NAME.test.csv, whose last column is the target. A target
of text or of at most 30 whole numbers is taken as classes. The suites that run peers need columns
of numbers without missing values. Everything runs on one thread.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import best_of, print_table, ratio_summary, timed, train

Keys = dict[str, Any]


@dataclass
class Table:
    """One dataset's training and test rows."""

    name: str
    paths: tuple[Path, Path]
    frames: tuple[pd.DataFrame, pd.DataFrame]

    @classmethod
    def read(cls, folder: Path, name: str) -> "Table":
        paths = (folder / f"{name}.train.csv").resolve(), (folder / f"{name}.test.csv").resolve()
        return cls(name, paths, (pd.read_csv(paths[0]), pd.read_csv(paths[1])))

    @property
    def classes(self) -> int:
        """How many the target has, or 0 for a number."""
        target = self.frames[0].iloc[:, -1]
        is_quantity = target.dtype.kind == "f" or target.dtype.kind == "i" and target.nunique() > 30
        return 0 if is_quantity else target.nunique()

    def arrays(self, part: int) -> tuple[np.ndarray, np.ndarray]:
        """The features and target of the training rows (0) or the test rows (1)."""
        frame = self.frames[part]
        target = frame.iloc[:, -1].to_numpy()
        if self.classes:
            target = np.searchsorted(np.unique(self.frames[0].iloc[:, -1]), target)
        return frame.iloc[:, :-1].to_numpy(float), target


@dataclass
class Run:
    """Scores are accuracy or R², times 100."""

    seconds: float
    train: float
    test: float
    nodes: int = 0


def ours(table: Table, runs: int = 1, **sections: Any) -> Run:
    data = {
        "path": table.paths[0],
        "test": table.paths[1],
        "target": table.frames[0].columns[-1],
        "task": "classification" if table.classes else "regression",
    }

    def once() -> tuple[float, Keys]:
        summary = train({"data": data, **sections})
        return summary["seconds"]["fit"], summary

    seconds, summary = best_of(once, runs)
    metric = "accuracy" if table.classes else "r2"
    on_train, on_test = (100 * summary["metrics"][rows][metric] for rows in ("train", "test"))
    return Run(seconds, on_train, on_test, summary["nodes"])


def peer(table: Table, model: Any, runs: int = 1) -> Run:
    """Fits a scikit-learn estimator."""
    features, target = table.arrays(0)
    seconds, _ = best_of(lambda: timed(lambda: model.fit(features, target)), runs)
    on_train, on_test = (100 * model.score(*table.arrays(part)) for part in (0, 1))
    return Run(seconds, on_train, on_test)


def lookahead(table: Table, leaves: int) -> Run:
    return ours(table, model={"algorithm": "lookahead"}, stop={"max_leaves": leaves})


def print_figures(title: str, header: list[str], figures: dict[str, list[float]]) -> None:
    """Prints a row for each dataset, and their means."""
    means = [statistics.mean(column) for column in zip(*figures.values())]
    rows = [[name, *(f"{x:.3f}" for x in row)] for name, row in {**figures, "mean": means}.items()]
    print_table(title, ["dataset", *header], rows)


def shallow(tables: list[Table], limit: float) -> None:
    """Depth 3, for training accuracy. pycontree proves the optimum, unless it runs out of time."""
    from pycontree import ConTree
    from pystreed import STreeDClassifier

    search = {"algorithm": "lookahead", "criterion": "error", "teacher": False}
    runs = {
        table.name: [
            ours(table, 5, model=search, stop={"max_depth": 3}, prune=[{"method": "none"}]),
            peer(table, ConTree(max_depth=3, time_limit=limit)),
            peer(table, STreeDClassifier(max_depth=3, cost_complexity=0, n_thresholds=10), 5),
        ]
        for table in tables
        if table.classes
    }
    names = ["treespec", "pycontree", "pystreed"]
    for field in ("train", "test", "seconds"):
        figures = {name: [getattr(run, field) for run in row] for name, row in runs.items()}
        print_figures(f"Depth 3: {field}", names, figures)
    for place, target in ((1, 30), (2, 5)):
        ratios = [row[place].seconds / row[0].seconds for row in runs.values()]
        print(f"against {names[place]}: {ratio_summary(ratios, target)}")
    stopped = [name for name, row in runs.items() if row[1].seconds >= 0.95 * limit]
    print(f"pycontree ran out of time on: {', '.join(stopped) or 'none'}")


def figs(tables: list[Table], _limit: float) -> None:
    """Test scores of imodels' FIGS with 30 splits, and of a budget of as many nodes."""
    from imodels import FIGSClassifier, FIGSRegressor

    def splits(node: Any) -> int:
        return 0 if node.left is None else 1 + splits(node.left) + splits(node.right)

    figures = {}
    for table in tables:
        model = (FIGSClassifier if table.classes else FIGSRegressor)(max_rules=30)
        theirs = peer(table, model)
        nodes = sum(2 * splits(tree) + 1 for tree in model.trees_)
        figures[table.name] = [nodes, ours(table, budget={"nodes": nodes}).test, theirs.test]
    print_figures("Equal nodes: test score", ["nodes", "[budget]", "FIGS"], figures)


def greedy(tables: list[Table], _limit: float) -> None:
    """Test scores of lookahead, and of shrunk cart trees of the same size and of twice that."""
    for leaves in (16, 32):
        figures = {
            table.name: [
                lookahead(table, leaves).test,
                *(ours(table, stop={"max_leaves": size}).test for size in (leaves, 2 * leaves)),
            ]
            for table in tables
        }
        print_figures(f"{leaves} leaves: test score", ["lookahead", "cart", "cart × 2"], figures)


def speed(tables: list[Table], _limit: float) -> None:
    """The seconds of a 64-leaf tree and of a budget, beside scikit-learn's default forest."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    figures = {
        table.name: [
            lookahead(table, 64).seconds,
            ours(table, budget={"nodes": 256}).seconds,
            peer(
                table, (RandomForestClassifier if table.classes else RandomForestRegressor)()
            ).seconds,
        ]
        for table in tables
    }
    print_figures("Seconds", ["64 leaves", "256 nodes", "forest"], figures)
    print("64 leaves:", ratio_summary([row[2] / row[0] for row in figures.values()], 1))
    print("256 nodes:", ratio_summary([row[2] / row[1] for row in figures.values()], 0.33))


def scale(_tables: list[Table], _limit: float) -> None:
    """The seconds on made-up tables of 100,000 and a million rows."""
    generator, figures = np.random.default_rng(0), {}
    for rows in (100_000, 1_000_000):
        x = generator.integers(0, 1000, (rows + 1000, 10)) / 1000
        y = np.sin(6 * x[:, 0] * x[:, 1]) + x[:, 2] + generator.normal(0, 0.3, len(x))
        frame = pd.DataFrame(x).add_prefix("x").assign(y=y.round(3))
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "train.csv"), Path(folder, "test.csv")
            frames = frame[:rows], frame[rows:]
            for part, path in zip(frames, paths):
                part.to_csv(path, index=False)
            table = Table("made up", paths, frames)
            runs = lookahead(table, 64), ours(table, budget={"nodes": 256})
        figures[f"{rows:,} rows"] = [f"{run.seconds:.2f}" for run in runs]
    print_table("Seconds", ["", "64 leaves", "256 nodes"], [[k, *v] for k, v in figures.items()])


SUITES: dict[str, Callable[[list[Table], float], None]] = {
    suite.__name__: suite for suite in (shallow, figs, greedy, speed, scale)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--datasets", nargs="+", help="default: every pair in the folder")
    parser.add_argument("--limit", type=float, default=60, help="pycontree's seconds on a dataset")
    arguments = parser.parse_args()
    pairs = sorted(
        path.name.removesuffix(".test.csv") for path in arguments.folder.glob("*.test.csv")
    )
    tables = [Table.read(arguments.folder, name) for name in arguments.datasets or pairs]
    for suite in arguments.suites:
        SUITES[suite](tables, arguments.limit)


if __name__ == "__main__":
    main()
