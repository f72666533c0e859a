"""Times generated code and loaded models against other runtimes. README.md has the protocol."""

import argparse
import json
import os
import re

import numpy as np

import datasets
import inference_peers as peers
from harness import (
    BENCH_DIR,
    BINARY,
    best_of,
    print_table,
    ratio_summary,
    timed,
    treespec,
    write_spec,
)
from inference_peers import run, rustc

FOLDER = BENCH_DIR / "inference"
DATASETS = ["flights_numeric", "continuous"]
SHAPES = ["16", "200", "2000", "forest", "boosting", *peers.IMPORTED]
ROWS = 81_920
NATIVE = ["-Ctarget-cpu=native"]


def settings(shape):
    """The spec's sections for a shape: a number of leaves, or a kind of ensemble."""
    if shape == "forest":
        ensemble = {"method": "random_forest", "trees": 30, "max_features": "sqrt"}
        return {"stop": {"max_depth": 8}, "ensemble": ensemble}
    if shape == "boosting":
        ensemble = {"method": "gradient_boosting", "trees": 100}
        return {"model": {"max_bins": 255}, "stop": {"max_depth": 6}, "ensemble": ensemble}
    return {"stop": {"max_leaves": int(shape)}, "prune": [{"method": "none"}]}


def numeric_copy(name):
    """The spec's `[data]` and the arrays for a regression on the dataset's class, as 0 or 1."""
    data, folder = datasets.load(name), FOLDER / name
    X, y = data.arrays(dtype=np.float32)
    if not (folder / "rows.f32").exists():
        folder.mkdir(parents=True, exist_ok=True)
        data.frame.assign(**{data.target: y}).to_csv(folder / "train.csv", index=False)
        np.ascontiguousarray(data.arrays(test=True, dtype=np.float32)[0][:ROWS]).tofile(
            folder / "rows.f32"
        )
    keys = {
        "path": folder / "train.csv",
        "target": data.target,
        "task": "regression",
        "float": "f32",
    }
    return {**keys, "features": data.features}, X, y.astype(np.float64)


def build_ours(shape, folder, data, columns):
    if shape in peers.IMPORTED:
        sections = {"import": {"path": peers.IMPORTED[shape]}}
    else:
        sections = {"data": data, **settings(shape)}
    spec = write_spec(folder / "model.toml", sections)
    (folder / "summary.json").write_text(
        treespec("train", spec, "--json", "-o", folder / "model.tree.json")[0]
    )
    for form in "branches", "selects":
        treespec("compile", spec, "--set", f"emit.form={form}", "-o", folder / f"{form}.rs")
    typed = re.findall(r"^    pub (\w+): (f32|f64),", (folder / "selects.rs").read_text(), re.M)
    fields, float_type = ", ".join(name for name, _ in typed), typed[0][1]
    (folder / "features.rs").write_text(
        f"|&[{fields}]: &[{float_type}; {columns}]| Features {{ {fields} }}"
    )
    # Single rows are timed natively, and an imported model only in its default form.
    forms = ["selects"] if shape in peers.IMPORTED else ["selects", "branches"]
    rustc(folder, "treespec.rs", "default")
    rustc(folder, "treespec.rs", "native", *NATIVE, *(f"--cfg={form}" for form in forms))
    (folder / "columns.rs").write_text(str(columns))
    built = BINARY.parent
    rustc(
        folder,
        "library.rs",
        "library",
        f"--extern=treespec={built}/libtreespec.rlib",
        f"-L{built}/deps",
    )


def build(name, shape, sides):
    data, X, y = numeric_copy(name)
    folder = FOLDER / name / shape
    folder.mkdir(exist_ok=True)
    if "peers" in sides:
        peers.build(shape, folder, X, y)
    if "treespec" in sides:
        if shape in peers.IMPORTED:
            peers.fitted(shape, folder, X, y)
        build_ours(shape, folder, data, X.shape[1])


def measure(name, shape, sides):
    """Saves each contender's nanoseconds per row, having checked that they predict alike."""
    folder, rows = FOLDER / name / shape, FOLDER / name / "rows.f32"
    found = {}

    def collect(program, prefix="", *arguments):
        environment = {**os.environ, "RAYON_NUM_THREADS": "1"}
        for line in run(folder / program, rows, *arguments, env=environment).splitlines():
            label, *figures = line.split()
            figures = list(map(float, figures))
            found[prefix + label] = min(figures, found.get(prefix + label, figures))

    if "treespec" in sides:
        for target in "default", "native":
            collect(target, f"{target} ")
        collect("library", "", folder / "model.tree.json")
    if "peers" in sides:
        for program in peers.PROGRAMS:
            if (folder / program).exists():
                collect(program)
        X = np.fromfile(rows, np.float32).reshape(ROWS, -1)
        for label, predict in peers.loaded(shape, folder).items():
            seconds, answers = best_of(lambda: timed(lambda: predict(X)), runs=30, budget=0.5)
            found[label] = [1e9 * seconds / ROWS, float(answers.mean())]
        if (folder / "ydf").exists():
            found["YDF"] = peers.time_ydf(folder, X)
    saved = folder / "times.json"
    found = {**(json.loads(saved.read_text()) if saved.exists() else {}), **found}
    means = [mean for _, mean in found.values()]
    assert max(means) - min(means) < 0.01, f"the contenders disagree: {found}"
    saved.write_text(json.dumps(found))


