"""Reads the CSV files that ``pherosweep replay`` writes."""

from __future__ import annotations

import functools
from pathlib import Path

import numpy as np
import pandas as pd

from pherosweep.io.results import FilePath
from pherosweep.numeric import Array, safe_divide

LOCALITIES = ("node_local", "rack_local", "off_rack")


class Replay:
    """The tables of a replay directory, each read on first access."""

    def __init__(self, directory: FilePath) -> None:
        self.directory = Path(directory)
        if not (self.directory / "tasks.csv").is_file():
            raise FileNotFoundError(f"{directory} has no tasks.csv; allowed: a directory that pherosweep replay wrote")

    def table(self, name: str, *columns: str) -> pd.DataFrame:
        """Return ``NAME.csv``, or only some of its columns."""
        path = self.directory / f"{name}.csv"
        try:
            return pd.read_csv(path, usecols=columns or None, dtype={"replicas": str, "resources": str})
        except ValueError as error:
            raise ValueError(f"{path} does not have the format that pherosweep replay writes: {error}") from error

    @functools.cached_property
    def vms(self) -> pd.DataFrame:
        return self.table("vms", "vm", "host", "rack", "role", "disk").set_index("vm")

    @functools.cached_property
    def tasks(self) -> pd.DataFrame:
        return self.table("tasks", "job", "task", "kind", "attempt", "vm", "start", "end", "outcome")

    @functools.cached_property
    def reads(self) -> pd.DataFrame:
        """Each block that a successful map read, with its ``locality``."""
        reads = self.table("reads", "job", "task", "block", "vm", "bytes", "source_vm").astype(np.int64)
        racks = self.vms["rack"].to_numpy()
        reader_vms = reads["vm"].to_numpy()
        source_vms = reads["source_vm"].to_numpy()
        distances = (reader_vms != source_vms).astype(int) + (racks[reader_vms] != racks[source_vms])
        return reads.assign(locality=pd.Categorical.from_codes(distances, LOCALITIES))

    @functools.cached_property
    def colony(self) -> pd.DataFrame:
        return self.table("colony", "decision", "colony", "iteration", "best", "mean")

    def load(self, edges: Array) -> pd.DataFrame:
        """Return the utilisation of the workers' disks, NICs and uplinks between consecutive times in ``edges``.

        Utilisation is relative to the capacity that remains after interference and reservations. Each flow is counted
        at its mean rate.
        """
        workers = self.vms[self.vms["role"] == "worker"]
        resources_by_kind = {
            "disks": set(workers["disk"]),
            "network_cards": {f"host{host}.{direction}" for host in workers["host"] for direction in ("in", "out")},
            "uplinks": {f"rack{rack}.{direction}" for rack in workers["rack"] for direction in ("in", "out")}}
        flows = self.table("flows", "start", "end", "bytes", "resources").dropna()
        flows = flows[flows["end"] > flows["start"]]
        rates = (flows["bytes"] / (flows["end"] - flows["start"])).to_numpy(dtype=float)
        codes, paths = pd.factorize(flows["resources"])
        changes = self.table("resources", "resource", "time", "capacity")
        changes["step"] = changes["capacity"] - changes.groupby("resource")["capacity"].shift(fill_value=0)
        utilisations = {}
        for kind, names in resources_by_kind.items():
            flow_loads = rates * np.array([sum(name in names for name in path.split()) for path in paths])[codes]
            kind_changes = changes[changes["resource"].isin(names)]
            transferred_bytes = _integrate_steps(flows["start"], flow_loads,
                                                 edges) - _integrate_steps(flows["end"], flow_loads, edges)
            utilisations[kind] = safe_divide(transferred_bytes,
                                             _integrate_steps(kind_changes["time"], kind_changes["step"], edges))
        return pd.DataFrame(utilisations, index=pd.Index(edges[:-1], name="time"))


def _integrate_steps(times: pd.Series, steps: Array, edges: Array) -> Array:
    """Integrate, between consecutive ``edges``, a rate that increases by ``steps[i]`` at ``times[i]``."""
    starts, increments = np.asarray(times, dtype=float), np.asarray(steps, dtype=float)
    first_edge = np.searchsorted(edges, starts)
    rate, offset = (np.bincount(first_edge, weights, len(edges) + 1)[:-1].cumsum()
                    for weights in (increments, increments * starts))
    return np.diff(rate * edges - offset)


def load_replay(folder: FilePath) -> Replay:
    return Replay(folder)
