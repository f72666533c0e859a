"""Other trainers, each set up to do a workload's job as fast as it can.

Converting the data to a peer's own format is not timed. Sorting and binning are.
"""

import importlib
import logging
import multiprocessing
import subprocess
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from harness import BENCH_DIR, best_of, timed
from workloads import (
    BINS,
    BOOSTING_DEPTH,
    FOREST_TREES,
    LEARNING_RATE,
    RPART_DEPTH,
    boosting_rounds,
)

HERE = Path(__file__).resolve().parent


class Timing(NamedTuple):
    seconds: float
    # None if the fit was stopped, so that `seconds` is a lower bound.
    leaves: int | None


def fastest(timings):
    return min(timings, key=lambda timing: (timing.seconds, timing.leaves is None))


def cutoff(timings, limit):
    """The seconds after which a fit is stopped, as it has fallen well behind one of `timings`."""
    return min([limit, *(0.2 + 1.25 * timing.seconds for timing in timings)])


def scikit_learn(dataset, workload, ensembles="sklearn.ensemble", **settings):
    from sklearn import tree

    kind = "Regressor" if dataset.is_regression else "Classifier"
    if workload.job == "tree":
        model = getattr(tree, f"DecisionTree{kind}")(random_state=0)
    else:
        model = getattr(importlib.import_module(ensembles), f"RandomForest{kind}")(
            FOREST_TREES, max_features="sqrt", n_jobs=workload.threads, random_state=0, **settings
        )
    x, y = dataset.arrays(dtype=np.float32)
    fit = partial(model.fit, np.asfortranarray(x), y, sample_weight=dataset.weights)
    return fit, lambda fitted: sum(
        t.get_n_leaves() for t in getattr(fitted, "estimators_", [fitted])
    )


def yggdrasil(dataset, workload, sorting):
    import ydf

    ydf.verbose(0)
    logging.disable(logging.WARNING)
    frame = dataset.frame.astype({name: str for name in dataset.frame.select_dtypes("category")})
    settings = {
        "label": dataset.target,
        "task": ydf.Task.REGRESSION if dataset.is_regression else ydf.Task.CLASSIFICATION,
        "weights": dataset.weight_column,
        "max_depth": -1,
        "min_examples": 1,
        "sorting_strategy": sorting,
        "num_threads": workload.threads,
        "max_vocab_count": -1,
        "min_vocab_frequency": 1,
    }
    if workload.job == "tree":
        learner = ydf.CartLearner(validation_ratio=0.0, **settings)
    else:
        learner = ydf.RandomForestLearner(
            num_trees=FOREST_TREES,
            num_candidate_attributes=int(len(dataset.features) ** 0.5),
            compute_oob_performances=False,
            **settings,
        )
    # The conversion that `train` would otherwise do inside the timing.
    columns = learner._get_vertical_dataset(frame)
    return partial(
        learner.train, columns
    ), lambda model: (model.num_nodes() + model.num_trees()) // 2


def class_count(dataset):
    return 0 if dataset.is_regression else dataset.frame[dataset.target].nunique()


def lightgbm(dataset, workload, layout):
    import lightgbm

    classes = class_count(dataset)
    settings = {
        "objective": {0: "regression", 2: "binary"}.get(classes, "multiclass"),
        "num_class": classes if classes > 2 else 1,
        "learning_rate": LEARNING_RATE,
        "max_depth": BOOSTING_DEPTH,
        "num_leaves": 2**BOOSTING_DEPTH,
        "max_bin": BINS,
        "lambda_l2": 1,
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 1,
        "num_threads": workload.threads,
        "verbose": -1,
        layout: True,
    }
    x, y = dataset.arrays(dtype=np.float32)

    def fit():
        rows, rounds = lightgbm.Dataset(x, y), boosting_rounds(dataset)
        return lightgbm.train(settings, rows, rounds, keep_training_booster=True)

    return fit, lambda model: sum(tree["num_leaves"] for tree in model.dump_model()["tree_info"])


def xgboost_settings(dataset):
    classes = class_count(dataset)
    objectives = {0: "reg:squarederror", 2: "binary:logistic"}
    return {
        "objective": objectives.get(classes, "multi:softprob"),
        "num_class": classes if classes > 2 else 0,
        "eta": LEARNING_RATE,
        "max_depth": BOOSTING_DEPTH,
    }


