"""DarwinBots 2 worlds, compiled and on every core.

>>> import darwinjit
>>> world = darwinjit.World("[[species]]\\nname = 'stone'\\ndna = 'stop'\\ncount = 10")
>>> world.add("cond start 5 .up store stop", name="swimmer", count=3)
>>> world.step(100)
>>> bots = world.bots()
>>> world.kill(bots["id"][bots["species"] == "stone"])
>>> world.species
{'stone': 0, 'swimmer': 3}

Bad input raises `ValueError` or `TypeError`, and what is odd but usable gives a `UserWarning`.
"""

from ._dna import Dna, Finding
from ._native import VERSION as __version__
from ._results import Columns, Results
from ._tasks import assay, fight, sweep
from ._world import World

__all__ = ["Columns", "Dna", "Finding", "Results", "World", "__version__", "assay", "fight", "sweep"]
