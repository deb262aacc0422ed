"""The results in G. Singh, "Enhancing Performance of Task Tracker for Hadoop in Heterogeneous Environment" (2022)."""

from __future__ import annotations

from dataclasses import dataclass

MEBIBYTE = 2.0**20
JOBS = ("wordcount", "wordmean", "wordmedian", "kmean")
# Replication, and blocks in a split.
CONFIGURATIONS = ((3, 1), (3, 2), (3, 3), (3, 4), (3, 8), (6, 4), (6, 8))


@dataclass(frozen=True)
class ThesisTable:
    """A table of the thesis. ``metric`` is the results column that measures the same quantity."""

    number: str
    title: str
    metric: str
    published_values: dict[str, tuple[float, ...]]
    rows: str = "configurations"  # or "jobs", or "batch"
    unit: float = 1

    @property
    def system(self) -> str:
        """The system that the thesis proposes in this table."""
        return "idlaco" if self.rows == "configurations" else "pbdbp"


TABLES = (
    ThesisTable("3.3", "Non-local executions", "nnle", rows="jobs", published_values={
        "fair": (29, 12, 73, 112), "rws": (28, 41, 49, 69), "hmjs": (5, 21, 38, 18), "pbdbp": (8, 2, 31, 10)}),
    ThesisTable("3.4", "Job latency (s)", "latency", rows="jobs", published_values={
        "fair": (272, 219, 573, 780), "rws": (219, 223, 380, 690), "hmjs": (189, 172, 332, 492),
        "pbdbp": (161, 148, 221, 279)}),
    ThesisTable("3.5", "Makespan (s)", "makespan", rows="batch", published_values={
        "fair": (1189,), "rws": (829,), "hmjs": (489,), "pbdbp": (396,)}),
    ThesisTable("4.6", "Non-local executions", "nnle", {
        "fair": (1290, 3456, 4082, 4929, 6429, 5902, 6320),
        "holistic": (1023, 2659, 3769, 4721, 5782, 4100, 6129),
        "idlaco": (732, 2245, 3290, 3921, 5230, 3890, 5743)}),
    ThesisTable("4.7", "Map latency (s)", "map_latency", {
        "fair": (7.5, 15.2, 24.7, 31.9, 53, 37.5, 46),
        "holistic": (7.4, 15.4, 22.1, 27.9, 48, 37, 43),
        "idlaco": (7, 11.2, 16.3, 24.3, 39, 33.4, 38.5)}),
    ThesisTable("4.8", "Job latency (s; the thesis gives no unit)", "job_latency", {
        "fair": (13, 21, 34, 47, 62, 51, 59),
        "holistic": (12.9, 19.8, 29, 39.3, 57, 50, 58.2),
        "idlaco": (11.1, 18, 26, 33, 49, 45, 49)}),
    ThesisTable("4.9", "Non-local reads (MiB)", "abc", unit=MEBIBYTE, published_values={
        "fair": (165120, 442368, 522496, 630912, 822912, 755456, 808960),
        "holistic": (129408, 364864, 471808, 566400, 746176, 626688, 772032),
        "idlaco": (93696, 287360, 421120, 501888, 669440, 497920, 735104)}),
    ThesisTable("4.10a", "Reads within a rack (MiB)", "abc_rack", unit=MEBIBYTE, published_values={
        "fair": (49469, 66879, 55257, 68734, 43836, 69168, 57452),
        "holistic": (56066.5, 81003.5, 76234.5, 74764.5, 84779.5, 98984, 90667.5),
        "idlaco": (62664, 95128, 97212, 80795, 125723, 128800, 123883)}),
    ThesisTable("4.10b", "Reads across racks (MiB)", "abc_cross_rack", unit=MEBIBYTE, published_values={
        "fair": (115651, 375489, 467239, 562178, 779076, 686288, 751508),
        "holistic": (73341.5, 283860.5, 395573.5, 491635.5, 661396.5, 527704, 681364.5),
        "idlaco": (31032, 192232, 323908, 421093, 543717, 369120, 611221)}),
)
