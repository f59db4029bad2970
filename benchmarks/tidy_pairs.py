"""Compares the merges that `retag tidy` proposes with a table of pairs, and lists them all.

    python -m benchmarks.tidy_pairs PAIRS.csv NAME=WORK...

The table has the columns library, keyword, other and verdict, which is `same` or `different`.
"""

import csv
import sys
from collections import Counter
from pathlib import Path

from retag import api


def main(table: str, *folders: str) -> None:
    with Path(table).open(encoding="utf-8", newline="") as lines:
        pairs = list(csv.DictReader(lines))
    listed, merged = Counter(), Counter()
    for library, work in (folder.split("=", 1) for folder in folders):
        into = {row.keyword: row.into for row in api.propose_tidying(work) if row.action == "merge"}
        print(f"{library}: {len(into)} merges:", ", ".join(map(" > ".join, into.items())))
        for pair in (row for row in pairs if row["library"] == library):
            one, other = (into.get(name, name) for name in (pair["keyword"], pair["other"]))
            listed[pair["verdict"]] += 1
            merged[pair["verdict"]] += one == other
            if (one == other) != (pair["verdict"] == "same"):
                print(f"  not as the table has it ({pair['verdict']}): {one}, {other}")
    for verdict, count in listed.items():
        print(f"{verdict}: {merged[verdict]} of {count} are merged")


if __name__ == "__main__":
    main(*sys.argv[1:])
