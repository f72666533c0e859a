"""Do forests predict as well as scikit-learn's, and boosted trees as well as XGBoost's?

Scores are accuracy, or R² for a numeric target. Nothing here is timed.
"""

import math

import numpy as np

import harness
from peers import xgboost_settings

TREES = 100


def score_of(metrics):
    return metrics["accuracy"] if "accuracy" in metrics else metrics["r2"]


def scored(dataset, actual, predicted):
    """A score and its standard error over the rows."""
    if dataset.is_regression:
        per_row = 1 - (actual - predicted) ** 2 / actual.var()
    else:
        per_row = actual == predicted
    return per_row.mean(), per_row.std() / math.sqrt(len(per_row))


def peer_scores(dataset):
    import xgboost
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    (x, y), (test_x, test_y) = dataset.arrays(), dataset.arrays(test=True)
    kind = RandomForestRegressor if dataset.is_regression else RandomForestClassifier
    forest = kind(TREES, max_features="sqrt", oob_score=True, n_jobs=-1, random_state=0).fit(x, y)
    if dataset.is_regression:
        out_of_bag = forest.oob_prediction_
    else:
        out_of_bag = forest.oob_decision_function_.argmax(axis=1)

    settings = {**xgboost_settings(dataset), "tree_method": "exact"}
    booster = xgboost.train(settings, xgboost.DMatrix(x, y), TREES)
    boosted = booster.predict(xgboost.DMatrix(test_x))
    if not dataset.is_regression:
        boosted = boosted.argmax(axis=1) if boosted.ndim == 2 else np.round(boosted)
    return [
        scored(dataset, test_y, forest.predict(test_x)),
        scored(dataset, y, out_of_bag),
        scored(dataset, test_y, boosted),
    ]


def our_scores(dataset):
    def metrics(**ensemble):
        spec = dataset.spec(data={"test": dataset.test_csv}, ensemble={"trees": TREES, **ensemble})
        return harness.train(spec, threads=2)["metrics"]

    forest = metrics(method="random_forest", max_features="sqrt")
    boosted = metrics(method="gradient_boosting")
    return map(score_of, [forest["test"], forest["oob"], boosted["test"]])


def report(datasets):
    rows = []
    for dataset in datasets:
        cells = [
            f"{ours:.3f} / {theirs:.3f} ± {error:.3f}" + (" WORSE" * int(ours < theirs - 2 * error))
            for ours, (theirs, error) in zip(our_scores(dataset), peer_scores(dataset))
        ]
        rows.append([dataset.name, *cells])
    title = f"Accuracy or R² of {TREES} trees: treespec / peer ± its standard error"
    harness.print_table(
        title, ["dataset", "forest, test", "forest, out of bag", "boosting, test"], rows
    )
