"""The peers of the inference benchmark: a fitted model, as each of them compiles or loads it."""

import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

DRIVERS = Path(__file__).with_name("inference_drivers")
# For these shapes, treespec imports the very model that the peers run.
IMPORTED = {"xgboost": "booster.json", "lightgbm": "booster.txt"}


def run(*command, **options):
    """The output of a command that must succeed."""
    return subprocess.run(
        map(str, command), check=True, text=True, stdout=subprocess.PIPE, **options
    ).stdout


def rustc(folder, driver, output, *flags):
    """Builds one of the Rust drivers beside the modules in `folder`."""
    for name in driver, "timing.rs":
        shutil.copy(DRIVERS / name, folder)
    run(
        "rustc",
        "--edition=2024",
        "-Copt-level=3",
        "-Awarnings",
        *flags,
        driver,
        "-o",
        output,
        cwd=folder,
    )


def fit(shape, X, y):
    """A model with the settings that treespec gets."""
    from lightgbm import LGBMRegressor
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.tree import DecisionTreeRegressor
    from xgboost import XGBRegressor

    if shape == "xgboost":
        model = XGBRegressor(n_estimators=100, max_depth=6)
    elif shape == "lightgbm":
        model = LGBMRegressor(n_estimators=500, num_leaves=31, verbose=-1)
    elif shape == "forest":
        model = RandomForestRegressor(
            30, max_depth=8, max_features="sqrt", random_state=0, n_jobs=2
        )
    elif shape == "boosting":
        model = LGBMRegressor(
            max_depth=6, num_leaves=64, min_child_samples=1, reg_lambda=1, verbose=-1
        )
    else:
        model = DecisionTreeRegressor(max_leaf_nodes=int(shape), random_state=0)
    return model.fit(X, y)


def is_lightgbm(model):
    return hasattr(model, "booster_")


def is_xgboost(model):
    return hasattr(model, "get_booster")


def to_treelite(model):
    import treelite
    from sklearn.ensemble import RandomForestRegressor

    if is_lightgbm(model):
        return treelite.frontend.from_lightgbm(model.booster_)
    if is_xgboost(model):
        return treelite.frontend.from_xgboost(model.get_booster())
    if hasattr(model, "tree_"):
        # Treelite reads only ensembles.
        tree, model = model, RandomForestRegressor(1)
        model.estimators_, model.n_features_in_, model.n_outputs_ = [tree], tree.n_features_in_, 1
    return treelite.sklearn.import_model(model)


def m2cgen_source(model):
    """m2cgen's Rust, but borrowing its row, where it would take a `Vec` of its own."""
    import m2cgen

    sys.setrecursionlimit(100_000)
    signature = f"pub fn score(input: &[f64; {model.n_features_in_}])"
    return m2cgen.export_to_rust(model).replace("fn score(input: Vec<f64>)", signature)


def build_m2cgen(model, folder, _X):
    (folder / "model.rs").write_text(m2cgen_source(model))
    rustc(folder, "m2cgen.rs", "m2cgen", "-Ctarget-cpu=native")


def build_tl2cgen(model, folder, X, quantized=0):
    import tl2cgen

    model, sources = to_treelite(model), folder / f"c{quantized}"
    tl2cgen.annotate_branch(model, tl2cgen.DMatrix(X[:20_000]), folder / "branches.json")
    settings = {"annotate_in": str(folder / "branches.json"), "quantize": quantized}
    tl2cgen.generate_c_code(model, sources, settings)
    cell = re.search(r"(\w+)\* result\)", (sources / "header.h").read_text())[1]
    sizes = f"-DCOLUMNS={X.shape[1]}", f"-DCELL={cell}", f"-DQUANTIZED={quantized}"
    program = folder / ("tl2cgen_quantized" if quantized else "tl2cgen")
    files = DRIVERS / "tl2cgen.c", *sources.glob("*.c")
    run("gcc", "-O3", "-march=native", "-w", *sizes, "-I", sources, *files, "-lm", "-o", program)


def build_onnx(model, folder, X):
    if is_lightgbm(model) or is_xgboost(model):
        from onnxmltools import convert_lightgbm, convert_xgboost
        from onnxmltools.convert.common.data_types import FloatTensorType

        convert = convert_lightgbm if is_lightgbm(model) else convert_xgboost
        graph = convert(model, initial_types=[("X", FloatTensorType([None, X.shape[1]]))])
    else:
        from skl2onnx import to_onnx

        graph = to_onnx(model, X[:1])
    (folder / "model.onnx").write_bytes(graph.SerializeToString())


