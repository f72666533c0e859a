"""Runs generated SQL on a real engine: `sql_engines.py ENGINE REQUESTS.json RESULTS.json`.

Each request has columns, rows and a statement that reads the table `my rows`. Its result is the
names of the statement's columns and its rows. Numbers travel as text, since JSON has no infinity.
PostgreSQL and Spark are started here, for this machine alone, and are stopped at the end.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = Sequence[Any]
Result = tuple[list[str], Sequence[Row]]
TABLE = "my rows"


@dataclass
class Table:
    names: list[str]
    types: list[str]
    """Each is INTEGER, DOUBLE PRECISION or TEXT."""
    rows: Sequence[Row]

    def definition(self) -> str:
        quoted = (name.replace('"', '""') for name in self.names)
        columns = ", ".join(f'"{name}" {kind}' for name, kind in zip(quoted, self.types))
        return f'CREATE TABLE "{TABLE}" ({columns})'


@dataclass
class Engine:
    load: Callable[[Table], object]
    """Replaces the table."""
    run: Callable[[str], Result]


def fetch(cursor: Any) -> Result:
    return [column[0] for column in cursor.description], cursor.fetchall()


@contextmanager
def sqlite() -> Iterator[Engine]:
    database = sqlite3.connect(":memory:")

    def load(table: Table) -> None:
        database.execute(f'DROP TABLE IF EXISTS "{TABLE}"')
        # A REAL column would store -0 as 0.
        database.execute(Table(table.names, [""] * len(table.names), []).definition())
        database.executemany(
            f'INSERT INTO "{TABLE}" VALUES ({", ".join("?" * len(table.names))})', table.rows
        )

    yield Engine(load, lambda sql: fetch(database.execute(sql)))


@contextmanager
def duck() -> Iterator[Engine]:
    import duckdb

    database = duckdb.connect(config={"threads": 1})

    def load(table: Table) -> None:
        database.execute(f'DROP TABLE IF EXISTS "{TABLE}"')
        database.execute(table.definition())
        # As text, since a NaN in a list of parameters would become NULL.
        columns = [
            [cell if cell is None else str(cell) for cell in column] for column in zip(*table.rows)
        ]
        unnested = ", ".join("UNNEST(CAST(? AS TEXT[]))" for _ in columns)
        database.execute(f'INSERT INTO "{TABLE}" SELECT {unnested}', columns)

    yield Engine(load, lambda sql: fetch(database.execute(sql)))


@contextmanager
def postgres() -> Iterator[Engine]:
    """A throwaway cluster that listens only on a socket in its own folder."""
    import psycopg

    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    user = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(program: str, *arguments: str) -> None:
            command = [str(programs / program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        control("initdb", "--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8")
        control(
            "pg_ctl", "-l", "log", "-o", f"-c listen_addresses= -c jit=off -k {folder}", "start"
        )
        try:
            with psycopg.connect(
                host=folder, user="tester", dbname="postgres", autocommit=True
            ) as database:

                def load(table: Table) -> None:
                    database.execute(
                        f'DROP TABLE IF EXISTS "{TABLE}"; {table.definition()}'.encode()
                    )
                    with database.cursor().copy(f'COPY "{TABLE}" FROM STDIN'.encode()) as copy:
                        for row in table.rows:
                            copy.write_row(row)

                yield Engine(load, lambda sql: fetch(database.execute(sql.encode())))
        finally:
            control("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def spark_session() -> Iterator[Any]:
    """A session of one thread that fails where Spark would fall back from a method over 64 KB."""
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory() as folder:
        builder = SparkSession.Builder().master("local[1]")
        for key, value in {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.warehouse.dir": folder,
            "spark.sql.codegen.fallback": "false",
        }.items():
            builder = builder.config(key, value)
        session = builder.getOrCreate()
        try:
            yield session
        finally:
            session.stop()


@contextmanager
def spark() -> Iterator[Engine]:
    from pyspark.sql import types

    kinds = {
        "INTEGER": types.IntegerType(),
        "DOUBLE PRECISION": types.DoubleType(),
        "TEXT": types.StringType(),
    }
    with spark_session() as session:

        def load(table: Table) -> None:
            fields = [
                types.StructField(name, kinds[kind]) for name, kind in zip(table.names, table.types)
            ]
            session.createDataFrame(table.rows, types.StructType(fields)).createOrReplaceTempView(
                f"`{TABLE}`"
            )

        def run(sql: str) -> Result:
            frame = session.sql(sql)
            return frame.columns, frame.collect()

        yield Engine(load, run)


ENGINES: dict[str, Callable[[], AbstractContextManager[Engine]]] = {
    "sqlite": sqlite,
    "duckdb": duck,
    "postgres": postgres,
    "spark": spark,
}


def answer(engine: Engine, request: dict[str, Any]) -> Result:
    are_numbers = [column["is_number"] for column in request["columns"]]
    names = ["row_number", *(column["name"] for column in request["columns"])]
    types = ["INTEGER", *("DOUBLE PRECISION" if is_number else "TEXT" for is_number in are_numbers)]
    rows = [
        [
            number,
            *(
                float(cell) if cell and is_number else cell
                for cell, is_number in zip(row, are_numbers)
            ),
        ]
        for number, row in enumerate(request["rows"])
    ]
    engine.load(Table(names, types, rows))
    names, scored = engine.run(request["sql"])
    return names, [
        [repr(cell) if isinstance(cell, float) else cell for cell in row] for row in scored
    ]


def main(name: str, requests: str, results: str) -> None:
    answers = []
    with ENGINES[name]() as engine:
        for number, request in enumerate(json.loads(Path(requests).read_bytes())):
            try:
                answers.append(answer(engine, request))
            except Exception as error:
                error.add_note(f"in request {number}")
                raise
    Path(results).write_text(json.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[1:])
