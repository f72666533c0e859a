"""The peers of the inference benchmark: a fitted model, as each of them compiles or loads it."""

import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

DRIVERS = Path(__file__).with_name("inference_drivers")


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

    if shape == "forest":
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


def to_treelite(model):
    import treelite
    from sklearn.ensemble import RandomForestRegressor

    if is_lightgbm(model):
        return treelite.frontend.from_lightgbm(model.booster_)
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
    if is_lightgbm(model):
        from onnxmltools import convert_lightgbm
        from onnxmltools.convert.common.data_types import FloatTensorType

        graph = convert_lightgbm(model, initial_types=[("X", FloatTensorType([None, X.shape[1]]))])
    else:
        from skl2onnx import to_onnx

        graph = to_onnx(model, X[:1])
    (folder / "model.onnx").write_bytes(graph.SerializeToString())


def build_onedal(model, folder, _X):
    from daal4py.mb import convert_model

    converted = convert_model(model if is_lightgbm(model) else to_treelite(model))
    (folder / "onedal.pickle").write_bytes(pickle.dumps(converted.daal_model_))


ARTEFACTS = {
    "m2cgen": build_m2cgen,
    "tl2cgen": build_tl2cgen,
    "tl2cgen_quantized": lambda *arguments: build_tl2cgen(*arguments, quantized=1),
    "model.onnx": build_onnx,
    "onedal.pickle": build_onedal,
}
PROGRAMS = "m2cgen", "tl2cgen", "tl2cgen_quantized"


def build(shape, folder, X, y):
    """Makes whichever of the peers' files `folder` lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    saved = folder / "model.pickle"
    if not saved.exists():
        saved.write_bytes(pickle.dumps(fit(shape, X, y)))
    for name, make in ARTEFACTS.items():
        if not (folder / name).exists():
            make(pickle.loads(saved.read_bytes()), folder, X)


def leaves(folder):
    model = pickle.loads((folder / "model.pickle").read_bytes())
    if is_lightgbm(model):
        return sum(tree["num_leaves"] for tree in model.booster_.dump_model()["tree_info"])
    return sum(tree.get_n_leaves() for tree in getattr(model, "estimators_", [model]))


def loaded(folder):
    """The peers that are libraries, each as a function of all the rows, on one thread."""
    import daal4py
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    daal4py.daalinit(1)
    model = pickle.loads((folder / "onedal.pickle").read_bytes())
    prediction = daal4py.gbt_regression_prediction(fptype="float")
    return {
        "onnxruntime": lambda X: session.run(None, {"X": X})[0],
        "oneDAL": lambda X: prediction.compute(X, model).prediction,
    }
