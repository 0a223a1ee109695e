// The viewer: asks for one frame at a time, draws it, and passes the user's orders on.
//
// The camera moves over the frame that the page has, so panning and zooming never wait for the run.

import { Camera, steer } from "./camera.js";
import { byId, choice, make, nextPaint, setText, sleep, typed, whole } from "./dom.js";
import { drawField } from "./field.js";
import { Inspector } from "./inspector.js";
import { attend, fetchFrame, fetchPanel, send } from "./link.js";
import { showPanel } from "./panel.js";

/** @import { Frame } from "./frame.js" */
/** @import { Order, Subject } from "./link.js" */

/** In cycles a second, for each notch of the slider. */
const SPEEDS = [1, 3, 10, 30, 60, 120, 300, 1000, null];
/** How far beside a bot a click may fall, in pixels. */
const REACH = 12;
/** The scale at which a bot's eyes show well. */
const CLOSE_UP = 0.14;
/** What is fetched beyond each side of the view, as a share of it. */
const OVERSCAN = 0.08;
/** What drawing may take of all processors, how long a touch lifts that, and the longest wait, in milliseconds. */
const [MACHINE_SHARE, ATTENTION, LONGEST_REST] = [0.02, 5000, 500];
const EVERYWHERE = [-1e9, -1e9, 1e9, 1e9];

const canvas = typed("field", HTMLCanvasElement);
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
const [slider, islands] = [typed("speed", HTMLInputElement), typed("island", HTMLSelectElement)];
const [camera, inspector, presence] = [new Camera(refresh), new Inspector(), new AbortController()];

/** @type {Frame | null} */
let frame = null;
/** @type {Frame | null} The whole field as the run left it. */
let lastField = null;
/** @type {Subject | null} */
let subject = null;
let [island, coloring, isFollowing, isOver] = [0, "species", false, false];
/** Whether the page wants another picture than the one that it last asked for. */
let isStale = true;
/** Cuts short a wait that a change of view has made pointless. */
let hurry = () => {};
let [isDrawDue, lastDrawn, drawTime, lastUsed] = [false, 0, 0, -Infinity];
/** The cycle and the time from which the rate is being measured, and the last rate. */
const meter = { cycle: NaN, since: 0, rate: 0 };

function refresh() {
  isStale = true;
  hurry();
  redraw();
}

function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function draw() {
  const start = performance.now();
  isDrawDue = false;
  camera.advance(Math.min(start - lastDrawn, 50));
  lastDrawn = start;
  if (!frame || canvas.width * canvas.height === 0) return;
  const { window } = frame;
  const isCovered = camera.window().every((side, index) => (index < 2 ? side >= window[index] : side <= window[index]));
  drawField(pen, lastField && !isCovered ? lastField : frame, camera);
  // The browser does much of the work after this has returned.
  setTimeout(() => (drawTime += (performance.now() - start - drawTime) / 4));
}

/** @param {boolean} follows */
function follow(follows) {
  isFollowing = follows;
  byId("follow").ariaPressed = String(follows);
}

/** @param {number[]} point */
function pick([x, y]) {
  if (!frame || isOver) return;
  const reach = REACH / camera.scale;
  const gaps = frame.bots.map((bot) => Math.hypot(bot.x - x, bot.y - y) - bot.radius);
  const nearest = Math.min(reach, ...gaps);
  const bot = frame.bots[gaps.indexOf(nearest)];
  // Dots carry no ids, so among them the run does the finding.
  if (frame.detailed && !bot) return letGo();
  subject = bot ? { id: bot.id, digest: null } : { point: [x, y], reach };
  follow(true);
  refresh();
}

function letGo() {
  subject = null;
  follow(false);
  inspector.close();
  refresh();
}

/** @param {Frame} next */
function showSubject({ subject: bot }) {
  if (!subject) return;
  if (!bot) {
    const isShown = "id" in subject && subject.id === inspector.bot?.id;
    subject = null;
    follow(false);
    return isShown ? inspector.mourn() : inspector.close();
  }
  if (isFollowing) [camera.x, camera.y, camera.fitted] = [...bot.position, false];
  if (bot.id !== inspector.bot?.id && camera.scale < CLOSE_UP) camera.glideTo(CLOSE_UP);
  subject = { id: bot.id, digest: bot.digest };
  byId("hint").hidden = true;
  inspector.show(bot);
}

/** @param {Frame} next */
function showStatus({ cycle, population, paused, speed, islands: count }) {
  const now = performance.now();
  if (paused || !(cycle >= meter.cycle)) Object.assign(meter, { cycle, since: now, rate: 0 });
  if (now - meter.since > 1000)
    Object.assign(meter, { cycle, since: now, rate: ((cycle - meter.cycle) * 1000) / (now - meter.since) });
  setText(byId("cycle"), whole(cycle));
  setText(byId("population"), whole(population));
  setText(byId("rate"), meter.rate ? whole(meter.rate) : "–");
  document.body.classList.toggle("paused", paused);
  byId("pause").ariaLabel = paused ? "Resume" : "Pause";
  if (speed !== frame?.speed) slider.valueAsNumber = SPEEDS.indexOf(speed);
  setText(byId("speed-name"), speed === null ? "full speed" : `${whole(speed)} cycle${speed === 1 ? "" : "s"}/s`);
  if (count > 1 && islands.length === 0) {
    islands.append(...Array.from({ length: count }, (_, index) => make("option", [String(index)])));
    byId("islands").hidden = false;
  }
}

