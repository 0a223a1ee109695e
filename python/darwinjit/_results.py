"""The tables in the folder of a run, a sweep, an assay or a league."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import FilePath, count
from ._dna import Dna

Columns = dict[str, NDArray[Any]]
"""A table: the name of each column, and its values. `pandas.DataFrame` takes it as it is."""

_NAMES = {"source", "killer_species", "state_hash", "edits", "change", "word", "label", "bot_a", "bot_b", "winner"}


def _column(name: str, cells: list[str], is_text: bool) -> NDArray[Any]:
    if not is_text and name not in _NAMES:
        if cells and set(cells) <= {"true", "false"}:
            return np.array([cell == "true" for cell in cells])
        for convert in (int, lambda cell: float(cell or "nan")):
            try:
                return np.array([convert(cell) for cell in cells])
            except ValueError:
                continue
    # The apostrophe keeps a spreadsheet from taking the text for a formula.
    plain = (cell[1:] if cell[:1] == "'" and cell[1:].lstrip()[:1] in set("=+-@") else cell for cell in cells)
    return np.array(list(plain), dtype=object)


def _read(lines: Iterable[str]) -> Columns:
    csv.field_size_limit(2**30)
    header, *rows = list(csv.reader(lines)) or [[]]
    # A run that is going on may be in the middle of its last row.
    rows = [row for row in rows if len(row) == len(header)]
    # In the statistics of a whole world, `species` counts them.
    is_text = [name == "species" and "plants" not in header for name in header]
    return {name: _column(name, [row[place] for row in rows], is_text[place]) for place, name in enumerate(header)}


class Results:
    """The folder of a run, a sweep, an assay or a league."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder)
        if not self.folder.is_dir():
            raise FileNotFoundError(f"there is no folder {self.folder}")

    @property
    def tables(self) -> list[str]:
        """The names of its CSV files, such as `stats` and `behaviour`."""
        return sorted(path.stem for path in self.folder.glob("*.csv"))

    def table(self, name: str) -> Columns:
        """One of those files. An empty cell among numbers is NaN."""
        if name not in self.tables:
            raise ValueError(f"{self.folder} has no table {name!r}; it has {', '.join(self.tables) or 'none'}")
        with open(self.folder / f"{name}.csv", encoding="utf-8-sig", newline="") as file:
            return _read(file)

    def genomes(self) -> dict[str, Dna]:
        """The leading genomes, by the names of their files, the best first."""
        return {path.stem: Dna.load(path) for path in sorted(self.folder.glob("genomes/*.txt"))}

    def phylogeny(self, species: str | None = None) -> Columns:
        """A run's lineages in the ALife standard: all of them, or those of one species."""
        return _read(io.StringIO(_native.phylogeny(self.folder, species, False), newline=""))

    def newick(self, species: str | None = None) -> str:
        """The same as a Newick tree, with branches in cycles."""
        return _native.phylogeny(self.folder, species, True)

    def line_of_descent(self, lineage: int) -> list[tuple[int, int, Dna]]:
        """The id, the cycle of origin and the DNA of each lineage from the founder down to this one."""
        line = _native.line_of_descent(self.folder, count("lineage", lineage))
        return [(id, cycle, Dna._of(dna)) for id, cycle, dna in line]

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"
