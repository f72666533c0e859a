"""The training jobs that are timed, and the speed-up that each should reach."""

from dataclasses import dataclass

FOREST_TREES = 20
BINS = 255
BOOSTING_DEPTH = 6
LEARNING_RATE = 0.3
RPART_DEPTH = 30  # rpart grows no deeper.

NUMERIC = ["letter", "diamonds_numeric", "flights_numeric", "fashion", "continuous"]
SHAPES = [
    "rows_50",
    "columns_2",
    "columns_5000",
    "classes_200",
    "levels_10000",
    "half_missing",
    "mostly_zero",
    "weighted",
    "sorted",
]


@dataclass(frozen=True)
class Workload:
    title: str
    job: str
    datasets: list[str]
    # Likeliest to be fastest first, since a peer that falls far behind is stopped.
    peers: list[str]
    target: float | None = None
    floor: float | None = None
    threads: int = 1

    def spec(self, dataset):
        unpruned = [{"method": "none"}]
        forest = {"method": "random_forest", "trees": FOREST_TREES, "max_features": "sqrt"}
        match self.job:
            case "tree":
                return dataset.spec(model={"categories": "exact"}, prune=unpruned)
            case "pruned":
                step = {"method": "cost_complexity", "select": "cv", "folds": 10}
                return dataset.spec(stop={"max_depth": RPART_DEPTH}, prune=[step])
            case "forest":
                return dataset.spec(ensemble=forest)
            case "binned":
                return dataset.spec(model={"max_bins": BINS}, ensemble=forest)
            case "boosting":
                boosting = {
                    "method": "gradient_boosting",
                    "trees": boosting_rounds(dataset),
                    "learning_rate": LEARNING_RATE,
                    "l2": 1,
                    "subsample": 1,
                }
                stop = {"max_depth": BOOSTING_DEPTH, "min_samples_leaf": 1}
                return dataset.spec(model={"max_bins": BINS}, stop=stop, ensemble=boosting)
            case algorithm:
                return dataset.spec(model={"algorithm": algorithm})


def boosting_rounds(dataset):
    """Ten rounds of fashion's ten classes are already 100 trees, each over 784 columns."""
    return 10 if dataset.name == "fashion" else 100


WORKLOADS = {
    "cart": Workload(
        "A full exact tree",
        "tree",
        [*NUMERIC, "diamonds", "flights"],
        ["ydf", "scikit-learn", "rpart"],
        target=5,
        floor=2.5,
    ),
    "ccp": Workload("Growing and 10-fold cost-complexity pruning", "pruned", NUMERIC, ["rpart"], 4),
    "c50": Workload("C5.0", "c50", ["letter", "flights"], ["C50"], 2),
    "c45": Workload("C4.5", "c45", ["letter", "flights"], ["J48"], 4),
    "chaid": Workload("CHAID", "chaid", ["letter", "flights"], ["CHAID"], 4),
    # partykit refuses a category of over 30 levels, as the flights' destinations are.
    "ctree": Workload("ctree", "ctree", ["letter", "flights_no_dest"], ["partykit"], 4),
    "forest": Workload(
        f"An exact forest of {FOREST_TREES} trees",
        "forest",
        NUMERIC,
        ["scikit-learn", "ydf", "ranger"],
        target=3,
        floor=1.5,
        threads=2,
    ),
    "binned": Workload(
        f"A forest of {FOREST_TREES} trees on {BINS} bins",
        "binned",
        NUMERIC,
        ["oneDAL"],
        target=2,
        floor=1,
        threads=2,
    ),
    "boosting": Workload(
        f"Gradient boosting, depth {BOOSTING_DEPTH}, {BINS} bins",
        "boosting",
        NUMERIC,
        ["LightGBM", "XGBoost"],
        target=1.5,
        floor=0.75,
        threads=2,
    ),
    "shapes": Workload(
        "A full exact tree on unusual shapes", "tree", SHAPES, ["ydf", "scikit-learn", "rpart"]
    ),
}