def report(cases):
    times, sizes = [], []
    for name, shape in cases:
        folder = FOLDER / name / shape
        times.append(
            {
                label: time
                for label, (time, _) in json.loads((folder / "times.json").read_text()).items()
            }
        )
        ours = json.loads((folder / "summary.json").read_text())["leaves"]
        sizes.append([name, shape, f"{ours} / {peers.leaves(folder)}"])

    compiled = ["tl2cgen", "m2cgen"]
    batch = ["oneDAL", "onnxruntime", "YDF", "lleaves", *compiled]
    contests = [
        ("Batch", batch, ["native batch", "default batch"]),
        ("Batch, against the model's own tool", ["own predict"], ["native batch", "library"]),
        (
            "One row at a time",
            [*compiled, "lleaves_row"],
            ["native selects", "native selects_row", "native branches"],
        ),
        ("A model loaded at run time", ["oneDAL", "onnxruntime", "YDF"], ["library"]),
    ]
    for title, rivals, ours in contests:
        lines, ratios = [], {label: [] for label in ours}
        for size, row in zip(sizes, times):
            fastest = min((row[rival] for rival in rivals if rival in row), default=None)
            if fastest is None:
                continue
            cells = [f"{row[rival]:.1f}" if rival in row else "" for rival in rivals]
            for label in ours:
                if label in row:
                    ratios[label].append(fastest / row[label])
                cells.append(f"{row[label]:.1f} ({ratios[label][-1]:.2f}x)" if label in row else "")
            lines.append([*size, *cells])
        headings = ["dataset", "model", "leaves, ours / theirs", *rivals, *ours]
        print_table(f"{title}, ns per row", headings, lines)
        print()
        for label in filter(ratios.get, ours):
            print(f"{label}: {ratio_summary(ratios[label])}")


def compile_cost(folder, source, call):
    """The seconds, peak megabytes and bytes of code and constants of a release build that makes `call`."""
    (folder / "model.rs").write_text(source)
    entry = f"#![no_std]\nmod model;\n#[unsafe(no_mangle)]\npub fn entry{call}\n"
    (folder / "lib.rs").write_text(entry)
    flags = "--edition=2024", "-Copt-level=3", "-Awarnings", "--crate-type=lib", "--emit=obj"
    run("time", "--format=%e %M", "--output=cost", "rustc", *flags, "lib.rs", cwd=folder)
    seconds, peak = map(float, (folder / "cost").read_text().split())
    sections = re.findall(
        r"^\.(?:text|rodata|data)\S* +(\d+)", run("size", "-A", folder / "lib.o"), re.M
    )
    return seconds, peak / 1024, sum(map(int, sections))


def build_cost(sizes, sides):
    """A crate that calls one tree of so many nodes. Sources are kept, so a second run only compiles."""
    data, X, y = numeric_copy("flights_numeric")
    # The class gives too few nodes, and many equal leaves.
    data = {
        **data,
        "target": "dep_delay",
        "features": [*(name for name in data["features"] if name != "dep_delay"), data["target"]],
    }
    column = datasets.load("flights_numeric").features.index("dep_delay")
    X, y = np.column_stack([np.delete(X, column, axis=1), y]), X[:, column]
    lines = []
    for nodes in sizes:
        folder = FOLDER / "build" / str(nodes)
        folder.mkdir(parents=True, exist_ok=True)
        sources = {}
        if "treespec" in sides:
            for form in "branches", "selects":
                spec = write_spec(
                    folder / "model.toml",
                    {"data": data, **settings(nodes // 2), "emit": {"form": form}},
                )
                sources[form] = (
                    treespec("compile", spec)[0],
                    "(x: &model::Features) -> f32 { model::predict(x) }",
                )
        if "peers" in sides:
            if not (folder / "m2cgen.rs").exists():
                (folder / "m2cgen.rs").write_text(peers.m2cgen_source(peers.fit(nodes // 2, X, y)))
            call = f"(x: &[f64; {X.shape[1]}]) -> f64 {{ model::score(x) }}"
            sources["m2cgen"] = (folder / "m2cgen.rs").read_text(), call
        for name, (source, call) in sources.items():
            seconds, megabytes, size = compile_cost(folder, source, call)
            lines.append([nodes, name, f"{seconds:.2f}", f"{megabytes:.0f}", f"{size / nodes:.1f}"])
    print_table(
        "A release build of one tree",
        ["nodes", "code", "seconds", "peak MB", "bytes per node"],
        lines,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", choices=["build", "time", "report", "build-cost"])
    parser.add_argument("--datasets", nargs="+", default=DATASETS)
    parser.add_argument("--shapes", nargs="+", default=SHAPES)
    parser.add_argument(
        "--sides", nargs="+", default=["treespec", "peers"], choices=["treespec", "peers"]
    )
    parser.add_argument(
        "--nodes", nargs="+", type=int, default=[5_000, 50_000], help="for build-cost"
    )
    arguments = parser.parse_args()
    cases = [(name, shape) for name in arguments.datasets for shape in arguments.shapes]
    for step in arguments.steps:
        if step == "report":
            report(cases)
        elif step == "build-cost":
            build_cost(arguments.nodes, arguments.sides)
        else:
            for name, shape in cases:
                (build if step == "build" else measure)(name, shape, arguments.sides)


if __name__ == "__main__":
    main()
