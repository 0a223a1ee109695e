// The list of species and the charts.

import { byId, make, setText, whole } from "./dom.js";

/** @import { Panel } from "./link.js" */

let shownCharts = "";

/** @param {Panel} panel */
export function showPanel({ species, species_count, energy_scale, charts }) {
  if (charts === shownCharts) return;
  byId("charts").innerHTML = shownCharts = charts;

  const rows = species.map(({ name, color, population }) => {
    const [swatch, label, bar] = [make("span", [], "swatch"), make("bdi", [name]), make("span", [], "bar")];
    swatch.style.background = bar.style.background = color;
    bar.style.width = `${(100 * population) / species[0].population}%`;
    label.title = name;
    return make("li", [swatch, label, bar, make("span", [whole(population)])]);
  });
  byId("species").replaceChildren(...rows);
  const isCut = species_count > species.length;
  setText(byId("species-count"), `${isCut ? `the largest ${species.length} of ` : ""}${whole(species_count)} living`);

  byId("ramp").style.background = `linear-gradient(to right, ${energy_scale.map(([, color]) => color).join()})`;
  byId("ramp-ticks").replaceChildren(...energy_scale.map(([energy]) => make("span", [whole(energy)])));
}