/**
 * How long to wait before the next frame, in milliseconds. The browser shares the processors with the run, so a page
 * that nobody is using keeps to a small part of them, unless the run has time to spare.
 * @param {Frame} shown
 */
function rest({ paused, speed }) {
  const isUsed = isFollowing || performance.now() - lastUsed < ATTENTION;
  if (isUsed || paused || (speed !== null && meter.rate > 0.8 * speed)) return 0;
  return Math.min(drawTime / (MACHINE_SHARE * navigator.hardwareConcurrency), LONGEST_REST);
}

async function pullFrames() {
  while (!frame?.ended) {
    await nextPaint();
    const [seen, asked, wait] = [isStale ? null : (frame?.stamp ?? null), subject, new AbortController()];
    isStale = false;
    // At any fair speed the answer is about to come anyway.
    hurry = () => seen !== null && meter.rate < 20 && wait.abort();
    const request = {
      island,
      window: frame ? camera.window(OVERSCAN) : EVERYWHERE,
      coloring,
      seen,
      subject,
      follow: isFollowing,
    };
    const next = await fetchFrame(request, wait.signal).catch((error) =>
      wait.signal.aborted ? null : Promise.reject(error),
    );
    if (!next) continue;
    camera.field = next.field;
    if (!frame) camera.fit();
    if (asked === subject) showSubject(next);
    showStatus(next);
    frame = next;
    redraw();
    if (isStale || next.ended || !rest(next)) continue;
    await Promise.race([sleep(rest(next)), new Promise((resolve) => (hurry = () => resolve(null)))]);
  }
  lastField = await fetchFrame({ island, window: EVERYWHERE, coloring, seen: null, subject, follow: false });
  showPanel(await fetchPanel(island));
}

async function pullPanels() {
  while (!isOver) {
    if (frame) showPanel(await fetchPanel(island));
    await sleep(frame ? Math.max(1000, 6 * rest(frame)) : 50);
    await nextPaint();
  }
}

function end() {
  const notice = frame?.ended ? `The run has ended, at cycle ${whole(frame.cycle)}.` : "The run no longer answers.";
  isOver = true;
  presence.abort();
  Object.assign(byId("notice"), { textContent: notice, hidden: false });
  byId("hint").hidden = true;
  setText(byId("rate"), "–");
  for (const control of document.querySelectorAll("header :is(button, input, select), #follow"))
    control.toggleAttribute("disabled", true);
}

/** @param {Order} order */
const command = (order) => send(order).then(refresh, end);

/** @type {Record<string, () => void>} By the ids of their buttons. */
const actions = {
  pause: () => command(frame?.paused ? "resume" : "pause"),
  step: () => command("step"),
  close: letGo,
  follow: () => (follow(!isFollowing && subject !== null), refresh()),
  fit: () => (follow(false), camera.fit()),
  "zoom-in": () => camera.glideTo((camera.goal ?? camera.scale) * 2),
  "zoom-out": () => camera.glideTo((camera.goal ?? camera.scale) / 2),
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
const colorings = choice("colorings", (value) => {
  coloring = value;
  byId("energy-key").hidden = value !== "energy";
  refresh();
});
slider.addEventListener("input", () => command({ speed: SPEEDS[slider.valueAsNumber] }));
islands.addEventListener("change", () => {
  island = islands.selectedIndex;
  letGo();
  fetchPanel(island).then(showPanel, end);
});

/** @type {Record<string, string>} */
const KEYS = { " ": "pause", ".": "step", Escape: "close", 0: "fit", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out" };
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] };
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTheControls =
    target === islands || (target === slider && key in ARROWS) || (key === " " && target instanceof HTMLButtonElement);
  if (event.ctrlKey || event.metaKey || event.altKey || isTheControls) return;
  const button = key in KEYS ? byId(KEYS[key]) : colorings[Number(key) - 1];
  if (button || key in ARROWS) event.preventDefault();
  button?.click();
  if (key in ARROWS) {
    follow(false);
    camera.pan(ARROWS[key][0], ARROWS[key][1]);
  }
});
// A button that kept the focus after a click would take the space bar for itself.
document.addEventListener(
  "click",
  ({ detail }) => detail > 0 && document.activeElement instanceof HTMLButtonElement && document.activeElement.blur(),
);

for (const event of ["pointermove", "keydown"]) document.addEventListener(event, () => (lastUsed = performance.now()));

steer(canvas, camera, { clicked: pick, dragged: () => follow(false), isFollowing: () => isFollowing });
new ResizeObserver(([{ contentRect }]) => {
  [camera.width, camera.height] = [contentRect.width, contentRect.height];
  [canvas.width, canvas.height] = [camera.width, camera.height].map((side) =>
    Math.round(side * Math.min(devicePixelRatio, 2)),
  );
  if (camera.fitted) camera.fit();
  refresh();
  draw();
}).observe(canvas);

// A page that the browser keeps for its back button must not hold the run.
addEventListener("pagehide", () => presence.abort());
addEventListener("pageshow", ({ persisted }) => persisted && !frame?.ended && location.reload());
attend(presence.signal).then(end, end);
pullFrames().then(end, end);
pullPanels().catch(end);
