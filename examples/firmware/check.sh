#!/usr/bin/env bash
# Links the example for a Cortex-M0, runs it under QEMU, and compares its answers with treespec's.
# Needs `rustup target add thumbv6m-none-eabi` and qemu-system-arm.
#
# usage: check.sh TREESPEC_BINARY
set -euo pipefail
treespec=$(realpath "$(command -v "$1")")
cd "$(dirname "$0")"

on_chip=$(cargo run --quiet --release --features chip --target thumbv6m-none-eabi </dev/null)
on_host=$("$treespec" predict activity.toml ../../specs/data/synthetic_activity.csv | tail -n +2 | cut -d, -f1)
diff <(echo "$on_chip") <(echo "$on_host")
echo "the chip and the host agree on $(wc -l <<<"$on_host") rows"
