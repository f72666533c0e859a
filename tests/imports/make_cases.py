"""Trains models with XGBoost, LightGBM and scikit-learn, and saves each with its tool's answers.

Each case is a folder with the model, `rows.csv` and `answers.json`. The tests in src/import read
the small cases beside this script, or those in the folder that TREESPEC_IMPORT_CASES names.
"""

import argparse
import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import lightgbm
import numpy as np
import onnxruntime
import pandas as pd
import xgboost
from numpy.typing import NDArray
from skl2onnx import to_onnx
from sklearn import ensemble, tree
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

Array: TypeAlias = NDArray[np.float64]
NUMBERS = ["a", "b", "c"]


@dataclass
class Maker:
    folder: Path
    random: np.random.Generator
    rounds: int
    depth: int
    rows: int

    def table(self, rows: int, kind: str) -> pd.DataFrame:
        """Numbers with zeros and missing values, and whatever categories `kind` asks for."""
        random = self.random
        frame = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=NUMBERS)
        frame.loc[random.random(rows) < 0.2, "b"] = 0.0
        if kind != "complete":
            frame.loc[random.random(rows) < 0.2, "a"] = np.nan
        if kind in ("labels", "ordered"):
            labels = ["red", "?", "green", "dark blue", "NA"]
            frame["colour"] = pd.Categorical.from_codes(
                random.integers(-1, 5, rows), labels
            )
            frame["shop"] = pd.Categorical.from_codes(
                random.integers(0, 3, rows), [70, -4, 12]
            )
        if kind == "ordered":
            sizes = pd.Categorical.from_codes(
                random.integers(0, 3, rows), ["S", "M", "L"], True
            )
            frame.insert(3, "size", sizes)
        if kind in ("codes", "sparse codes"):
            codes = random.integers(0, 6, rows) * (1 if kind == "codes" else 150)
            frame["zone"] = np.where(random.random(rows) < 0.2, np.nan, codes)
        return frame

    def training(self, kind: str, target: str) -> tuple[pd.DataFrame, Array]:
        frame = self.table(600, kind)
        signal = frame.a.fillna(2) + 2 * (frame.b == 0) + frame.b * frame.c
        for name in frame.columns[3:]:
            codes = frame[name].astype("category").cat.codes.astype(int)
            signal += 3 * ((codes * 2) % 3 == 1)
        share = (signal + self.random.normal(size=600)).rank().to_numpy() / 601
        targets = {
            "number": 20 * share - 5,
            "positive": 20 * share + 1,
            "share": share,
            "two": np.floor(2 * share),
            "three": np.floor(3 * share),
        }
        return frame, targets[target]

    def probes(self, kind: str, thresholds: list[float], dtype: type) -> pd.DataFrame:
        """Rows with values at and beside thresholds, near zero, missing and unseen."""
        frame = self.table(self.rows, kind)
        edges = np.array([t for t in thresholds if abs(t) < 1e30] or [0.0], dtype)
        beside = [np.nextafter(edges, dtype(side)) for side in (-np.inf, np.inf)]
        odd = np.array([np.nan, 0.0, -0.0, 1e-36, -1e-36, 2e-35, -2e-35])
        for name in NUMBERS:
            for values, share in (np.concatenate([edges, *beside]), 0.5), (odd, 0.2):
                chosen = self.random.random(self.rows) < share
                frame.loc[chosen, name] = self.random.choice(
                    values, chosen.sum()
                ).astype(float)
        if "zone" in frame:
            frame.loc[::5, "zone"] = 41
        return frame

    def case(self, name: str) -> Path:
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def save(self, name: str, rows: pd.DataFrame, **answers: Any) -> None:
        rows.to_csv(self.case(name) / "rows.csv", index=False)
        flat = {
            key: np.asarray(it, float).ravel().tolist() for key, it in answers.items()
        }
        (self.case(name) / "answers.json").write_text(json.dumps(flat) + "\n")

    def xgboost(self, name: str, kind: str, target: str, **parameters: Any) -> None:
        def matrix(frame: pd.DataFrame, label: Array | None = None) -> xgboost.DMatrix:
            if "zone" not in frame:
                return xgboost.DMatrix(frame, label, enable_categorical=True)
            named = {"feature_names": list(frame), "feature_types": [*"qqqc"]}
            return xgboost.DMatrix(
                frame.to_numpy(), label, enable_categorical=True, **named
            )

        frame, y = self.training(kind, target)
        data = matrix(frame, y)
        if parameters.get("objective") == "survival:aft":
            data.set_info(label_lower_bound=y, label_upper_bound=y)
        best = parameters.pop("best_iteration", None)
        settings = {
            "max_depth": self.depth,
            "nthread": 1,
            "max_cat_to_onehot": 1,
            **parameters,
        }
        booster = xgboost.train(settings, data, self.rounds)
        booster.set_attr(best_iteration=best)
        booster.save_model(
            self.case(name) / ("model.ubj" if "ubjson" in name else "model.json")
        )

        saved = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
        trees = saved.get("gbtree", saved)["model"]["trees"]
        rows = self.probes(
            kind, [t for it in trees for t in it["split_conditions"]], np.float32
        )
        used = (0, 0 if best is None else best + 1)

        def predict(**options: Any) -> Any:
            return booster.predict(matrix(rows), iteration_range=used, **options)

        answers = {"scores": predict(output_margin=True), "outputs": predict()}
        if "multi_strategy" not in parameters:
            answers["shap"] = predict(pred_contribs=True)
        self.save(name, rows, **answers)

    def lightgbm(self, name: str, kind: str, target: str, **parameters: Any) -> None:
        frame, y = self.training(kind, target)
        categories = ["zone"] if "zone" in frame else "auto"
        data = lightgbm.Dataset(frame, y, categorical_feature=categories)
        settings = {"num_leaves": 2**self.depth, "verbose": -1, "num_threads": 1}
        small = {"min_data_in_leaf": 5, "min_data_per_group": 5, "max_cat_to_onehot": 1}
        booster = lightgbm.train({**settings, **small, **parameters}, data, self.rounds)
        text = booster.model_to_string()
        # Most of a small file is training parameters, which prediction does not read.
        kept = [
            it
            for it in text.splitlines()
            if it[:1] != "[" or it.startswith("[categorical")
        ]
        (self.case(name) / "model.txt").write_text("\n".join(kept) + "\n")

        lines = [line[10:] for line in kept if line.startswith("threshold=")]
        rows = self.probes(
            kind, [float(t) for line in lines for t in line.split()], np.float64
        )
        answers = {
            "scores": booster.predict(rows, raw_score=True),
            "outputs": booster.predict(rows),
        }
        if parameters.get("boosting") != "rf" and "sigmoid" not in parameters:
            answers["shap"] = booster.predict(rows, pred_contrib=True)
        self.save(name, rows, **answers)

    def onnx(
        self, name: str, kind: str, target: str, model: Any, dtype: type = np.float32
    ) -> None:
        def typed(frame: pd.DataFrame) -> Any:
            if kind != "labels":
                return frame.to_numpy(dtype)
            labels = {
                "colour": frame.colour.astype(object).fillna("red"),
                "shop": frame.shop,
            }
            return (
                frame[NUMBERS].astype(dtype).assign(**labels).astype({"shop": np.int64})
            )

        frame, y = self.training(kind, target)
        classes = np.array(["low", "mid", "top"])
        model.fit(
            typed(frame), classes[y.astype(int)] if target in ("two", "three") else y
        )
        graph = to_onnx(model, typed(frame)[:1])
        if dtype is np.float64:
            # skl2onnx declares a double, but the operator always gives a float.
            graph.graph.output[0].type.tensor_type.elem_type = 1
        (self.case(name) / "model.onnx").write_bytes(graph.SerializeToString())

        attributes = [it for node in graph.graph.node for it in node.attribute]
        thresholds = [
            t for it in attributes if it.name == "nodes_values" for t in it.floats
        ]
        rows = self.probes(kind, thresholds, dtype)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
        if kind == "labels":
            rows = typed(rows).astype({name: float for name in NUMBERS})
            rows.loc[::5, "colour"] = "unseen"
            inputs = {
                it: rows[[it]].to_numpy(dtype if it in NUMBERS else None) for it in rows
            }
        else:
            inputs = {"X": typed(rows)}
            rows.columns = pd.Index(["f0", "f1", "f2"])
        outputs = session.run(None, inputs)[-1]
        if isinstance(outputs, list):
            outputs = [list(row.values()) for row in outputs]
        self.save(name, rows, outputs=outputs)


