"""Writes the files in this folder with pyarrow: the same rows as Parquet, and as CSV."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

FOLDER = Path(__file__).parent
COLUMNS = {
    "small": pa.array([-3, 7, None, 100, 7, 0], pa.int8()),
    "unsigned": pa.array([1, 2, 4_000_000_000, 4, 5, 6], pa.uint32()),
    "huge": pa.array([2**63 + 1, 2**63 + 2, 1, 1, 1, 1], pa.uint64()),
    "single": pa.array([0.1, 0.7, 2.3, None, 0.3, 1e-1], pa.float32()),
    "double": pa.array([0.1, float("nan"), 2.5, 1e30, None, -4.0]),
    "price": pa.array(
        [Decimal(text) for text in ["-0.05", "12.50", "3", "3", "0.5"]] + [None],
        pa.decimal128(9, 2),
    ),
    "flag": pa.array([True, False, None, True, True, False]),
    "colour": pa.array(["red", "café", None, "red", "", "red"]).dictionary_encode(),
    "day": pa.array([date(2024, 2, day) for day in [29, 1, 1, 2, 2, 2]]),
    "moment": pa.array([datetime(2024, 1, 1, hour, 30) for hour in range(6)], pa.timestamp("ns")),
    "y": pa.array(["a", "b", "a", "b", "b", "a"]),
}


def main() -> None:
    flat = pa.table(COLUMNS)
    nested = flat.add_column(1, "tags", pa.array([[1, 2]] * 6))
    for codec in ["none", "snappy", "gzip", "zstd", "lz4"]:
        pyarrow.parquet.write_table(
            nested,
            FOLDER / f"{codec}.parquet",
            compression=codec,
            row_group_size=4,
            write_statistics=False,
            store_schema=False,
        )
    pyarrow.csv.write_csv(flat.add_column(1, "tags", pa.array(["x"] * 6)), FOLDER / "types.csv")


if __name__ == "__main__":
    main()
