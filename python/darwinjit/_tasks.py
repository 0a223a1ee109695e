"""Tasks that play many worlds, on all cores. Ctrl-C stops each of them, after it has saved its work."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from . import _native
from ._arguments import FilePath, Settings, assignments, optional_count, source, toml
from ._dna import Bot, Dna, is_file, to_dna
from ._results import Results


def _counts(**values: object) -> dict[str, int | None]:
    return {name: optional_count(name, value) for name, value in values.items()}


def fight(
    *bots: Bot | Mapping[str, Bot],
    rounds: int | None = None,
    seed: int | None = None,
    league_class: str = "f1",
    cycle_cap: int | None = None,
    set: Settings | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Play an F1 match, and give what `darwinjit fight --json` prints: the `winner`, the `wins` and the `rounds`.

    A bot from a file is named after that. A dictionary gives names to others, which are else `bot 1`, `bot 2` and so on.
    """
    fighters: list[tuple[str, _native.Dna] | FilePath] = []
    for bot in bots:
        if isinstance(bot, Mapping):
            fighters += [(name, to_dna(dna)._native) for name, dna in bot.items()]
        elif not isinstance(bot, Dna) and is_file(bot):
            fighters.append(bot)
        else:
            fighters.append((f"bot {len(fighters) + 1}", to_dna(bot)._native))
    counts = _counts(rounds=rounds, seed=seed, cycle_cap=cycle_cap, threads=threads)
    options = {"league_class": league_class, "assignments": assignments(set), **counts}
    result: dict[str, Any] = json.loads(_native.fight(fighters, options))
    return result


def assay(
    bot: Bot | None = None,
    *,
    environment: FilePath,
    against: Bot | None = None,
    knockouts: Literal["genes", "tokens"] | None = None,
    mutants: int | None = None,
    line: int | Literal["leader"] | None = None,
    species: str | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    cycles: int | None = None,
    founders: int | None = None,
    set: Settings | None = None,
    out: FilePath | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Measure fitness by competition, and give what `darwinjit assay --json` prints.

    The environment is a run's folder, a checkpoint, or a scenario's file or text. Give a bot with one of `against`,
    `knockouts` and `mutants`, or give only `line`: the id of a lineage of the run, or "leader" for the most numerous.
    """
    lineage = None if line == "leader" else optional_count("line", line)
    options = {
        "against": None if against is None else to_dna(against)._native,
        "knockouts": knockouts,
        "line": None if line is None else (environment, lineage, assignments(set)),
        "species": species,
        "out": out,
        **_counts(mutants=mutants, seeds=seeds, seed=seed, cycles=cycles, founders=founders, threads=threads),
    }
    dna = None if bot is None else to_dna(bot)._native
    result: dict[str, Any] = json.loads(_native.assay(dna, source(environment, None, set), options))
    return result


def sweep(
    scenario: FilePath | Iterable[FilePath] | None,
    out: FilePath,
    *,
    vary: Mapping[str, Iterable[object]] | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    cycles: int | None = None,
    stats_every: int | None = None,
    set: Settings | None = None,
    keep_runs: bool = False,
    threads: int | None = None,
) -> Results:
    """Run a scenario, or forks of a run, over many seeds and the grid of `vary`. The same call goes on with `out`.

    The tables of the result are `runs`, `sweep`, `sweep-species` and `differences`.
    """
    grid = [(key, [toml(value) for value in values]) for key, values in (vary or {}).items()]
    counts = _counts(seeds=seeds, cycles=cycles, stats_every=stats_every, threads=threads)
    return Results(_native.sweep(source(scenario, seed, set), out, {"vary": grid, "keep_runs": keep_runs, **counts}))
