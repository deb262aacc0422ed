"""Usage: python -m pherosweep.plot RESULTS.h5 -o PLOT.png"""

import argparse
from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase

from pherosweep.cli import atomic_output, handle_cli_errors
from pherosweep.io.results import load
from pherosweep.plot.sweep_overview import DEFAULT_METRICS, overview


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m pherosweep.plot", description="Plot a sweep's results.")
    parser.add_argument("results", help="a results file")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the image file: .png, .pdf or .svg")
    parser.add_argument("--metrics", nargs="+", default=DEFAULT_METRICS, help="one row of panels for each")
    parser.add_argument("--by", help="the column whose values get a colour each")
    arguments = parser.parse_args()
    with handle_cli_errors(parser), atomic_output(arguments.output,
                                                  FigureCanvasBase.get_supported_filetypes()) as temporary_path:
        figure = overview(load(arguments.results), arguments.metrics, arguments.by)
        figure.savefig(temporary_path, format=temporary_path.suffix[1:] or "png", dpi=130)
    print(f"Wrote {arguments.output}")


main()
