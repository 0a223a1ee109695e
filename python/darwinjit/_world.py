"""A world that Python steps, reads and edits."""

from __future__ import annotations

import contextlib
import numbers
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from . import _native
from ._arguments import FilePath, Settings, assignments, count, optional_count, source, toml
from ._dna import Bot, Dna, is_file, to_dna
from ._results import Columns

Ids = int | Iterable[int] | None
Engine = Literal["auto", "threaded", "native", "reference"]


def _ids(ids: Ids) -> list[int] | None:
    if ids is None:
        return None
    listed: list[Any] = [ids] if isinstance(ids, numbers.Number | int) else list(ids)
    if any(isinstance(id, bool | np.bool_) for id in listed):
        raise TypeError('ids must be whole numbers and no mask; write bots["id"][mask]')
    return [count("an id", id, 1) for id in listed]


def _as_events_take(keys: Mapping[str, object]) -> str:
    return "".join(f"{key} = {toml(value)}\n" for key, value in keys.items() if value is not None)


class World:
    """A running world, with all the islands of its scenario.

    `scenario` is a scenario's file or its text, a `.sim` file, or a list of a scenario and bot files as `darwinjit run`
    takes them. Without one it is the built-in ecosystem. `set` overrides keys, as in `{"sun.energy": 20}`. `out` starts
    `record` at once. The engine and the threads never change a result.

    Every edit joins `scenario` as an event, so `darwinjit run` repeats the whole run from that. An edit that is refused
    raises `ValueError` and changes nothing. It is made on every island, unless it names one.
    """

    def __init__(
        self,
        scenario: FilePath | Iterable[FilePath] | None = None,
        *,
        seed: int | None = None,
        set: Settings | None = None,
        out: FilePath | None = None,
        engine: Engine = "auto",
        threads: int | None = None,
    ) -> None:
        self._native = _native.World(source(scenario, seed, set), engine, optional_count("threads", threads))
        if out is not None:
            self.record(out)

    @classmethod
    def _of(cls, native: _native.World) -> World:
        world = cls.__new__(cls)
        world._native = native
        return world

    @classmethod
    def load(
        cls, path: FilePath, *, record: bool = False, engine: Engine = "auto", threads: int | None = None
    ) -> World:
        """Open a checkpoint, a run's folder or a `.sim` file. With `record`, a run goes on in its own folder."""
        return cls._of(_native.World.load(path, record, engine, optional_count("threads", threads)))

    def save(self, path: FilePath) -> None:
        """Write a checkpoint, which `World.load` and `darwinjit resume` take."""
        self._native.save(path)

    def copy(self) -> World:
        """An equal world that goes its own way, and is not recorded."""
        return self._of(self._native.copy())

    def record(self, folder: FilePath, *, stats_every: int = 100) -> World:
        """Record from now on, as `darwinjit run --out` does, until `close` or the end of a `with` block."""
        self._native.record(folder, count("stats_every", stats_every, 1))
        return self

    def close(self) -> Path | None:
        """End a recording: save, and write the report, the phylogeny and the genomes. Gives the folder."""
        return self._native.stop_recording()

    def step(self, cycles: int = 1) -> None:
        """Run so many cycles. Other threads run meanwhile, and Ctrl-C stops it between two cycles."""
        self._native.step(count("cycles", cycles))

    def watch(
        self, cycles: int | None = None, *, paused: bool = False, port: int | None = None, open_browser: bool = True
    ) -> None:
        """Run in the viewer, for so many cycles or until Ctrl-C. What you do on the page stays done."""
        with contextlib.suppress(KeyboardInterrupt):
            self._native.watch(2**64 - 1 if cycles is None else count("cycles", cycles), port, paused, open_browser)

    @property
    def cycle(self) -> int:
        """The cycles completed."""
        return self._native.cycle()

    @property
    def state_hash(self) -> str:
        """A digest of all that can affect the future. It is the command's, for the same scenario, seed and cycle."""
        return self._native.state_hash()

    @property
    def population(self) -> int:
        """The living bots on all islands."""
        return sum(self._native.populations())

    @property
    def species(self) -> dict[str, int]:
        """The living bots of each species, on all islands."""
        counts: Counter[str] = Counter()
        for name, living in self._native.species():
            counts[name] += living
        return dict(counts)

    @property
    def islands(self) -> int:
        """The number of its islands."""
        return len(self._native.populations())

    @property
    def field_size(self) -> tuple[float, float]:
        """The width and the height of the field."""
        width, height = self._native.field_size()
        return width, height

    @property
    def scenario(self) -> str:
        """The text of a scenario that repeats the run, with every edit so far."""
        return self._native.scenario()

    def bots(self, *columns: str | Sequence[str], island: int = 0, corpses: bool = False) -> Columns:
        """The living bots in order of id: `id`, `species`, `x`, `y`, `energy`, `age`, `lineage` and more.

        Name columns to get only those. The columns of `behaviour` can be named too, and so can cells, as in ".eye5".
        """
        names = [name for given in columns for name in ([given] if isinstance(given, str) else given)]
        return self._native.columns(count("island", island), names or _native.World.column_names(False), corpses)

    def behaviour(self, *, island: int = 0) -> Columns:
        """What each living bot has done in its life: `shots_fired`, `distance`, `children`, `kills` and more."""
        return self.bots("id", "species", _native.World.column_names(True), island=island)

    def cells(self, *cells: str | int, island: int = 0) -> Columns:
        """The `id` of each living bot, and its value in each of these cells, which are given by name or by address."""
        names = {str(cell): f".{str(cell).lstrip('.')}" for cell in cells}
        table = self.bots("id", list(names.values()), island=island)
        return {"id": table["id"], **{cell: table[name] for cell, name in names.items()}}

    def dna(self, id: int, *, island: int = 0) -> Dna:
        """The genome of one bot."""
        return Dna._of(self._native.bot(count("island", island), count("id", id))[0])

    def ties(self, id: int, *, island: int = 0) -> list[int]:
        """The ids of the bots that one bot is tied to."""
        return self._native.bot(count("island", island), count("id", id))[1]

    def memory(self, id: int, *, island: int = 0) -> dict[int, int]:
        """The cells of one bot that are not 0, by address."""
        return dict(self._native.bot(count("island", island), count("id", id))[2])

    def edit(self, **keys: object) -> None:
        """Make any edit, by the keys of an `[[event]]`, as in `edit(every=1000, add="hunter", count=5)`."""
        self._native.edit(_as_events_take(keys))

    def set(self, settings: Settings, *, island: int | None = None) -> None:
        """Change settings or species, as in `{"sun.energy": 20, "species.alga.mutation.enabled": False}`."""
        self.edit(set=settings, island=island)

    def add(
        self,
        bot: Bot,
        *,
        name: str | None = None,
        count: int = 5,
        at: tuple[float, float] | None = None,
        region: Sequence[float] | None = None,
        island: int | None = None,
        **species: object,
    ) -> None:
        """Bring in founders: of a species that the world has, or of a new one from DNA, a bot file or a `.dbo` file.

        They stand around `at`, or anywhere in `region`. Further arguments are keys of the new species, as in `plant=True`.
        """
        x, y = (None, None) if at is None else at
        keys = {"count": count, "x": x, "y": y, "region": region, "island": island}
        if isinstance(bot, str) and name is None and not species and bot in self.species:
            self.edit(add=bot, **keys)
        elif not isinstance(bot, Dna) and is_file(bot):
            self._native.add_file(bot, 0, assignments({**keys, "species": {"name": name, **species}}))
        elif name is None:
            raise ValueError(f"{bot!r:.60} is no species of this world and no bot file; a new species needs name=")
        else:
            text = bot if isinstance(bot, str) else str(to_dna(bot))
            self.edit(species={"name": name, "dna": text, **species}, **keys)

    def remove_species(self, name: str, *, island: int | None = None) -> None:
        """Remove a species, and those that have split off from it. It is not replanted."""
        self.edit(remove=name, island=island)

    def kill(
        self,
        ids: Ids = None,
        *,
        species: str | None = None,
        region: Sequence[float] | None = None,
        share: float | None = None,
        organisms: bool | None = None,
        descendants: bool | None = None,
        island: int | None = None,
    ) -> None:
        """Take out the bots that meet all that is given. `region` is left, top, right and bottom, from 0 to 1."""
        chosen = {"ids": _ids(ids), "species": species, "region": region, "share": share}
        if all(value is None for value in chosen.values()):
            raise ValueError("say which bots to kill; share=1 kills all")
        if chosen["ids"] != []:
            self.edit(kill={**chosen, "organisms": organisms, "descendants": descendants}, island=island)

    def change(
        self,
        ids: Ids = None,
        *,
        to: tuple[float, float] | None = None,
        energy: float | None = None,
        body: float | None = None,
        cells: Mapping[str | int, int] | None = None,
        dna: Bot | None = None,
        new_species: str | None = None,
        island: int | None = None,
        **keys: object,
    ) -> None:
        """Move bots, set their energy, body or cells, replace their DNA, or make them a new species.

        Further arguments choose the bots as in `kill`, or are other keys of an event's `change`.
        """
        (x, y), listed = (None, None) if to is None else to, _ids(ids)
        text = None if dna is None else str(to_dna(dna))
        memory = None if cells is None else {str(cell).lstrip("."): value for cell, value in cells.items()}
        changes = {"x": x, "y": y, "energy": energy, "body": body, "memory": memory, "dna": text}
        if listed != []:
            self.edit(change={"ids": listed, **changes, "new_species": new_species, **keys}, island=island)

    def add_obstacle(self, x: float, y: float, width: float, height: float, **keys: object) -> None:
        """Add a wall with this left side, top side, width and height."""
        self.edit(obstacle={"x": x, "y": y, "width": width, "height": height, **keys})

    def add_teleporter(self, x: float, y: float, width: float, height: float, **keys: object) -> None:
        """Add a teleporter in the same way."""
        self.edit(teleporter={"x": x, "y": y, "width": width, "height": height, **keys})

    def add_zone(
        self, x: float, y: float, width: float, height: float, *, light: float = 1, cost_multiplier: float = 1
    ) -> None:
        """Add a zone with its own factors on light and on prices."""
        sides = {"x": x, "y": y, "width": width, "height": height}
        self.edit(zone={**sides, "light": light, "cost_multiplier": cost_multiplier})

    def remove_obstacles(self, *places: int) -> None:
        """Remove the obstacles at these places in the world's list, counted from 1, or all of them."""
        self.edit(remove_obstacles=places or "all")

    def remove_teleporters(self, *places: int) -> None:
        """The same for teleporters."""
        self.edit(remove_teleporters=places or "all")

    def remove_zones(self, *places: int) -> None:
        """The same for zones."""
        self.edit(remove_zones=places or "all")

    def __enter__(self) -> World:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        # A recording that nobody has closed would lose the cycles since its last checkpoint.
        if hasattr(self, "_native"):
            self.close()

    def __copy__(self) -> World:
        return self.copy()

    def __deepcopy__(self, _: object) -> World:
        return self.copy()

    def __repr__(self) -> str:
        return f"<World at cycle {self.cycle:,} with {self.population:,} bots>"

    def _repr_html_(self) -> str:
        return self._native.picture(0)
