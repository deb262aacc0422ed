import numpy as np
import pytest
from scipy import stats

from pherosweep.thesis.published import TABLES
from pherosweep.thesis.simulated import Estimate, compute_mean_reduction, estimate_gain, evaluate_claim


def test_published_tables_give_the_averages_that_the_thesis_states():
    stated = {"3.3": 76, "3.4": 49.7, "3.5": 66.69, "4.6": 25.72, "4.7": 20.64, "4.8": 18.84, "4.9": 25.72,
              "4.10a": -78.7, "4.10b": 38.98}
    for table in TABLES:
        treatment, fair = (np.array(table.published_values[system], dtype=float)[:, None]
                           for system in (table.system, "fair"))
        assert compute_mean_reduction(treatment, fair) == pytest.approx(stated[table.number], abs=0.1), table.number


def test_gain_over_a_constant_baseline_has_students_interval():
    treatment = np.array([[70.0, 80, 75, 95]])
    assert estimate_gain(treatment,
                         np.full((1, 4), 100.0)) == pytest.approx((20, stats.t.ppf(0.975, 3) * stats.sem(treatment[0])))
    assert estimate_gain(treatment, np.full((1, 4), 100.0), reference=treatment + 5) == pytest.approx((5, 0))
    assert estimate_gain(treatment / 2, treatment) == pytest.approx((50, 0))


def test_claim_evaluation_follows_from_the_interval():
    assert [evaluate_claim(Estimate(value, 2), 20) for value in (19, 17, 1, -30)] == [
        "holds", "direction only", "fails", "fails"]
    assert evaluate_claim(Estimate(-10, 2), -20) == "direction only"


def test_sweeps_give_every_table_and_chart(workspace):
    for sweep in (workspace.root / "sweeps").glob("thesis-*.yaml"):
        smaller = "workload.input=8 GiB" if "idlaco" in sweep.name else "hdfs.block_size=4 GiB"
        workspace.call(workspace.program, "run", sweep, "-o", f"{sweep.stem}.h5", "--set", "repeats=2", "--set",
                       smaller)
    workspace.run_python("-m", "pherosweep.thesis", ".")
    page = (workspace.directory / "tables.md").read_text(encoding="utf-8")
    assert all(f"Table {table.number}:" in page and (workspace.directory / f"table-{table.number}.png").exists()
               for table in TABLES)

    workspace.output_path = workspace.directory / "thesis-pbdbp.h5"
    runs = workspace.load()
    mean = runs.makespan[runs.system == "hmjs"].mean()
    assert f"| {mean:,.0f} ± " in next(line for line in page.splitlines() if line.startswith("| all four"))