def xgboost(dataset, workload):
    import xgboost

    settings = {**xgboost_settings(dataset), "max_bin": BINS, "nthread": workload.threads}
    x, y = dataset.arrays(dtype=np.float32)
    x = np.ascontiguousarray(x)

    def fit():
        rows = xgboost.QuantileDMatrix(x, y, max_bin=BINS, nthread=workload.threads)
        return xgboost.train(settings, rows, boosting_rounds(dataset))

    return fit, lambda model: sum(tree.count("leaf=") for tree in model.get_dump())


def chaid(dataset, _workload):
    import CHAID

    # The package takes no numbers, so they are cut into deciles for it.
    codes, kinds = [], []
    for name in dataset.features:
        column = dataset.frame[name]
        nominal = column.dtype == "category"
        codes.append(column.cat.codes if nominal else pd.qcut(column, 10, False, duplicates="drop"))
        kinds.append("nominal" if nominal else "ordinal")
    x, y = np.column_stack(codes), dataset.arrays()[1]
    sizes = {"max_depth": 3, "min_parent_node_size": 100, "min_child_node_size": 50}
    return (
        lambda: CHAID.Tree.from_numpy(x, y, variable_types=kinds, **sizes).tree_store,
        lambda nodes: sum(node.is_terminal for node in nodes),
    )


def in_python(module, *variants):
    """A peer that runs in a forked process, so that it can be stopped inside native code."""

    def run(prepare, dataset, workload, parent):
        fit, count_leaves = prepare(dataset, workload)
        parent.send("ready")

        def measure():
            outcome = timed(fit)
            parent.send("fitted")
            return outcome

        seconds, model = best_of(measure)
        parent.send(Timing(seconds, int(count_leaves(model))))

    def time_variant(prepare, dataset, workload, limit):
        messages, parent = multiprocessing.Pipe(duplex=False)
        arguments = (prepare, dataset, workload, parent)
        child = multiprocessing.get_context("fork").Process(target=run, args=arguments)
        child.start()
        parent.close()
        try:
            messages.recv()
            if not messages.poll(limit):
                return Timing(limit, None)
            while (message := messages.recv()) == "fitted":
                pass
            return message
        finally:
            child.kill()
            child.join()

    def time_peer(dataset, workload, limit):
        importlib.import_module(module)
        timings = []
        for prepare in variants:
            timings.append(time_variant(prepare, dataset, workload, cutoff(timings, limit)))
        return fastest(timings)

    return time_peer


def in_program(command):
    """A peer whose program prints a line once it has read the data, then its seconds and leaves."""

    def time_peer(dataset, workload, limit):
        with subprocess.Popen(
            command(dataset, workload), stdout=subprocess.PIPE, bufsize=0
        ) as child:
            child.stdout.readline()
            try:
                # The programs repeat a quick fit for up to two seconds.
                output, _ = child.communicate(timeout=limit + 2)
            except subprocess.TimeoutExpired:
                child.kill()
                return Timing(limit, None)
        if child.returncode:
            raise RuntimeError(f"{child.args[0]} failed on {dataset.name}")
        seconds, leaves = output.split()
        return Timing(float(seconds), int(leaves))

    return time_peer


def r_package(package):
    def command(dataset, workload):
        settings = [workload.job, workload.threads, FOREST_TREES, RPART_DEPTH]
        script = [BENCH_DIR / "r/bin/Rscript", HERE / "peers.R"]
        return [*script, package, dataset.train_csv, *map(str, settings)]

    return in_program(command)


def weka_command(dataset, _workload):
    return ["java", "-cp", "/usr/share/java/weka.jar", HERE / "TimeJ48.java", dataset.train_csv]


PEERS = {
    "scikit-learn": in_python("sklearn.ensemble", scikit_learn),
    "oneDAL": in_python(
        "sklearn.ensemble", partial(scikit_learn, ensembles="sklearnex.ensemble", max_bins=BINS)
    ),
    "ydf": in_python(
        "ydf", partial(yggdrasil, sorting="PRESORT"), partial(yggdrasil, sorting="IN_NODE")
    ),
    "LightGBM": in_python(
        "lightgbm",
        partial(lightgbm, layout="force_col_wise"),
        partial(lightgbm, layout="force_row_wise"),
    ),
    "XGBoost": in_python("xgboost", xgboost),
    "CHAID": in_python("CHAID", chaid),
    "J48": in_program(weka_command),
    **{package: r_package(package) for package in ["rpart", "C50", "partykit", "ranger"]},
}


def can_train(peer, dataset):
    features = dataset.frame[dataset.features]
    match peer:
        case "scikit-learn":
            # It would cut a category's codes like numbers.
            return features.select_dtypes("category").columns.empty
        case "rpart":
            # Without surrogates it drops a row at its first missing value, and grows a tiny tree.
            return not features.isna().any(axis=None)
    return True
