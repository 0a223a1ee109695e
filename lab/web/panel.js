// The colours and what they mean, the list of species, and the charts.

import { byId, choice, make, setList, setText, swatch, typed, whole } from "./dom.js";
import { KEY } from "./field.js";
import { refresh, view } from "./view.js";

/** @import { Frame } from "./frame.js" */
/** @import { Panel } from "./link.js" */

const cell = typed("cell", HTMLInputElement);
const shownHtml = { charts: "", plot: "" };

/** @param {[string, string]} entry */
const legendEntry = ([label, color]) => make("li", [swatch(color), make("bdi", [label])]);

/** @param {Frame} frame */
export const showLegend = ({ legend }) => setList("legend", legend, legendEntry);

/** @param {Panel} panel */
export function showPanel({ species, species_count, charts, plot }) {
  if (charts !== shownHtml.charts) byId("charts").innerHTML = shownHtml.charts = charts;
  if ((plot ?? "") !== shownHtml.plot) byId("plot").innerHTML = shownHtml.plot = plot ?? "";
  setList("species", species, ({ name, color, population }) => {
    const bar = make("span", [], "bar");
    bar.style.background = color;
    bar.style.width = `${(100 * population) / Math.max(species[0].population, 1)}%`;
    const count = make("span", [population ? whole(population) : "extinct"]);
    return make("li", [swatch(color), make("bdi", [name]), bar, count], population ? "" : "extinct");
  });
  const listed = species.filter(({ population }) => population > 0).length;
  setText(
    byId("species-count"),
    `${species_count > listed ? `the largest ${listed} of ` : ""}${whole(species_count)} living`,
  );
}

const colorings = choice("colorings", (coloring) => {
  view.coloring = coloring;
  byId("which-cell").hidden = coloring !== "cell";
  refresh();
});

/** @param {string | null} coloring */
export function chooseColoring(coloring) {
  cell.value = view.cell;
  colorings.find(({ value }) => value === coloring)?.click();
}

cell.addEventListener("input", () => ((view.cell = cell.value.slice(0, 100)), refresh()));
setList("key", KEY, legendEntry);
