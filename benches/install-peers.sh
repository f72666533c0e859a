#!/usr/bin/env bash
# Installs the benchmark's peers. Needs Debian (as root), Python 3.11 and micromamba.
# Everything but Debian's packages goes to $TREESPEC_BENCH_DIR (default: target/bench).
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
dir=${TREESPEC_BENCH_DIR:-$here/../target/bench}
mkdir -p "$dir"

apt-get update -qq
apt-get install -y -qq --no-install-recommends dataset-fashion-mnist weka default-jdk-headless gcc time

python3 -m venv "$dir/python"
"$dir/python/bin/pip" install -q -r "$here/requirements.txt"

[ -x "$dir/r/bin/Rscript" ] ||
    micromamba create -q -y -p "$dir/r" -c conda-forge r-base r-rpart r-c50 r-partykit r-ranger
