"""Measures escfs beside a yardstick, in turns, and prints each ratio with its target."""

import argparse
import sys
import tempfile
from pathlib import Path

import basics
import fleet
import scale

PARTS = ["basics", "fleet", "scale"]


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="run this part; may repeat")
    parser.add_argument("--turns", type=int, default=15, help="of each comparison (default 15)")
    parser.add_argument("--workloads", type=Path, help="read NAME/env.yaml from this folder")
    options = parser.parse_args()
    if options.turns < 2:
        parser.error("it takes two turns at least")
    print(f"{'':44}{'escfs':>10}{'beside':>10}{'ratio':>9}{'quartiles':>13}{'target':>8}")
    met = True
    for part in options.only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            if part == "basics":
                results = basics.measure(scratch, options.turns, options.workloads)
            else:
                results = (fleet.measure if part == "fleet" else scale.measure)(
                    scratch, options.turns
                )
            met &= all([result.report() for result in results])
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
