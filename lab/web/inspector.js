// The sheet on the chosen bot.

import { byId, choice, make, setText, whole } from "./dom.js";

/** @import { Dossier, Genome } from "./frame.js" */

export class Inspector {
  /** @type {Dossier | null} As it was last seen. */
  bot = null;
  /** @type {Genome | null} */
  #genome = null;
  /** @type {Map<number, Element>} The words that can fire, by the index of their token. */
  #words = new Map();
  /** @type {Set<Element>} */
  #lit = new Set();
  #geneCount = 0;

  constructor() {
    byId("download").addEventListener("click", () => this.#download());
    choice("tabs", (tab) => {
      for (const id of ["genes", "memory"]) byId(id).hidden = id !== tab;
      if (this.bot) showMemory(this.bot);
    });
  }

  /** @param {Dossier} bot */
  show(bot) {
    this.bot = bot;
    byId("inspector").hidden = false;
    byId("fate").hidden = true;
    byId("bot-color").style.background = bot.color;
    setText(byId("bot-species"), bot.species ?? "corpse");
    setText(byId("bot-id"), `bot ${bot.id}${bot.lineage ? ` · lineage ${bot.lineage}` : ""}`);
    const facts = bot.facts.map(([name, value]) =>
      make("div", [make("dt", [name]), make("dd", [whole(value)], Math.abs(value) < 0.5 ? "none" : "")]),
    );
    byId("facts").replaceChildren(...facts);
    showEyes(bot);
    showMemory(bot);
    if (bot.genome) this.#list(bot.genome);
    this.#light(bot.firing);
  }

  mourn() {
    byId("fate").hidden = false;
  }

  close() {
    this.bot = null;
    byId("inspector").hidden = true;
  }

  /** @param {Genome} genome */
  #list(genome) {
    const genes = byId("genes");
    this.#genome = genome;
    genes.innerHTML = genome.html;
    const words = [...genes.querySelectorAll("[data-token]")];
    this.#words = new Map(words.map((word) => [Number(word.getAttribute("data-token")), word]));
    this.#geneCount = genes.querySelectorAll("li:not([data-gene=''])").length;
  }

  /** @param {number[]} firing */
  #light(firing) {
    const words = firing.flatMap((token) => this.#words.get(token) ?? []);
    const genes = new Set(words.flatMap((word) => word.closest("li") ?? []));
    const lit = new Set([...words, ...genes]);
    for (const element of [...this.#lit, ...lit]) element.classList.toggle("fired", lit.has(element));
    this.#lit = lit;
    setText(byId("firing"), `${genes.size} of ${this.#geneCount} genes firing`);
  }

  #download() {
    if (!this.#genome) return;
    const href = URL.createObjectURL(new Blob([this.#genome.text], { type: "text/plain" }));
    Object.assign(document.createElement("a"), { href, download: this.#genome.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

/** @param {Dossier} bot */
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

/** @param {Dossier} bot */
function showMemory({ memory }) {
  if (byId("memory").hidden) return;
  const rows = memory.map(([address, name, value]) =>
    make(
      "li",
      [address, name ? `.${name}` : "", value].map((text) => make("span", [String(text)])),
    ),
  );
  byId("memory").replaceChildren(...rows);
}
