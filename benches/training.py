"""Times treespec's training against other trainers. README.md explains the method."""

import argparse
import json
import sys
from pathlib import Path

import datasets
import ensemble_quality
import harness
from peers import PEERS, Timing, can_train, cutoff, fastest
from workloads import WORKLOADS

SAVED = harness.BENCH_DIR / "peer-timings.json"
ON_A_PRUNING_SET = ["rep", "mep", "cvp", "opp"]
ON_THE_TRAINING_ROWS = [
    {"method": "ccp", "cp": 0.0001},
    {"method": "pep"},
    {"method": "ebp"},
    {"method": "hs", "lambda": 100},
    {"method": "lbs", "lambda": 100},
    {"method": "ccp", "select": "cv"},
]


def time_treespec(spec, threads, budget=2):
    """The least seconds of a fit, and that run's summary."""

    def measure():
        summary = harness.train(spec, threads=threads)
        return summary["seconds"]["fit"], summary

    return harness.best_of(measure, budget=budget)


def time_peers(suite, dataset, options):
    """The timing of each chosen peer that can do the job, saved as soon as it is known."""
    workload, timings = WORKLOADS[suite], {}
    saved = json.loads(SAVED.read_text()) if SAVED.exists() else {}
    for peer in workload.peers:
        if peer not in options.peers or not can_train(peer, dataset):
            continue
        key = f"{suite} {dataset.name} {peer}"
        if not (options.reuse and key in saved):
            saved[key] = PEERS[peer](dataset, workload, cutoff(timings.values(), options.limit))
            SAVED.write_text(json.dumps(saved, indent=1))
            print(f"{key}: {cell(saved[key])}", file=sys.stderr)
        timings[peer] = Timing(*saved[key])
    return timings


def cell(timing):
    if timing is None:
        return ""
    milliseconds = 1000 * timing.seconds
    time = f"{milliseconds:,.0f}" if milliseconds >= 100 else f"{milliseconds:.3g}"
    return f"> {time}" if timing.leaves is None else f"{time} ({timing.leaves:,})"


def compare(suite, options):
    workload, rows, ratios = WORKLOADS[suite], [], []
    for name in options.datasets or workload.datasets:
        dataset = datasets.load(name)
        timings = time_peers(suite, dataset, options)
        ours, speed_up = None, ""
        if not options.peers_only:
            seconds, summary = time_treespec(workload.spec(dataset), workload.threads)
            ours = Timing(seconds, summary["leaves"])
        if ours and timings:
            theirs = fastest(timings.values())
            ratios.append(theirs.seconds / ours.seconds)
            speed_up = f"{'> ' if theirs.leaves is None else ''}{ratios[-1]:.2f}x"
        rows.append([name, cell(ours), *(cell(timings.get(p)) for p in workload.peers), speed_up])
    title = f"{workload.title}, {workload.threads} thread(s): ms (leaves)"
    harness.print_table(title, ["dataset", "treespec", *workload.peers, "speed-up"], rows)
    if ratios:
        print("\n" + harness.ratio_summary(ratios, workload.target, workload.floor))


def scale(options):
    rows, times = [], []
    for name in options.datasets or ["rows_500k", "rows_5m"]:
        dataset = datasets.load(name)
        spec = dataset.spec(stop={"max_depth": 12}, prune=[{"method": "none"}])
        # Five fits of each size, so that their ratio compares like with like.
        seconds, summary = time_treespec(spec, threads=1, budget=120)
        times.append(seconds)
        peak, values = summary["peak_bytes"], 8 * len(dataset.frame) * len(dataset.features)
        load = summary["seconds"]["load"]
        rows.append([name, f"{load:.2f}", f"{seconds:.2f}", peak >> 20, f"{peak / values:.2f}x"])
    header = ["dataset", "load, s", "fit, s", "peak, MiB", "of its values as f64"]
    harness.print_table("A tree of depth 12, 1 thread", header, rows)
    print(f"\nthe last fit takes {times[-1] / times[0]:.1f}x the first")
    print("targets on 5 million rows: at most 13x the time of 500,000, and 2.5x the values' memory")


def passes(_options):
    """What each pruning step adds to growing the full flights tree."""
    dataset = datasets.load("flights_numeric")

    def fit(step, data=None):
        return time_treespec(dataset.spec(data=data, prune=[step]), threads=1)

    (growing, full), rows = fit({"method": "none"}), []
    steps = [({"method": name}, {"validation": dataset.test_csv}) for name in ON_A_PRUNING_SET]
    for step, data in steps + [(step, None) for step in ON_THE_TRAINING_ROWS]:
        seconds, summary = fit(step, data)
        rows.append([harness.toml(step), summary["leaves"], f"{seconds / growing - 1:.2f}x"])
    title = f"Pruning {full['leaves']:,} leaves, which grew in {1000 * growing:.0f} ms"
    harness.print_table(title, ["step", "leaves", "of the time to grow"], rows)


def quality(options):
    if options.folder:
        found = map(datasets.Dataset.from_csv, sorted(options.folder.glob("*.train.csv")))
    else:
        found = map(datasets.load, options.datasets or ["letter", "diamonds", "flights"])
    ensemble_quality.report(dataset for dataset in found if dataset.test_csv)


def main():
    others = {"passes": passes, "scale": scale, "quality": quality}
    suites = [*WORKLOADS, *others]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="+", choices=["all", *suites], metavar="SUITE", help="%(choices)s")
    add("--datasets", nargs="+", choices=datasets.RECIPES, metavar="NAME", help="%(choices)s")
    add("--peers", nargs="*", choices=PEERS, default=PEERS, metavar="PEER", help="%(choices)s")
    add(
        "--reuse",
        action="store_true",
        help="take the peers' times from earlier runs if there are any",
    )
    add("--peers-only", action="store_true", help="do not run treespec")
    add("--limit", type=float, default=20, help="seconds after which a peer's fit is stopped")
    add("--folder", type=Path, help="for `quality`: pairs of NAME.train.csv and NAME.test.csv")
    options = parser.parse_args()
    chosen = suites if "all" in options.suites else options.suites
    for suite in chosen:
        if suite in WORKLOADS:
            compare(suite, options)
        else:
            others[suite](options)


if __name__ == "__main__":
    main()
