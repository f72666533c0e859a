"""The benchmarks' datasets, each prepared once under $TREESPEC_BENCH_DIR/data.

`python datasets.py NAME...` prepares them ahead of a timing. README.md describes them.
"""

import gzip
import os
import sys
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from harness import BENCH_DIR

FASHION = Path("/usr/share/datasets/fashion-mnist")
WEIGHT = "row_weight"


@dataclass
class Dataset:
    """Training rows and perhaps test rows, as CSV files whose last column is the target."""

    name: str
    train_csv: Path
    test_csv: Path | None
    frame: pd.DataFrame

    @classmethod
    def from_csv(cls, train_csv):
        """Reads NAME.train.csv, and notes NAME.test.csv if it lies beside it."""
        name = train_csv.name.removesuffix(".train.csv")
        return cls(name, train_csv.resolve(), test_beside(train_csv), read_csv(train_csv))

    @cached_property
    def test_frame(self):
        """The test rows, with the training rows' levels; another level is missing."""
        frame = read_csv(self.test_csv)
        for name in self.frame.select_dtypes("category"):
            levels = self.frame[name].cat.categories
            frame[name] = frame[name].astype("category").cat.set_categories(levels)
        return frame

    @property
    def target(self):
        return self.frame.columns[-1]

    @property
    def features(self):
        return [name for name in self.frame.columns[:-1] if name != WEIGHT]

    @property
    def is_regression(self):
        return self.frame[self.target].dtype != "category"

    @property
    def weight_column(self):
        return WEIGHT if WEIGHT in self.frame else None

    @property
    def weights(self):
        return self.frame[WEIGHT].to_numpy() if self.weight_column else None

    def arrays(self, test=False, dtype=np.float64):
        """`(X, y)`, with categories and classes as their codes and missing values as NaN."""
        frame = self.test_frame if test else self.frame
        target = frame[self.target]
        labels = target if self.is_regression else target.cat.codes
        return as_numbers(frame[self.features]).to_numpy(dtype), labels.to_numpy()

    def spec(self, data=None, **sections):
        """A spec for these rows, as a dict. `data` adds keys to that section."""
        task = "regression" if self.is_regression else "classification"
        keys = {"path": self.train_csv, "target": self.target, "task": task}
        if self.weight_column:
            keys["weight"] = WEIGHT
        return {"data": {**keys, **(data or {})}, **sections}


def load(name):
    """The dataset of that name in `RECIPES`."""
    folder = BENCH_DIR / "data"
    train_csv, cache = folder / f"{name}.train.csv", folder / f"{name}.pickle"
    if not cache.exists():
        folder.mkdir(parents=True, exist_ok=True)
        train, test = RECIPES[name]()
        train.to_csv(train_csv, index=False)
        if test is not None:
            test.to_csv(folder / f"{name}.test.csv", index=False)
        with_categories(train).to_pickle(cache)
    return Dataset(name, train_csv, test_beside(train_csv), pd.read_pickle(cache))


def test_beside(train_csv):
    path = train_csv.with_name(train_csv.name.replace(".train.", ".test."))
    return path.resolve() if path.exists() else None


def read_csv(path):
    return with_categories(pd.read_csv(path, keep_default_na=False, na_values=[""]))


def with_categories(frame):
    return frame.astype({name: "category" for name in frame.select_dtypes(exclude="number")})


def as_numbers(frame):
    codes = {name: frame[name].cat.codes for name in frame.select_dtypes("category")}
    return frame.assign(**{name: code.where(code >= 0) for name, code in codes.items()})


def public(name, change=lambda frame: frame):
    folder = os.environ.get("TREESPEC_BENCH_SOURCES")
    if folder is None:
        sys.exit(f"set TREESPEC_BENCH_SOURCES to the folder of {name}.train.csv.gz")
    return [change(read_csv(Path(folder, f"{name}.{part}.csv.gz"))) for part in ("train", "test")]


def table(x, y):
    """A frame of numbered columns; whole-number targets become class labels."""
    frame = pd.DataFrame(x).add_prefix("x")
    labels = pd.Categorical(y).rename_categories("c{}".format) if y.dtype.kind in "iu" else y
    return pd.concat([frame, pd.Series(labels, name="y")], axis=1)


def split(frame):
    cut = len(frame) * 7 // 10
    return frame[:cut], frame[cut:]


def fashion():
    def read(name, header):
        return np.frombuffer(
            gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header
        )

    images = read("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 784)
    return split(table(images, read("t10k-labels-idx1-ubyte.gz", 8)))


def synthetic(rows, columns=20, classes=2):
    """Gaussian clusters with 5% of the labels drawn at random; nearly every value is distinct."""
    from sklearn.datasets import make_classification

    x, y = make_classification(
        rows,
        columns,
        n_informative=min(columns, 10),
        n_redundant=2 if columns >= 12 else 0,
        n_classes=classes,
        n_clusters_per_class=4 if columns >= 10 else 2,
        flip_y=0.05,
        random_state=0,
    )
    return table(x.round(6), y)


def many_levels(rows=100_000, levels=10_000):
    random = np.random.default_rng(0)
    level, x = random.integers(levels, size=rows), random.normal(size=(rows, 4)).round(3)
    score = random.normal(size=levels)[level] + x[:, 0] + x[:, 1] * x[:, 2]
    frame = table(x, (score + random.normal(size=rows) > 0).astype(int))
    frame.insert(0, "level", [f"l{code}" for code in level])
    return frame


def half_missing(rows=30_000):
    frame = synthetic(rows)
    missing = np.random.default_rng(0).random(frame.shape) < 0.5
    missing[:, -1] = False
    return frame.mask(missing)


def mostly_zero(rows=10_000, columns=500):
    random = np.random.default_rng(0)
    x = (random.random((rows, columns)) < 0.02).astype(np.uint8)
    return table(x, (x @ random.normal(size=columns) + random.normal(size=rows) > 0).astype(int))


def weighted(rows=30_000):
    frame = synthetic(rows)
    frame.insert(0, WEIGHT, np.random.default_rng(0).uniform(0.5, 3, rows).round(3))
    return frame


def train_only(make, *arguments, **keywords):
    return lambda: (make(*arguments, **keywords), None)


RECIPES = {
    "letter": partial(public, "letter"),
    "diamonds": partial(public, "diamonds"),
    "flights": partial(public, "flights"),
    "diamonds_numeric": partial(public, "diamonds", as_numbers),
    "flights_numeric": partial(
        public, "flights", lambda frame: frame.drop(columns=["carrier", "origin", "dest"])
    ),
    "flights_no_dest": partial(public, "flights", lambda frame: frame.drop(columns="dest")),
    "fashion": fashion,
    "continuous": lambda: split(synthetic(285_715)),
    "rows_50": train_only(synthetic, 50),
    "rows_500k": train_only(synthetic, 500_000),
    "rows_5m": train_only(synthetic, 5_000_000),
    "columns_2": train_only(synthetic, 100_000, columns=2),
    "columns_5000": train_only(synthetic, 500, columns=5000),
    "classes_200": train_only(synthetic, 10_000, classes=200),
    "levels_10000": train_only(many_levels),
    "half_missing": train_only(half_missing),
    "mostly_zero": train_only(mostly_zero),
    "weighted": train_only(weighted),
    "sorted": train_only(lambda: synthetic(30_000).sort_values(["y", "x0"], ignore_index=True)),
}

if __name__ == "__main__":
    for requested in sys.argv[1:] or RECIPES:
        print(requested, load(requested).frame.shape, flush=True)
