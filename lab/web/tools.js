// The drawer of tools: finding a bot, pausing on a condition, and saving.

import { byId, onClick, onSubmit, setList, typed } from "./dom.js";
import { sendAction } from "./link.js";
import { loadSettings } from "./settings.js";
import { order, report, select, view } from "./view.js";

/** @import { Species } from "./link.js" */

const speciesChoice = typed("of-species", HTMLSelectElement);

/** @param {Species[]} species */
export function showSpeciesChoices(species) {
  if (document.activeElement === speciesChoice) return;
  const [chosen, names] = [speciesChoice.value, species.map(({ name }) => name).sort()];
  setList("of-species", ["", ...names], (name) => new Option(`of ${name || "all"}`, name));
  speciesChoice.value = names.includes(chosen) ? chosen : "";
}

/** Chooses the bot with the next id, of one species or of all. */
export function findNext(species = "") {
  select({ by: { after: view.frame?.subject?.id ?? 0 }, species: species || null });
}

function toggleDrawer() {
  const opens = byId("tools").hidden;
  byId("tools").hidden = !opens;
  byId("open-tools").ariaExpanded = String(opens);
  if (opens && !view.frame?.is_contest) loadSettings();
}

onClick({ "open-tools": toggleDrawer, save: () => report(sendAction("save")) });
onSubmit({
  "find-best": ({ by, species }) => (by === "next" ? findNext(species) : select({ by, species: species || null })),
  "find-id": ({ number }) => select({ id: Math.min(Number(number), Number.MAX_SAFE_INTEGER), digest: null }),
  "pause-when": ({ condition }) => order({ pause_when: condition }),
});
