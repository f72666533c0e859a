"""What the macro adds to a user's build. README.md explains the method."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import datasets
from harness import ROOT, best_of, print_table, timed, toml, write_spec

OPTIMISED = ["--config", "profile.dev.build-override.opt-level=1"]


def cargo(crate, *arguments, **environment):
    done = subprocess.run(
        ["cargo", *arguments],
        cwd=crate,
        env={**os.environ, **environment},
        check=True,
        capture_output=True,
        text=True,
    )
    return done.stdout + done.stderr


def in_macro(crate, flags, **environment):
    """The seconds that rustc spends expanding macros when it builds the crate again."""
    (crate / "src/main.rs").touch()
    printed = cargo(
        crate, "rustc", *flags, "--", "-Ztime-passes", RUSTC_BOOTSTRAP="m", **environment
    )
    return float(re.search(r"time: +([\d.]+);.*\bexpand_crate", printed)[1]), None


def main():
    penguins = {"path": ROOT / "specs/data/penguins.csv", "target": "species"}
    specs = {"penguins": {"data": penguins}, "letter": datasets.load("letter").spec()}
    with tempfile.TemporaryDirectory() as folder:
        crate = Path(folder)
        (crate / "src").mkdir()
        (crate / "src/main.rs").write_text(
            'treespec_macros::include_tree!("model.toml");\nfn main() {}'
        )
        dependency = toml({"treespec-macros": {"path": ROOT / "macros"}})
        package = toml({"name": "m", "edition": "2024"})
        (crate / "Cargo.toml").write_text(f"package = {package}\ndependencies = {dependency}\n")
        shutil.copy(ROOT / "Cargo.lock", crate)
        cargo(crate, "fetch")
        rows = []
        for profile, flags in [("default", []), ("treespec optimised", OPTIMISED)]:
            cargo(crate, "clean")
            write_spec(crate / "model.toml", specs["penguins"])
            seconds, printed = timed(lambda: cargo(crate, "build", *flags))
            row = [profile, printed.count("Compiling") - 1, f"{seconds:.0f} s"]
            for spec in specs.values():
                write_spec(crate / "model.toml", spec)
                training, _ = in_macro(crate, flags, TREESPEC_CACHE="off")
                in_macro(crate, flags)
                cached, _ = best_of(lambda: in_macro(crate, flags), budget=5)
                row.append(f"{1000 * training:,.0f} ms, then {1000 * cached:.0f}")
            rows.append(row)
    print_table("The macro", ["profile", "crates", "clean build", *specs], rows)


if __name__ == "__main__":
    main()
