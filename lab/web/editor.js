// Editing the chosen bot's DNA, with the warnings of `darwinjit check` as one types.

import { button, byId, make, typed } from "./dom.js";
import { fetchFindings } from "./link.js";
import { edit } from "./view.js";

/** @import { Finding } from "./link.js" */

/** How long typing must rest before the text is checked, in milliseconds. */
const REST = 200;

const source = typed("source", HTMLTextAreaElement);
/** The bot whose DNA was put into the editor, and that DNA. */
let [owner, original, timer] = [NaN, "", 0];

/**
 * What the user has typed is kept when the same bot mutates.
 * @param {number} id
 * @param {string} dna
 */
export function loadDna(id, dna) {
  if (id === owner && source.value !== original) return;
  [owner, original, source.value] = [id, dna, dna];
  checkSoon();
}

/**
 * @param {number} id
 * @param {boolean} whole_species
 */
export async function giveDna(id, whole_species) {
  const text = source.value;
  if (await edit({ dna: { id, text, whole_species } })) original = text;
}

export function checkSoon() {
  clearTimeout(timer);
  if (!byId("change").hidden) timer = setTimeout(check, REST);
}

async function check() {
  const text = source.value;
  const findings = await fetchFindings(text).catch(() => []);
  if (text === source.value) byId("findings").replaceChildren(...findings.map((finding) => row(finding, text)));
}

/**
 * @param {Finding} finding
 * @param {string} text The text that it is about.
 */
function row({ message, label, span, fix, is_error }, text) {
  const line = text.slice(0, span[0]).split("\n").length;
  const show = () => (source.focus(), source.setSelectionRange(...span));
  const parts = [button(`line ${line}`, show), make("span", [label ? `${message}: ${label}` : message])];
  if (fix) {
    const apply = () => {
      if (text === source.value) source.setRangeText(fix.replacement, ...fix.span, "select");
      source.focus();
      checkSoon();
    };
    parts.push(Object.assign(button("Fix", apply), { title: `${fix.message}: ${fix.replacement}` }));
  }
  return make("li", parts, is_error ? "problem" : "");
}

source.addEventListener("input", checkSoon);
