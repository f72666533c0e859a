"""Flash, stack and instructions of `predict` on an emulated Cortex-M0, for docs/embedded.md.

Needs `rustup target add thumbv6m-none-eabi`. The models are trained on the letter dataset, whose
16 columns are read as `i16`. Each is linked with a caller that fills `Features` from an array.
"""

import json
import re
import statistics
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import datasets
import unicorn
from harness import print_table, treespec, write_spec
from unicorn import arm_const

ROWS = 200
ROW, STACK_TOP, RETURN = 0x2000_0000, 0x2000_4000, 0xF_FFF0
UNUSED = 0xAA

LINKER_SCRIPT = """ENTRY(entry) SECTIONS {
  .text 0 : { *(.text.entry) *(.text .text.* .rodata .rodata.*) }
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}"""

PROGRAM = """#![no_std]
#![no_main]
mod model;
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
#[unsafe(no_mangle)]
extern "C" fn entry(&[FIELDS]: &[i16; 16]) -> usize {
    model::predict(&model::Features { FIELDS }).index()
}"""

Spec = dict[str, Any]


def forest(vote: str) -> Spec:
    ensemble = {"method": "random_forest", "trees": 10, "vote": vote}
    return {"ensemble": ensemble, "stop": {"max_leaves": 128}}


BOOSTING: Spec = {
    "ensemble": {"method": "gradient_boosting", "trees": 8, "learning_rate": 0.4},
    "stop": {"max_leaves": 8},
}
MODELS: dict[str, Spec] = {
    "one tree, 16 leaves": {"stop": {"max_leaves": 16}, "prune": [{"method": "none"}]},
    "one tree, 512 leaves": {"stop": {"max_leaves": 512}, "prune": [{"method": "none"}]},
    "majority forest, 10 trees of 128 leaves": forest("majority"),
    "the same with soft votes": forest("soft"),
    "the same with `leaf_bits = 3`": {**forest("soft"), "model": {"leaf_bits": 3}},
    "boosting, 208 trees of 8 leaves": BOOSTING,
    "the same with `leaf_bits = 6`": {**BOOSTING, "model": {"leaf_bits": 6}},
}


def link(folder: Path, module: str) -> bytes:
    """The contents of flash, which start with the caller."""
    fields = ", ".join(re.findall(r"^    pub (\w+): i16,", module, re.MULTILINE))
    (folder / "model.rs").write_text(module)
    (folder / "main.rs").write_text(PROGRAM.replace("FIELDS", fields))
    (folder / "link.x").write_text(LINKER_SCRIPT)
    options = "-Copt-level=s -Ccodegen-units=1 -Clink-arg=-Tlink.x -Clink-arg=--oformat=binary"
    command = f"rustc --edition=2024 --target=thumbv6m-none-eabi {options} -o flash.bin main.rs"
    subprocess.run(command.split(), cwd=folder, check=True)
    return (folder / "flash.bin").read_bytes()


def run(flash: bytes, rows: list[list[int]]) -> tuple[int, list[int]]:
    """The most bytes of stack that any row took, and each row's instructions."""
    chip = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
    chip.mem_map(0, 1 << 20)
    chip.mem_write(0, flash)
    chip.mem_map(ROW, STACK_TOP - ROW)
    chip.mem_write(ROW, bytes([UNUSED]) * (STACK_TOP - ROW))
    counts: list[int] = []

    def count(*_: object) -> None:
        counts[-1] += 1

    chip.hook_add(unicorn.UC_HOOK_CODE, count)
    for row in rows:
        counts.append(0)
        chip.mem_write(ROW, struct.pack("<16h", *row))
        chip.reg_write(arm_const.UC_ARM_REG_R0, ROW)
        chip.reg_write(arm_const.UC_ARM_REG_SP, STACK_TOP)
        chip.reg_write(arm_const.UC_ARM_REG_LR, RETURN + 1)
        # An odd address selects the Thumb instructions.
        chip.emu_start(1, RETURN)
    stack = chip.mem_read(ROW + 32, STACK_TOP - ROW - 32)
    return len(stack.lstrip(bytes([UNUSED]))), counts


def main() -> None:
    letter = datasets.load("letter")
    rows = letter.arrays(test=True)[0][:ROWS].astype(int).tolist()
    data = {"columns": {"*": "i16"}, "test": letter.test_csv}
    lines = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, sections in MODELS.items():
            spec = write_spec(folder / "model.toml", letter.spec(data, **sections))
            summary = json.loads(treespec("train", spec, "--json")[0])
            accuracy = f"{summary['metrics']['test']['accuracy']:.3f}"
            for form in "branches", "table":
                flash = link(folder, treespec("compile", spec, "--set", f"emit.form={form}")[0])
                stack, counts = run(flash, rows)
                costs = [len(flash), stack, round(statistics.mean(counts)), max(counts)]
                lines.append([title, accuracy, f"`{form}`", *(f"{cost:,}" for cost in costs)])
    headings = ["model", "accuracy", "form", "flash", "stack", "instructions", "most seen"]
    print_table("On a Cortex-M0", headings, lines)


if __name__ == "__main__":
    main()
