import csv
import io

import numpy as np
import pandas as pd
import pytest

from pherosweep import compare, summarize, to_csv, to_latex, to_markdown
from pherosweep.formatting.units import format_value
from synthetic_data import make_system_runs


def make_runs_in_seconds(**values):
    runs = make_system_runs(**values)
    runs.attrs["units"] = {"job_latency": "s"}
    return runs


def test_markdown_and_latex_include_intervals_and_units():
    table = summarize(make_runs_in_seconds(fair=[7, 9, 11, 13], my_own=[1007, 1009, 1011, 1013]))
    assert to_markdown(table) == ("| system | Job latency | Repeats | Simulations |\n| --- | --: | --: | --: |\n"
                                  "| fair | 10.0 ± 4.1 s | 4 | 4 |\n| my_own | 1,010.0 ± 4.1 s | 4 | 4 |\n")
    assert to_latex(table).splitlines() == [
        r"\begin{tabular}{lrrr}", r"\toprule", r"system & Job latency & Repeats & Simulations \\", r"\midrule",
        r"fair & 10.0 $\pm$ 4.1 s & 4 & 4 \\", r"my\_own & 1,010.0 $\pm$ 4.1 s & 4 & 4 \\", r"\bottomrule",
        r"\end{tabular}"]


def test_change_is_a_percentage():
    table = compare(make_runs_in_seconds(fair=[100] * 4, new=[87, 89, 91, 93]), None, {"system": "fair"})
    assert "| −10.0 ± 4.1 s | −10.0% (−14.1 to −5.9) | 4 | 0.004 | 0.004 | better |" in to_markdown(table)


@pytest.mark.parametrize("column, units, value, text", [
    ("hdfs.block_size", "B", 2**27, "128 MiB"), ("workload.input", "B", 5e9, "5 GB"), ("cache.size", "B", 0, "0 B"),
    ("cluster.nic", "B/s", 1.25e8, "1 Gb/s"), ("cluster.disk", "B/s", 1e8, "100 MB/s"), ("x", "s", 0.25, "0.25 s"),
    ("x", "s", 0.002, "2 ms"), ("x", "s", 86400, "24 h"), ("x", "Hz", 2.4e9, "2.4 GHz"), ("x", "1", 0.123456, "0.1235"),
    ("x", "", np.True_, "true"), ("fair.preemption", "s", np.nan, "unset"), ("aco.ants", "1", None, "–"),
    ("cluster.vm_mix", "", "medium=1", "medium")])
def test_values_are_formatted_as_in_a_sweep_file(column, units, value, text):
    assert format_value(column, units, value) == text


def test_markdown_and_latex_escape_user_text():
    table = pd.DataFrame({"a|b": ["<script>", "x|y\nz", "*[a](b)* _c_ `d` $e$ \\", r"[1] \input{x} 5% & #~^"]})
    assert to_markdown(table).splitlines()[:5] == [
        r"| a\|b |", "| --- |", r"| \<script\> |", r"| x\|y z |", r"| \*\[a\](b)\* \_c\_ \`d\` \$e\$ \\ |"]
    assert to_latex(table).splitlines()[7] == (
        r"{[}1{]} \textbackslash{}input\{x\} 5\% \& \#\textasciitilde{}\textasciicircum{} \\")


def test_csv_keeps_full_precision_and_escapes_formulas():
    names = ["=1+1", "+1", "-1", "@a", " \t=1", 'a;=1,"b"\nc', "<script>"]
    values = np.random.default_rng(0).normal(size=len(names))
    rows = list(csv.reader(io.StringIO(to_csv(pd.DataFrame({"=name": names, "value": values, "none": np.nan})))))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'+1", "'-1", "'@a", "' \t=1", *names[-2:]]
    assert [(float(row[1]), row[2]) for row in rows[1:]] == [(value, "") for value in values]


def test_axis_named_like_a_statistic_gets_a_suffix():
    table = summarize(make_runs_in_seconds(a=[1, 3], b=[5, 7]).rename(columns={"system": "mean"}))
    assert (list(table["mean (axis)"]), list(table["mean"])) == (["a", "b"], [2, 6])
    assert to_markdown(table).startswith("| mean (axis) | Job latency |")


def test_named_index_is_exported_as_a_column():
    assert to_csv(
        make_runs_in_seconds(a=[1, 3]).groupby("system")[["job_latency"]].mean()) == '"system","job_latency"\n"a",2.0\n'