Case = tuple[str, str, str, dict[str, Any]]


def xgboost_cases() -> Iterator[Case]:
    three = {"objective": "multi:softprob", "num_class": 3}
    yield "regression", "numbers", "number", {}
    yield "labels_ubjson", "labels", "two", {"objective": "binary:logistic"}
    yield "codes", "codes", "positive", {"objective": "count:poisson"}
    yield (
        "dart",
        "numbers",
        "share",
        {"objective": "reg:logistic", "booster": "dart", "rate_drop": 0.9},
    )
    yield (
        "stopped_forest",
        "numbers",
        "three",
        {**three, "num_parallel_tree": 2, "subsample": 0.6, "best_iteration": 0},
    )
    yield (
        "vector_leaves",
        "numbers",
        "three",
        {**three, "multi_strategy": "multi_output_tree"},
    )
    yield "hinge", "numbers", "two", {"objective": "binary:hinge"}
    yield "more_sparse_codes", "sparse codes", "number", {}
    yield "more_pruned", "numbers", "number", {"tree_method": "exact", "gamma": 200}
    yield (
        "more_quantile",
        "labels",
        "number",
        {"objective": "reg:quantileerror", "quantile_alpha": 0.3},
    )
    for objective in "binary:logitraw", "rank:pairwise", "rank:ndcg", "rank:map":
        yield f"more_{objective}", "numbers", "two", {"objective": objective}
    regressions = (
        "absoluteerror",
        "squaredlogerror",
        "pseudohubererror",
        "gamma",
        "tweedie",
    )
    for objective in (
        *(f"reg:{it}" for it in regressions),
        "survival:cox",
        "survival:aft",
    ):
        yield f"more_{objective}", "labels", "positive", {"objective": objective}


