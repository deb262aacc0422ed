"""Measures speed, memory and accuracy against reference implementations. `./quickstart bench` builds and runs it."""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import adaptive  # noqa: E402
import engine  # noqa: E402
import gaps  # noqa: E402
import overview  # noqa: E402
import policies  # noqa: E402
import reports  # noqa: E402
import storage  # noqa: E402
import sweeps  # noqa: E402
import validation  # noqa: E402
from harness import Bench  # noqa: E402

BENCHMARKS = {name: benchmark
              for module in (overview, engine, policies, gaps, adaptive, validation, sweeps, storage, reports)
              for name, benchmark in module.BENCHMARKS.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("parts", nargs="*", default="table", choices=[*BENCHMARKS, "all"], metavar="part",
                        help=f"of {', '.join(BENCHMARKS)}; or all. Default: table")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    names = [arguments.parts] if isinstance(arguments.parts, str) else arguments.parts
    for name in BENCHMARKS if "all" in names else names:
        with tempfile.TemporaryDirectory() as directory:
            BENCHMARKS[name](Bench(arguments.build.resolve(), Path(directory), arguments.seed))


if __name__ == "__main__":
    main()
