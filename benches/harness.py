"""What the benchmarks share: running treespec, timing, and tables of ratios."""

import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BENCH_DIR = Path(os.environ.get("TREESPEC_BENCH_DIR", ROOT / "target/bench")).resolve()
BINARY = Path(os.environ.get("TREESPEC_BIN", ROOT / "target/release/treespec")).resolve()


def toml(value):
    """Spells a Python value as an inline TOML value."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value)


def write_spec(path, spec):
    """Writes a spec given as a dict of its sections."""
    Path(path).write_text("".join(f"{section} = {toml(keys)}\n" for section, keys in spec.items()))
    return path


def treespec(*arguments):
    """Runs the binary without its cache. Returns its output and its peak memory in bytes."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would start with this process's peak as its own.
        command = ["time", "--format=%M", f"--output={peak.name}", BINARY, *map(str, arguments)]
        environment = {**os.environ, "TREESPEC_CACHE": "off"}
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise RuntimeError(f"{BINARY} {arguments[0]} failed:\n{done.stderr}")
        return done.stdout, 1024 * int(peak.read())


def train(spec, *arguments, threads=1):
    """The summary of `treespec train --json`, with `peak_bytes` added."""
    with tempfile.TemporaryDirectory() as folder:
        path = write_spec(Path(folder, "bench.toml"), spec)
        output, peak = treespec("train", path, "--json", "--threads", threads, *arguments)
    return {**json.loads(output), "peak_bytes": peak}


def timed(action):
    """The seconds that `action()` takes, and its result."""
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def best_of(measure, runs=5, budget=1.0):
    """The quickest `(seconds, result)` of `measure()`: `runs` tries, or what fits in `budget`."""
    start = time.perf_counter()
    tries = [measure()]
    while len(tries) < runs and (time.perf_counter() - start) * (1 + 1 / len(tries)) < budget:
        tries.append(measure())
    return min(tries, key=lambda attempt: attempt[0])


def print_table(title, header, rows):
    """Prints a Markdown table whose columns line up."""
    lines = [[str(cell) for cell in line] for line in [header, *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n### {title}\n")
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |", flush=True)


def ratio_summary(ratios, target=None, floor=None):
    """One line on speed-ups: their geometric mean and the least, against what they should be."""
    mean, least = statistics.geometric_mean(ratios), min(ratios)
    line = f"geometric mean {mean:.2f}x, least {least:.2f}x"
    if target is None:
        return line
    met = mean >= target and least >= (floor or -math.inf)
    wanted = f"{target}x" + (f", none under {floor}x" if floor else "")
    return f"{line}; target {wanted}: {'met' if met else 'MISSED'}"
