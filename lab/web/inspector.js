// The sheet on the chosen bot.

import { button, byId, choice, make, onClick, onSubmit, say, setList, setNote, setText, whole } from "./dom.js";
import { checkSoon, giveDna, loadDna } from "./editor.js";
import { camera, edit, follow, order, refresh, select, view } from "./view.js";

/** @import { BotDetails, Frame, Genome } from "./frame.js" */

/** The scale at which a bot's eyes show well. */
const CLOSE_UP = 0.14;
const TABS = ["dna", "cells", "life", "change"];

/** @type {BotDetails | null} As it was last seen. */
let shown = null;
/** @type {Genome | null} */
let genome = null;
/** @type {Map<number, Element>} The words that can fire, by the index of their token. */
let words = new Map();
/** @type {Set<Element>} */
let lit = new Set();
/** @type {HTMLElement[]} */
let firingGenes = [];
let [geneCount, jumps] = [0, 0];

/** @param {Frame} frame */
export function showSelected({ subject: bot, fate }) {
  const { selection } = view;
  if (!selection) return;
  const isOpen = !byId("inspector").hidden;
  if (!bot) {
    // The selection stays, so that a step back finds the bot again.
    if (isOpen && "id" in selection && selection.id === shown?.id) {
      setNote("fate", `${fate ?? "It is not in the world at this cycle."} This is how it was last seen.`);
      return light([]);
    }
    if (!("point" in selection)) say(fate ?? "There is no such bot.", true);
    return select(null);
  }
  const isNew = !isOpen || bot.id !== shown?.id;
  if (view.isFollowing) [camera.x, camera.y, camera.fitted] = [...bot.position, false];
  if (isNew && view.frame && camera.scale < CLOSE_UP) camera.glideTo(CLOSE_UP);
  [view.selection, shown] = [{ id: bot.id, digest: bot.digest }, bot];
  [byId("hint").hidden, byId("inspector").hidden] = [true, false];
  setNote("fate", bot.species === null ? fate : null);
  byId("bot-color").style.background = bot.color;
  setText(byId("bot-species"), bot.species ?? "corpse");
  setText(byId("bot-id"), `bot ${bot.id}${bot.lineage ? ` · lineage ${bot.lineage}` : ""}`);
  setList("facts", bot.facts, fact);
  showEyes(bot);
  if (bot.genome || isNew) list(bot.id, bot.genome);
  light(bot.species === null ? [] : bot.firing);
  showTab(bot);
  if (isNew) ((jumps = 0), jumpToFiring());
}

/** @param {[string, number]} entry */
function fact([name, value]) {
  const term = make("dt", [name.replaceAll("_", " ")]);
  return make("div", [term, make("dd", [whole(Math.round(value) || 0)], Math.abs(value) < 0.5 ? "none" : "")]);
}

/** @param {BotDetails} bot */
function showTab(bot) {
  if (!byId("cells").hidden) showMemory(bot);
  if (byId("life").hidden) return;
  const isAlwaysShown = (/** @type {string} */ name) => ["children", "kills", "distance"].includes(name);
  const deeds = Object.entries(bot.behaviour ?? {}).filter(([name, value]) => value || isAlwaysShown(name));
  setList("behaviour", deeds, fact);
  const ties = bot.ties.map(([id, isHard]) => ({ id, label: `${isHard ? "hard tie" : "tie"} to bot ${id}` }));
  const parent = bot.parent === null ? [] : [{ id: bot.parent, label: `parent: bot ${bot.parent}` }];
  setList("relations", [...parent, ...ties], ({ id, label }) => button(label, () => select({ id, digest: null })));
}

/**
 * @param {number} id
 * @param {Genome | null} next A corpse has none.
 */
function list(id, next) {
  const genes = byId("genes");
  genome = next;
  genes.innerHTML = next?.html ?? "";
  byId("changes").innerHTML = next?.changes ?? "";
  setList("ancestry", next?.ancestry ?? [], (line) => make("li", [line]));
  const canFire = [...genes.querySelectorAll("[data-token]")];
  words = new Map(canFire.map((word) => [Number(word.getAttribute("data-token")), word]));
  geneCount = genes.querySelectorAll("li:not([data-gene=''])").length;
  loadDna(id, next?.source ?? "");
}

/** @param {number[]} firing */
function light(firing) {
  const fired = firing.flatMap((token) => words.get(token) ?? []);
  firingGenes = [...new Set(fired.flatMap((word) => word.closest("li") ?? []))];
  const next = new Set([...fired, ...firingGenes]);
  for (const element of [...lit, ...next]) element.classList.toggle("fired", next.has(element));
  lit = next;
  setText(byId("firing"), `${firingGenes.length} of ${geneCount} genes firing`);
}

function jumpToFiring() {
  const gene = firingGenes[jumps++ % firingGenes.length];
  if (gene) byId("genes").scrollTop = gene.offsetTop;
}

function download() {
  if (!genome) return;
  const href = URL.createObjectURL(new Blob([genome.text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: genome.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {BotDetails} bot */
function showEyes({ eyes }) {
  const cells = eyes.map(({ reading, focused }, index) => {
    const cell = make(
      "li",
      [reading >= 10_000 ? `${Math.floor(reading / 1000)}k` : String(reading)],
      focused ? "focused" : "",
    );
    cell.title = `.eye${index + 1}`;
    if (reading > 0) {
      cell.classList.add("sees");
      cell.style.background = `rgb(96 165 250 / ${Math.min(0.2 + Math.log10(reading) / 6, 0.8)})`;
    }
    return cell;
  });
  byId("eyes").replaceChildren(...cells);
}

/** @param {BotDetails} bot */
function showMemory({ memory }) {
  const rows = memory.map(([address, name, value]) =>
    make(
      "li",
      [address, name ? `.${name}` : "", value].map((text) => make("span", [String(text)])),
    ),
  );
  byId("memory").replaceChildren(...rows);
}

const id = () => shown?.id ?? 0;

choice("tabs", (tab) => {
  for (const other of TABS) byId(other).hidden = other !== tab;
  if (shown) showTab(shown);
  checkSoon();
});
onClick({
  download,
  close: () => select(null),
  follow: () => (follow(!view.isFollowing && view.selection !== null), refresh()),
  firing: jumpToFiring,
  "show-rules": () => (byId("show-rules").ariaPressed = String(byId("inspector").classList.toggle("with-rules"))),
  feed: () => edit({ feed: id() }),
  clone: () => edit({ clone: id() }),
  kill: () => edit({ kill: id() }),
  "give-bot": () => giveDna(id(), false),
  "give-species": () => giveDna(id(), true),
});
onSubmit({
  "set-cell": ({ cell, value }) => edit({ cell: { id: id(), cell, value: Number(value) } }),
  "new-species": ({ name }) => edit({ new_species: { id: id(), name } }),
  "plot-cells": ({ cells }) =>
    order({ plot: { island: view.island, id: id(), cells: cells.split(/[\s,]+/).filter(Boolean) } }),
});
