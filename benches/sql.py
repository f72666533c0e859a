"""The generated SQL on real engines, and against orbital on DuckDB.

`python sql.py [ENGINE ...]`, of duckdb, sqlite, postgres and spark. scikit-learn trains the models,
so that orbital translates the very trees that treespec imports from ONNX. Each time is the best of
up to three runs on one thread, of planning the statement and summing its predictions.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import orbital
import orbital.types
import pandas as pd
from harness import ROOT, best_of, print_table, timed, treespec
from skl2onnx import to_onnx
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeRegressor

sys.path.append(str(ROOT / "tests"))
from sql_engines import ENGINES, TABLE, Engine, Table

ROWS = {"duckdb": 200_000, "sqlite": 20_000, "postgres": 20_000, "spark": 200_000}
MODELS = {
    "2,000 leaves": DecisionTreeRegressor(max_leaf_nodes=2000, random_state=0),
    "100 trees of depth 6": GradientBoostingRegressor(
        n_estimators=100, max_depth=6, random_state=0
    ),
}


def run(engine: Engine, sql: str, column: str) -> tuple[float, float]:
    """The seconds that a statement takes, and the sum of its predictions."""
    summed = f"SELECT SUM({column}) FROM ({sql}) AS scored"
    seconds, (_, [(total,)]) = best_of(lambda: timed(lambda: engine.run(summed)), runs=3, budget=6)
    return seconds, total


def orbital_seconds(engine: Engine, model: Any, names: list[str]) -> float:
    """The better of orbital's two layouts."""
    features: dict[str, Any] = {name: orbital.types.DoubleColumnType() for name in names}
    parsed = orbital.parse_pipeline(Pipeline([("model", model)]), features=features)
    layouts = (
        orbital.export_sql(TABLE, parsed, "duckdb", separate_trees=it) for it in (False, True)
    )
    return min(run(engine, sql, "variable")[0] for sql in layouts)


def main(engines: list[str]) -> None:
    x, y = datasets.load("diamonds_numeric").arrays()
    names = [f"f{column}" for column in range(x.shape[1])]
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        files = {title: Path(folder, f"model_{number}.onnx") for number, title in enumerate(MODELS)}
        for title, model in MODELS.items():
            model.fit(pd.DataFrame(x[:10_000], columns=names), y[:10_000])
            files[title].write_bytes(to_onnx(model, x[:1].astype(np.float32)).SerializeToString())
        for name in engines:
            rows = np.resize(x, (ROWS[name], x.shape[1]))
            with ENGINES[name]() as engine:
                engine.load(Table(names, ["DOUBLE PRECISION"] * len(names), rows.tolist()))
                for title, model in MODELS.items():
                    expected = model.predict(pd.DataFrame(rows, columns=names)).sum()
                    options = ["--language", "sql", "--dialect", name, "--table", TABLE]
                    ours, total = run(
                        engine, treespec("compile", files[title], *options)[0], "prediction"
                    )
                    assert abs(total / expected - 1) < 1e-6, f"the sum is {total}, not {expected}"
                    theirs = orbital_seconds(engine, model, names) if name == "duckdb" else None
                    peer = [f"{theirs:.2f}", f"{theirs / ours:.2f}x"] if theirs else ["", ""]
                    lines.append(
                        [name, title, len(rows), f"{ours:.2f}", f"{len(rows) / ours:,.0f}", *peer]
                    )
    header = ["engine", "model", "rows", "treespec s", "rows per second", "orbital s", "ratio"]
    print_table("Generated SQL, one thread", header, lines)


if __name__ == "__main__":
    main(sys.argv[1:] or ["duckdb", "sqlite"])
