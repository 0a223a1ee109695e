// The settings panel, built from the scenario's table of keys.

import { byId, make, typed } from "./dom.js";
import { fetchSettings } from "./link.js";
import { edit, report, view } from "./view.js";

/** @import { Setting } from "./link.js" */

const search = typed("search", HTMLInputElement);

/** @param {Setting} setting */
function row({ key, name, meaning, range, choices, value }) {
  const control = document.createElement(choices ? "select" : "input");
  control.append(...(choices ?? []).map((choice) => new Option(choice)));
  Object.assign(control, { name: key, value });
  control.addEventListener("change", async () => {
    const wanted = control.value;
    if (await edit({ set: `${key}=${wanted}` })) value = wanted;
    else control.value = value;
  });
  return make("label", [make("code", [name]), control, make("small", [`${meaning} (${range})`])]);
}

/** Hides the settings that lack the words searched for, and opens the sections of the others. */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const section of byId("settings").querySelectorAll("details")) {
    const [title, rows] = [section.firstChild?.textContent, [...section.querySelectorAll("label")]];
    for (const label of rows) {
      const text = `${title} ${label.textContent}`.toLowerCase();
      label.hidden = !words.every((word) => text.includes(word));
    }
    section.hidden = rows.every(({ hidden }) => hidden);
    section.open = words.length > 0;
  }
}

async function load() {
  const sections = await fetchSettings(view.island);
  const build = (/** @type {{ title: string, keys: Setting[] }} */ { title, keys }) =>
    make("details", [make("summary", [title]), ...keys.map(row)]);
  byId("settings").replaceChildren(...sections.map(build));
  filter();
  return "";
}

export const loadSettings = () => report(load());

search.addEventListener("input", filter);
