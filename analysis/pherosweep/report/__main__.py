"""Usage: pherosweep-report RESULTS.h5 [-o REPORT.html]"""

from __future__ import annotations

import argparse
from pathlib import Path

from pherosweep.cli import atomic_output, handle_cli_errors
from pherosweep.report import ReportOptions, render_report
from pherosweep.stats.inference import DEFAULT_CONFIDENCE


def parse_assignment(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"{text!r} has no value; allowed: name=value, such as scheduler=fair")
    return name.strip(), value.strip()


def parse_fraction(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="pherosweep-report", description="Write one HTML page about a sweep's "
                                     "results: the best setting, whether that is more than noise, and what matters.")
    parser.add_argument("results", type=Path, help="a results file, which may still be running")
    parser.add_argument("-o", "--output", type=Path, help="the page; default: the file's name with .html")
    parser.add_argument("--metric", help="what to rank by; default: the metric of the sweep's race or stopping rule, "
                                         "or else job_latency")
    parser.add_argument("--goal", choices=("min", "max"), help="default: max for utilisation, fairness and the like")
    parser.add_argument("--against", metavar="METRIC", help="the metric to trade it off against")
    parser.add_argument("--baseline", type=parse_assignment, action="append", default=[], metavar="NAME=VALUE",
                        help="what to compare with; default: fair, and each other axis's first value")
    parser.add_argument("--given", nargs="*", metavar="AXIS", help="the axes that are conditions and not choices; "
                        "default: those of the workload, the faults and the hardware")
    parser.add_argument("--confidence", type=parse_fraction, default=DEFAULT_CONFIDENCE, help="default: 95%%")
    parser.add_argument("--replay", type=Path, metavar="DIR", help="add the timeline of a run, from pherosweep replay")
    options = vars(parser.parse_args())
    options["baseline"] = dict(options["baseline"])
    with handle_cli_errors(parser):
        results = options["results"]
        output = options.pop("output") or results.parent / f"{results.stem}.html"
        with atomic_output(output, ("html", "htm")) as temporary_path:
            temporary_path.write_text(render_report(ReportOptions(**options)), encoding="utf-8", errors="replace")
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
