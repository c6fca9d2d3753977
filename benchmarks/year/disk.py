"""What a home takes on disk."""

import sqlite3
from contextlib import closing
from pathlib import Path

_LEAST_SHOWN = 500_000


def report(home: Path) -> None:
    """Each table with its indexes."""
    with closing(sqlite3.connect(home / "data.db")) as db:
        sizes = db.execute(
            "SELECT tbl_name, SUM(pgsize) AS size FROM dbstat JOIN sqlite_master USING (name)"
            " WHERE aggregate = TRUE GROUP BY tbl_name ORDER BY size DESC"
        ).fetchall()
        print(f"\nThe year's store takes {sum(size for _, size in sizes) / 1e6:,.0f} MB.")
        for table, size in sizes:
            if size >= _LEAST_SHOWN:
                ((rows,),) = db.execute(f"SELECT COUNT(*) FROM {table}")
                print(f"{size / 1e6:8.1f} MB {rows:>9,} rows  {table}")
