"""Genomes."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from . import _native
from ._arguments import FilePath, count


class Finding(NamedTuple):
    """A mistake that `Dna.check` has found."""

    lint: str
    message: str
    line: int
    fix: str | None


class Dna:
    """A genome, from the text of a bot file. Two are equal if they have the same tokens.

    >>> hunter = Dna("cond *.eye5 0 > start -1 .shoot store stop")
    >>> hunter.run({"eye5": 40})["shoot"]
    -1
    >>> print(hunter.explain().strip())
    gene 1:
        if eye5 > 0: shoot = -1
    """

    def __init__(self, text: str) -> None:
        self._native = _native.Dna(text)

    @classmethod
    def _of(cls, native: _native.Dna) -> Dna:
        dna = cls.__new__(cls)
        dna._native = native
        return dna

    @classmethod
    def load(cls, path: FilePath) -> Dna:
        """Read a bot file. Of a `.dbo` organism it takes the first bot."""
        return cls._of(_native.Dna.load(path))

    def save(self, path: FilePath) -> None:
        """Write a bot file that DarwinBots loads too."""
        with open(path, "w", encoding="utf-8", newline="") as file:
            file.write(self._native.export())

    @property
    def tokens(self) -> list[str]:
        """Its words, without the closing `end`."""
        return str(self).split()

    @property
    def genes(self) -> int:
        """The number of its genes."""
        return self._native.genes()

    def run(
        self, memory: Mapping[str | int, int] | None = None, *, cycles: int = 1, seed: int = 1
    ) -> dict[str | int, int]:
        """Run it alone on these cells, and give the cells that are not 0 afterwards, by name or else by address."""
        cells = {str(cell): count(f"cell {cell}", value, -32000, 32000) for cell, value in (memory or {}).items()}
        after = self._native.run(cells, count("cycles", cycles), count("seed", seed))
        return {name or address: value for address, name, value in after}

    def check(self) -> list[Finding]:
        """The mistakes that `darwinjit check` finds in its text."""
        return [Finding(**finding) for finding in json.loads(self._native.check())]

    def explain(self) -> str:
        """What it does, as readable rules."""
        return self._native.explain()

    def simplify(self, *, keep_identity: bool = False) -> Dna:
        """The same genome without its junk. `keep_identity` keeps its signature and the numbers of its genes."""
        return self._of(self._native.simplify(keep_identity))

    def mutate(self, seed: int = 1, *, mutations: int = 1) -> Dna:
        """A copy with so many mutations, by the operators of birth in their default proportions."""
        return self._of(self._native.mutate(count("seed", seed), count("mutations", mutations)))

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        return f"Dna({' '.join(self.tokens)!r})"

    def __len__(self) -> int:
        return len(self.tokens)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dna) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[type[Dna], tuple[str]]:
        return Dna, (str(self),)


Bot = Dna | FilePath


def is_file(bot: Bot) -> bool:
    """A path names a file, and so does text on one line that ends in `.txt` or `.dbo`. Any other text is DNA."""
    return (
        isinstance(bot, os.PathLike)
        or isinstance(bot, str)
        and "\n" not in bot
        and bot.lower().endswith((".txt", ".dbo"))
    )


def to_dna(bot: Bot) -> Dna:
    if isinstance(bot, Dna):
        return bot
    if not isinstance(bot, str | os.PathLike):
        raise TypeError(f"a bot is a Dna, its text or the path of its file, not {bot!r}")
    return Dna.load(bot) if is_file(bot) else Dna(str(bot))
