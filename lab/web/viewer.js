// The viewer: asks for one frame at a time, and hands it to the parts of the page.

import { byId, make, nextPaint, onClick, say, setNote, setText, sleep, typed, whole } from "./dom.js";
import { showSelected } from "./inspector.js";
import "./keys.js";
import { attend, fetchFrame, fetchPanel } from "./link.js";
import { meter, showPace } from "./pace.js";
import { chooseColoring, showLegend, showPanel } from "./panel.js";
import { showMarks, showTime } from "./timeline.js";
import { showSpeciesChoices } from "./tools.js";
import { camera, follow, keepInAddress, redraw, restoreFromAddress, select, view } from "./view.js";

/** @import { Frame } from "./frame.js" */

/** What is fetched beyond each side of the view, as a share of it. */
const OVERSCAN = 0.08;
/** What drawing may take of all processors, how long a touch lifts that, and the longest wait, in milliseconds. */
const [MACHINE_SHARE, ATTENTION, LONGEST_REST] = [0.02, 5000, 500];
const EVERYWHERE = [-1e9, -1e9, 1e9, 1e9];

const [islands, presence] = [typed("island", HTMLSelectElement), new AbortController()];
let lastUsed = -Infinity;
/** The latest request for the panel. The server stops when the page signs off, so the page first waits for this. */
let panelPulled = Promise.resolve();

/** @param {Frame} next */
function showStatus({ cycle, population, islands: count, is_contest, banner, news, condition, met }) {
  setText(byId("cycle"), whole(cycle));
  setText(byId("population"), whole(population));
  setText(byId("condition"), condition ? `watching for ${condition}` : "a bot meets a condition");
  setNote("banner", banner);
  document.body.classList.toggle("contest", is_contest);
  if (count > 1 && islands.length === 0) {
    islands.append(...Array.from({ length: count }, (_, index) => make("option", [String(index)])));
    byId("islands").hidden = false;
  }
  if (view.frame && news && news !== view.frame.news) say(news);
  if (view.frame && met && String(met) !== String(view.frame.met)) {
    say(`Bot ${met[2]} met the condition in cycle ${whole(met[0])}.`);
    view.island = met[1];
    select({ id: met[2], digest: null });
  }
  if (islands.selectedIndex !== view.island && document.activeElement !== islands) islands.selectedIndex = view.island;
}

/**
 * How long to wait before the next frame, in milliseconds. The browser shares the processors with the run, so a page
 * that nobody is using keeps to a small part of them, unless the run has time to spare.
 * @param {Frame} shown
 */
function rest({ paused, speed }) {
  const isUsed = view.isFollowing || performance.now() - lastUsed < ATTENTION;
  if (isUsed || paused || (speed !== null && meter.rate > 0.8 * speed)) return 0;
  return Math.min(view.drawTime / (MACHINE_SHARE * navigator.hardwareConcurrency), LONGEST_REST);
}

/**
 * @param {number[]} window
 * @param {number | null} seen
 */
function request(window, seen) {
  const { island, coloring, cell, selection: subject, isFollowing } = view;
  return { island, coloring, cell, subject, window, seen, follow: isFollowing && window !== EVERYWHERE };
}

async function pullFrames() {
  // The address may name an island of an earlier run on this port.
  if (view.island) await fetchPanel(view.island).catch(() => (view.island = 0));
  while (!view.frame?.ended) {
    await nextPaint();
    const [seen, asked] = [view.isStale ? null : (view.frame?.stamp ?? null), view.selection];
    const wait = new AbortController();
    view.isStale = false;
    // At any fair speed the answer is about to come anyway.
    view.hurry = () => seen !== null && meter.rate < 20 && wait.abort();
    const window = view.frame || !camera.fitted ? camera.window(OVERSCAN) : EVERYWHERE;
    const next = await fetchFrame(request(window, seen), wait.signal).catch((error) =>
      wait.signal.aborted ? null : Promise.reject(error),
    );
    if (!next) continue;
    const isResized = String(camera.field) !== String(next.field);
    camera.field = next.field;
    if (isResized && camera.fitted) camera.fit();
    if (asked === view.selection) showSelected(next);
    for (const show of [showStatus, showPace, showTime, showLegend]) show(next);
    view.frame = next;
    redraw();
    if (view.isStale || next.ended || !rest(next)) continue;
    await Promise.race([sleep(rest(next)), new Promise((resolve) => (view.hurry = () => resolve(null)))]);
  }
  view.lastField = await fetchFrame(request(EVERYWHERE, null));
  await panelPulled;
  await pullPanel();
}

async function pullPanel() {
  const panel = await fetchPanel(view.island);
  showPanel(panel);
  showMarks(panel.marks);
  showSpeciesChoices(panel.species);
}

async function pullPanels() {
  while (!view.isOver && !view.frame?.ended) {
    if (view.frame) await (panelPulled = pullPanel());
    await sleep(view.frame ? Math.max(view.frame.paused ? 300 : 1000, 6 * rest(view.frame)) : 50);
    await nextPaint();
  }
}

function end() {
  const { ended, cycle = 0, saved_in, is_contest } = view.frame ?? {};
  const saved = saved_in ? ` It is saved in ${saved_in}.` : " It was not saved.";
  const ending = is_contest ? "The match is over." : `The run has ended, at cycle ${whole(cycle)}.${saved}`;
  view.isOver = true;
  presence.abort();
  setNote("notice", ended ? ending : "The run no longer answers.");
  byId("hint").hidden = true;
  setText(byId("rate"), "–");
  const controls = ":is(header, footer, #tools, #colorings, #change, #life, form) :is(button, input, select), #follow";
  for (const control of document.querySelectorAll(controls)) control.toggleAttribute("disabled", true);
}

onClick({
  fit: () => (follow(false), camera.fit()),
  "zoom-in": () => camera.glideTo((camera.goal ?? camera.scale) * 2),
  "zoom-out": () => camera.glideTo((camera.goal ?? camera.scale) / 2),
});
islands.addEventListener("change", () => {
  view.island = islands.selectedIndex;
  select(null);
  pullPanel().catch(end);
});
for (const event of ["pointermove", "keydown"]) document.addEventListener(event, () => (lastUsed = performance.now()));

// A page that the browser keeps for its back button must not count as open.
addEventListener("pagehide", () => presence.abort());
addEventListener("pageshow", ({ persisted }) => persisted && !view.frame?.ended && location.reload());
chooseColoring(restoreFromAddress());
// Browsers limit how often a page may change its address.
setInterval(keepInAddress, 400);
attend(presence.signal).then(end, end);
pullFrames().then(end, end);
pullPanels().catch(end);
