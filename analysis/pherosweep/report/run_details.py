"""The report's sections on run status, statistical method and reproduction."""

from __future__ import annotations

import json
import re
import shlex
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from pherosweep.formatting.text import format_count, join_with_and, truncate_middle
from pherosweep.report.blocks import (Block, Collapsible, Paragraph, format_code, format_html, join_html, make_data_uri,
                                      make_table_block)
from pherosweep.report.context import ReportContext
from pherosweep.stats.inference import DEFAULT_CONFIDENCE

MAX_ERRORS = 10
MAX_FILE_LENGTH = 100_000
PROVENANCE_ATTRIBUTES = ("format_version", "version", "commit", "source_hash", "sweep_file", "sweep_name",
                         "sweep_folder", "included_file", "overrides", "working_directory", "input_hashes",
                         "slurm_job_ids", "axes")


def _join_command(*arguments: object) -> str:
    return shlex.join(map(str, arguments))


def _format_path_argument(path: object) -> str:
    """Prefix ``path`` with "./" if it would be parsed as an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)


def describe_sweep(context: ReportContext) -> str:
    runs, study = context.runs, context.study
    axes = [f"{', '.join(axis.names)} ({axis.points.size:,})" for axis in study.axes]
    simulation_count = (study.has_status("ok")[study.simulation_groups.get_first_indices()]).sum()
    qualifier = "up to " if (runs["status"] == "dropped").any() else ""
    return (f"{format_count(study.combination_count, 'combination')} × "
            f"{qualifier}{format_count(study.repeats.size, 'repeat')}; "
            f"{format_count(int(simulation_count), 'distinct simulation')} finished."
            + (f" Swept: {truncate_middle(' × '.join(axes), 600)}." if axes else ""))


def make_unfinished_warnings(context: ReportContext) -> list[Block]:
    counts, row_count = context.runs["status"].value_counts(), len(context.runs)
    texts = {"pending": "{} of {} rows have not run yet, so the answer may change.",
             "failed": '{} of {} rows <a href="#failed-runs">failed</a>. Means omit them; they count as undone work.'}
    return [Paragraph(format_html(text, f"{counts[status]:,}", f"{row_count:,}"), "warning")
            for status, text in texts.items() if status in counts]


def make_failure_blocks(context: ReportContext) -> list[Block]:
    study = context.study
    is_failed = (context.runs["status"] == "failed").to_numpy(dtype=bool)
    if not is_failed.any():
        return []
    failed = context.runs.loc[is_failed, ["run", "error"]]
    # Errors that differ only in their numbers have one cause.
    causes = {error: re.sub(r"\d[\d.,e+]*", "0", error) for error in failed["error"].unique()}
    frame = failed.groupby(failed["error"].map(causes).rename("cause"), sort=False).agg(
        Rows=("run", "size"), run=("run", "first"), Error=("error", "first")).sort_values("Rows", ascending=False)
    combinations = np.unique(study.combinations.codes[is_failed])
    common_values = [format_code(f"{name} = {study.format_labels([name], combinations[:1])[0]}") for axis in study.axes
                     for name in axis.names if study.get_factor(name).take(combinations).size == 1]
    return [Paragraph(format_html("Every failed row has {}.", join_html(common_values)) if common_values else ""),
            make_table_block(frame.reset_index(drop=True), "failures", "Each cause, with its first run.", MAX_ERRORS),
            Paragraph(_join_command("pherosweep", "replay", _format_path_argument(context.options.results), "--run",
                                    failed["run"].iloc[0], "-o", "failure"), "code")]


def make_method_blocks(context: ReportContext) -> list[Block]:
    confidence = f"{100 * context.options.confidence:g}%"
    texts = [f"A figure after ± is the half-width of Student's {confidence} interval. Each repeat gives every setting "
             "the same cluster and noise, so the repeat is the independent unit, and settings are compared on the "
             "repeats that both have. Rows that share a simulation count once.",
             "Comparisons are widened by Bonferroni's rule, and the gain over the baseline is widened for every "
             "setting that could have won. The winner's own mean is not, so where the field is close it flatters a "
             "little. To confirm it, run the leaders again with another seed.",
             "Intervals cover the noise of the simulation, and not the model's distance from a real cluster."]
    if (context.runs["status"] == "dropped").any():
        texts.append("The sweep chose how many repeats to run by their results, so intervals cover the truth somewhat "
                     "less often than stated.")
    return [Paragraph(text, "note") for text in texts]


def _make_file_blocks(heading: str, name: str, text: str, attribute: str, results: str) -> list[Block]:
    if len(text) > MAX_FILE_LENGTH:
        script = f"import h5py, sys; print(h5py.File(sys.argv[1], locking=False).attrs[{attribute!r}], end='')"
        return [Paragraph(f"{heading} is too long to show. This prints it:"),
                Paragraph(_join_command("python3", "-c", script, results), "code")]
    link = format_html('<a download="{}" href="{}">{}</a>', name, make_data_uri(text, "text/plain"), format_code(name))
    return [Paragraph(format_html("{}, {}:", heading, link)), Paragraph(text.rstrip("\n"), "code")]


def _make_report_command(context: ReportContext, results: str) -> list[str]:
    options = context.options
    arguments = ["pherosweep-report", results]
    for name in ("metric", "goal", "against"):
        arguments += [f"--{name}={getattr(options, name)}"] if getattr(options, name) else []
    arguments += [f"--baseline={name}={value}" for name, value in options.baseline.items()]
    arguments += [] if options.confidence == DEFAULT_CONFIDENCE else [f"--confidence={options.confidence:g}"]
    return arguments + ([] if options.given is None else ["--given", *options.given])


def make_reproduction_blocks(context: ReportContext) -> list[Block]:
    attributes, options = context.study.file_attributes, context.options
    results = _format_path_argument(options.results)
    name = PurePosixPath(attributes["sweep_name"]).name
    overrides = [argument for override in json.loads(attributes["overrides"]) for argument in ("--set", override)]
    rerun_path = _format_path_argument(f"{Path(options.results).stem}-again.h5")
    blocks = [Paragraph(format_html("pherosweep {}, commit {}, wrote this file with seed {}. The same source gives the "
                                    "same bits on any number of ranks.",
                                    attributes["version"], format_code(attributes["commit"]), attributes["seed"])),
              *_make_file_blocks("The sweep", name, attributes["sweep_file"], "sweep_file", results)]
    if "included_file" in attributes:
        blocks += _make_file_blocks("The file to save under the name that its include gives", "included.yaml",
                                    attributes["included_file"], "included_file", results)
    blocks += [
        Paragraph("To run it and write this page:"),
        Paragraph(f"{_join_command('pherosweep', 'run', _format_path_argument(name), '-o', rerun_path, *overrides)}\n"
                  f"{_join_command(*_make_report_command(context, rerun_path))}", "code")]
    if context.has_metric(context.metric):
        run = context.ranking.configurations.get_run_column(np.array([context.ranking.best]))["run"][0]
        run_description = "a run of the best setting" if context.ranking.configurations.size > 1 else "a run"
        report = _make_report_command(context, results)
        blocks += [Paragraph(f"To see {run_description} in detail, and add its timeline here:"),
                   Paragraph(f"{_join_command('pherosweep', 'replay', results, '--run', run, '-o', f'run{run}')}\n"
                             f"{_join_command(*report[:2], '--replay', f'run{run}', *report[2:])}", "code")]
    blocks += [Paragraph("The Python under each figure draws it again, for a paper, after this:"),
               Paragraph(f"import pherosweep\nfrom pherosweep import plot\n\npath = {str(options.results)!r}\n"
                         "runs = pherosweep.load(path)", "code")]
    inputs = json.loads(attributes["input_hashes"])
    if inputs:
        directories = join_with_and(sorted({attributes["sweep_folder"], attributes["working_directory"]}))
        blocks.append(make_table_block(pd.DataFrame({"Input file": list(inputs), "XXH3 hash": list(inputs.values())}),
                                       caption=f"Paths start from {directories}."))
    for heading, is_parameter in (("Every parameter", True), ("Sources and origin", False)):
        values = {key: str(value) for key, value in attributes.items() if not key.endswith("_file") and str(value)
                  and key.startswith(PROVENANCE_ATTRIBUTES) != is_parameter}
        blocks.append(
            Collapsible(heading, [make_table_block(pd.DataFrame({"Name": list(values), "Value": list(values.values())}),
                                                   max_rows=len(values))]))
    return blocks