def build_onedal(model, folder, _X):
    from daal4py.mb import convert_model

    converted = convert_model(model if is_lightgbm(model) or is_xgboost(model) else to_treelite(model))
    (folder / "onedal.pickle").write_bytes(pickle.dumps(converted.daal_model_))


def build_lleaves(_model, folder, X):
    """lleaves needs an older llvmlite, so it has an interpreter of its own."""
    script = "import lleaves; lleaves.Model('booster.txt').compile(cache='lleaves.o')"
    run(os.environ.get("LLEAVES_PYTHON", sys.executable), "-c", script, cwd=folder)
    files = DRIVERS / "lleaves.c", folder / "lleaves.o"
    run("gcc", "-O3", "-no-pie", f"-DCOLUMNS={X.shape[1]}", *files, "-lm", "-o", folder / "lleaves")


def build_ydf(shape, folder, X, y):
    """YDF's engines run only its own models, so it trains one of the same size."""
    import ydf

    # Its depth counts the root.
    common = {"label": "y", "task": ydf.Task.REGRESSION, "min_examples": 1}
    if shape == "forest":
        sampled = int(X.shape[1] ** 0.5)
        learner = ydf.RandomForestLearner(
            num_trees=30, max_depth=9, num_candidate_attributes=sampled, **common
        )
    else:
        learner = ydf.GradientBoostedTreesLearner(
            num_trees=100, max_depth=7, validation_ratio=0.0, early_stopping="NONE", **common
        )
    learner.train({"x": X[:20_000], "y": y[:20_000]}, verbose=0).save(str(folder / "ydf"))


def artefacts(shape):
    """The name of each peer's file, and how to make it."""
    made = {
        "model.onnx": build_onnx,
        "onedal.pickle": build_onedal,
        "tl2cgen": build_tl2cgen,
        "tl2cgen_quantized": lambda *arguments: build_tl2cgen(*arguments, quantized=1),
    }
    if shape == "lightgbm":
        made["lleaves"] = build_lleaves
    elif shape not in IMPORTED:
        made["m2cgen"] = build_m2cgen
    return made


PROGRAMS = "m2cgen", "tl2cgen", "tl2cgen_quantized", "lleaves"


def fitted(shape, folder, X, y):
    """The peers' model, which is fitted once."""
    saved = folder / "model.pickle"
    if not saved.exists():
        model = fit(shape, X, y)
        if shape in IMPORTED:
            booster = model.booster_ if is_lightgbm(model) else model
            booster.save_model(folder / IMPORTED[shape])
        saved.write_bytes(pickle.dumps(model))
    return pickle.loads(saved.read_bytes())


def build(shape, folder, X, y):
    """Makes whichever of the peers' files `folder` lacks."""
    for name, make in artefacts(shape).items():
        if not (folder / name).exists():
            make(fitted(shape, folder, X, y), folder, X)
    if shape in ("forest", "boosting") and not (folder / "ydf").exists():
        build_ydf(shape, folder, X, y)


def leaves(folder):
    model = pickle.loads((folder / "model.pickle").read_bytes())
    if is_lightgbm(model):
        return sum(tree["num_leaves"] for tree in model.booster_.dump_model()["tree_info"])
    if is_xgboost(model):
        return sum(tree.count("leaf=") for tree in model.get_booster().get_dump())
    return sum(tree.get_n_leaves() for tree in getattr(model, "estimators_", [model]))


def time_ydf(folder, X):
    """The nanoseconds per row of YDF's fastest engine alone, and its mean answer."""
    import ydf

    model, rows = ydf.load_model(str(folder / "ydf")), {"x": X}
    settings = {"benchmark_duration": 0.2, "warmup_duration": 0.05, "batch_size": 1000}
    timing = model.benchmark(rows, num_threads=1, **settings)
    return [1e9 * timing.duration_per_example, float(model.predict(rows).mean())]


def loaded(shape, folder):
    """The peers that are libraries, each as a function of all the rows, on one thread."""
    import daal4py
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    daal4py.daalinit(1)
    model = pickle.loads((folder / "onedal.pickle").read_bytes())
    prediction = daal4py.gbt_regression_prediction(fptype="float")
    peers = {
        "onnxruntime": lambda X: session.run(None, {"X": X})[0],
        "oneDAL": lambda X: prediction.compute(X, model).prediction,
    }
    trained = pickle.loads((folder / "model.pickle").read_bytes())
    if shape == "xgboost":
        booster = trained.get_booster()
        booster.set_param("nthread", 1)
        peers["own predict"] = booster.inplace_predict
    elif shape == "lightgbm":
        peers["own predict"] = lambda X: trained.booster_.predict(X, num_threads=1)
    return peers
