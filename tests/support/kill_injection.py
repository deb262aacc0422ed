"""Kills a sweep's processes at random times, resumes the sweep, and checks that no saved run is lost."""

import contextlib
import os
import re
import signal
import tempfile
import time
from pathlib import Path

SWEEP = """
repeats: {repeats}
base: {{workload.input: 64 GiB}}
sweep: {{hdfs.replication: [2, 3], scheduler: [fair, fifo]}}
"""


def find_rank_pids(launcher_pid):
    """Return the process id of each rank that has started, by rank."""
    pids_by_rank = {}
    try:
        for thread in Path(f"/proc/{launcher_pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                for entry in Path(f"/proc/{child}/environ").read_bytes().split(b"\0"):
                    if entry.startswith(b"OMPI_COMM_WORLD_RANK="):
                        pids_by_rank[int(entry.split(b"=")[1])] = int(child)
    except OSError:
        pass
    return pids_by_rank


def get_cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def send_signal_to_all(pids, signal_number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal_number)


def kill_process(workspace, process, victim, log):
    """Kill ``victim``. Return the ranks' CPU seconds and saved run count, or None if it is not running."""
    ranks = find_rank_pids(process.pid)
    target = process.pid if victim == "launcher" else ranks.get({"master": 0, "worker": 1}[victim])
    if target is None:
        return None
    # The ranks are suspended during the measurement, since the remaining ones keep running briefly after the kill.
    send_signal_to_all(ranks.values(), signal.SIGSTOP)
    try:
        cpu_seconds = sum(get_cpu_seconds(rank) for rank in ranks.values())
        start_match = re.search(r"runs? to simulate(?: \((\d+) already)?", Path(log).read_text())
        saved_count = workspace.get_status()["done"] - int(start_match[1] or 0) if start_match else 0
        os.kill(target, signal.SIGKILL)
    except OSError:
        return None
    finally:
        send_signal_to_all(ranks.values(), signal.SIGCONT)
    return cpu_seconds, saved_count


def run_kill_test(workspace, kill_count, repeats, max_delay, generator):
    """Return, for each kill, its victim and the CPU seconds per rank that did not end up in a saved run.

    Whenever the sweep finishes, it is compared with an uninterrupted one and restarted.
    """
    workspace.sweep_path.write_text(SWEEP.format(repeats=repeats))
    workspace.run("--overwrite", ranks=2)
    expected, run_time = workspace.get_deterministic_columns(), workspace.load().cpu_time.mean()
    workspace.output_path.unlink()
    losses, cpu_time_by_run, done_count = [], {}, 0
    while len(losses) < kill_count or workspace.output_path.exists():
        victim = ("master", "worker", "launcher")[len(losses) % 3]
        measurement = None
        # The ranks of a killed launcher are not waited for, since resuming must tolerate them.
        with tempfile.NamedTemporaryFile("r+") as log:
            with workspace.start(*workspace.make_run_command("--threads", 1, ranks=2), stdout=log) as process:
                if len(losses) < kill_count:
                    time.sleep(generator.uniform(0, max_delay))
                    measurement = kill_process(workspace, process, victim, log.name) if process.poll() is None else None
            assert measurement or process.returncode == 0, Path(log.name).read_text()
        previous_done_count = done_count
        if workspace.output_path.exists():
            runs = workspace.load_partial().dropna(subset=["cpu_time"])
            # A run that was simulated again would have another CPU time.
            assert all(cpu_time_by_run.setdefault(run, cpu) == cpu for run, cpu in zip(runs.run, runs.cpu_time))
            done_count = workspace.get_status()["done"]
        if measurement:
            cpu_seconds, saved_count = measurement
            assert done_count >= previous_done_count + saved_count
            losses.append((victim, (cpu_seconds - saved_count * run_time) / 2))
        else:
            assert workspace.get_deterministic_columns() == expected
            assert workspace.list_files() == ["out.h5", "sweep.yaml"]
            workspace.output_path.unlink()
            cpu_time_by_run, done_count = {}, 0
    return losses
