"""Usage: python -m pherosweep.thesis DIRECTORY"""

import argparse
from pathlib import Path

from pherosweep.cli import atomic_output, handle_cli_errors
from pherosweep.thesis.published import TABLES
from pherosweep.thesis.rendering import draw_chart, render_tables
from pherosweep.thesis.simulated import ThesisResults


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m pherosweep.thesis",
                                     description="Write the thesis's tables and charts, simulated and published.")
    parser.add_argument("directory", type=Path, help="has NAME.h5 for each sweeps/thesis-*.yaml, and gets the output")
    directory = parser.parse_args().directory
    with handle_cli_errors(parser):
        results = ThesisResults(directory)
        with atomic_output(directory / "tables.md", ["md"]) as temporary_path:
            temporary_path.write_text(render_tables(results), encoding="utf-8")
        for table in TABLES:
            with atomic_output(directory / f"table-{table.number}.png", ["png"]) as temporary_path:
                draw_chart(results, table).savefig(temporary_path, dpi=130)
    print(f"Wrote {directory / 'tables.md'} and {len(TABLES)} charts")


main()