def lightgbm_cases() -> Iterator[Case]:
    forest = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}
    yield "regression", "numbers", "number", {}
    yield "ordered", "ordered", "two", {"objective": "binary", "sigmoid": 0.7}
    yield "sparse_codes", "sparse codes", "share", {"objective": "cross_entropy_lambda"}
    yield (
        "zero_as_missing",
        "numbers",
        "number",
        {"zero_as_missing": True, "reg_sqrt": True},
    )
    yield (
        "forest",
        "labels",
        "three",
        {"objective": "multiclass", "num_class": 3, **forest},
    )
    yield (
        "one_against_all",
        "numbers",
        "three",
        {"objective": "multiclassova", "num_class": 3},
    )
    yield "more_mean", "codes", "number", forest
    yield "more_binary_forest", "labels", "two", {"objective": "binary", **forest}
    yield (
        "more_dart",
        "ordered",
        "share",
        {"objective": "cross_entropy", "boosting": "dart"},
    )
    yield "more_no_missing", "numbers", "number", {"use_missing": False}
    yield "more_one_leaf", "labels", "number", {"min_gain_to_split": 1e9}
    yield "more_ordered_zero", "ordered", "number", {"zero_as_missing": True}
    for objective in (
        "l1",
        "huber",
        "fair",
        "quantile",
        "mape",
        "poisson",
        "gamma",
        "tweedie",
    ):
        yield f"more_{objective}", "labels", "positive", {"objective": objective}


def onnx_cases(rounds: int, depth: int) -> Iterator[Case]:
    def small(kind: Callable[..., Any], count: str = "n_estimators") -> Any:
        return kind(
            max_depth=depth, random_state=0, **({count: rounds} if count else {})
        )

    def after_encoder(model: Any, **options: Any) -> Any:
        encoder = OneHotEncoder(sparse_output=False, handle_unknown="ignore", **options)
        steps = (SimpleImputer(), NUMBERS), (encoder, ["colour"]), (encoder, ["shop"])
        return make_pipeline(make_column_transformer(*steps), model)

    models = {
        "tree": ("complete", "two", small(tree.DecisionTreeClassifier, "")),
        "forest": ("complete", "three", small(ensemble.RandomForestClassifier)),
        "binary_forest": ("complete", "two", small(ensemble.ExtraTreesClassifier)),
        "boosted": (
            "numbers",
            "three",
            small(ensemble.HistGradientBoostingClassifier, "max_iter"),
        ),
        "pipeline": (
            "labels",
            "number",
            after_encoder(small(ensemble.GradientBoostingRegressor)),
        ),
        "more_tree": ("complete", "three", small(tree.DecisionTreeClassifier, "")),
        "more_number_tree": (
            "complete",
            "number",
            small(tree.DecisionTreeRegressor, ""),
        ),
        "more_number_forest": (
            "complete",
            "number",
            small(ensemble.RandomForestRegressor),
        ),
        "more_logistic": (
            "complete",
            "two",
            small(ensemble.GradientBoostingClassifier),
        ),
        "more_softmax": (
            "complete",
            "three",
            small(ensemble.GradientBoostingClassifier),
        ),
        "more_hist": (
            "numbers",
            "two",
            small(ensemble.HistGradientBoostingClassifier, "max_iter"),
        ),
        "more_dropped": (
            "labels",
            "two",
            after_encoder(small(ensemble.RandomForestClassifier), drop="first"),
        ),
    }
    for name, (kind, target, model) in models.items():
        yield name, kind, target, {"model": model}
    yield (
        "more_double",
        "complete",
        "number",
        {"model": small(ensemble.RandomForestRegressor), "dtype": np.float64},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--large", action="store_true", help="more cases, and larger models"
    )
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    sizes = (25, 5, 400) if arguments.large else (2, 2, 16)
    maker = Maker(arguments.folder, np.random.default_rng(arguments.seed), *sizes)
    tools: list[tuple[str, Callable[..., None], Iterator[Case]]] = [
        ("xgboost", maker.xgboost, xgboost_cases()),
        ("lightgbm", maker.lightgbm, lightgbm_cases()),
        ("onnx", maker.onnx, onnx_cases(maker.rounds, maker.depth)),
    ]
    for tool, make, cases in tools:
        for name, kind, target, options in cases:
            if arguments.large or not name.startswith("more_"):
                make(f"{tool}_{name.replace(':', '_')}", kind, target, **options)


if __name__ == "__main__":
    main()
