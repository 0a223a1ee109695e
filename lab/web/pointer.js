// What a click, a drag, a dropped file or Enter does on the field.

import { steer } from "./camera.js";
import { byId, onClick, say, typed } from "./dom.js";
import { sendFile } from "./link.js";
import { camera, canvas, edit, follow, redraw, report, select, view } from "./view.js";

/** @import { Sketch } from "./field.js" */

/** How far beside a bot a click may fall, in pixels. */
const REACH = 12;
const HINTS = {
  wall: "Drag across the field, or click or press Enter at two corners.",
  erase: "Click a wall, or press Enter with it in the middle.",
  move: "Click its new place, or press Enter with that in the middle.",
};

/** @type {keyof HINTS | null} The tool that the next click is for. Without one, a click chooses a bot. */
let tool = null;

/** @param {keyof HINTS | null} next */
function takeTool(next) {
  tool = next;
  for (const id of Object.keys(HINTS)) byId(id).ariaPressed = String(id === next);
  sketch(null);
  if (!next) return;
  say(HINTS[next]);
  follow(false);
  canvas.focus();
}

/** Tells whether there was a tool to put down. */
export function dropTool() {
  const had = tool !== null;
  takeTool(null);
  return had;
}

/** @param {Sketch | null} next */
function sketch(next) {
  view.sketch = next;
  redraw();
}

/** @param {number[]} point */
function pick([x, y]) {
  if (!view.frame) return;
  const [reach, { bots, detailed }] = [REACH / camera.scale, view.frame];
  const gaps = bots.map((bot) => Math.hypot(bot.x - x, bot.y - y) - bot.radius);
  const bot = bots[gaps.indexOf(Math.min(reach, ...gaps))];
  // Dots carry no ids, so among them the run does the finding.
  select(bot ? { id: bot.id, digest: null } : detailed ? null : { point: [x, y], reach });
}

/** @param {number[]} point */
function erase([x, y]) {
  const place = (view.frame?.obstacles ?? []).findLastIndex(
    ([x0, y0, x1, y1]) => x0 <= x && x <= x1 && y0 <= y && y <= y1,
  );
  if (place < 0) return say("There is no wall there.", true);
  edit({ remove_wall: place + 1 });
  takeTool(null);
}

/** @param {number[]} point Where the wall's second corner is, or where the chosen bot goes. */
function release([x, y]) {
  const [drawn, id] = [view.sketch, view.frame?.subject?.id];
  if (drawn?.kind === "wall") {
    const [x0, y0] = drawn.from;
    edit({ wall: [Math.min(x0, x), Math.min(y0, y), Math.abs(x - x0), Math.abs(y - y0)].map(Math.round) });
  } else if (id !== undefined) {
    edit({ move: { id, to: [x, y].map(Math.round) } });
  }
  takeTool(null);
}

/** @param {number[]} point */
function click(point) {
  if (view.isOver) return;
  if (tool === "erase") erase(point);
  else if (tool === "wall" && !view.sketch) sketch({ kind: "wall", from: point, to: point });
  else if (tool) release(point);
  else pick(point);
}

/** @param {number[]} point */
const hover = (point) => view.sketch && sketch({ ...view.sketch, to: point });

/**
 * Tells whether a drag from this point draws a wall or carries the chosen bot, instead of moving the view.
 * @param {number[]} from
 */
function grab(from) {
  const bot = view.frame?.subject;
  const isOnBot =
    bot && Math.hypot(bot.position[0] - from[0], bot.position[1] - from[1]) < bot.radius + 4 / camera.scale;
  const canAct = !view.isOver && !view.frame?.is_contest;
  follow(false);
  if (canAct && (tool === "wall" || isOnBot)) sketch({ kind: tool === "wall" ? "wall" : "bot", from, to: from });
  return view.sketch !== null;
}

steer(canvas, camera, { click, hover, grab, release, cancel: () => sketch(null), isFollowing: () => view.isFollowing });

/** @type {Record<string, number[]>} In pixels. */
const ARROWS = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] };

/**
 * The arrows move the view, by a little with Shift, and Enter clicks in its middle. Tells whether the key was used.
 * @param {KeyboardEvent} event
 */
export function pressOnField({ key, shiftKey }) {
  if (key === "Enter") click([camera.x, camera.y]);
  if (!(key in ARROWS)) return key === "Enter";
  const [right, down] = ARROWS[key].map((pixels) => (shiftKey ? pixels / 8 : pixels));
  follow(false);
  camera.pan(right, down);
  hover([camera.x, camera.y]);
  return true;
}

/**
 * @param {File[]} files
 * @param {number[]} point
 */
function add(files, [x, y]) {
  const count = Math.round(typed("count", HTMLInputElement).valueAsNumber) || 1;
  const inside = (/** @type {number} */ at, /** @type {number} */ side) => Math.round(Math.min(Math.max(at, 0), side));
  const where = { island: view.island, count, x: inside(x, camera.field[0]), y: inside(y, camera.field[1]) };
  for (const file of files) report(sendFile(file, where));
}

const chooser = typed("file", HTMLInputElement);
chooser.addEventListener("change", () => {
  add([...(chooser.files ?? [])], [camera.x, camera.y]);
  chooser.value = "";
});
// A file that misses the field would otherwise replace the page.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  const point = event.target === canvas ? camera.pointAt(event.offsetX, event.offsetY) : [camera.x, camera.y];
  add([...event.dataTransfer.files], point);
});
onClick({
  "choose-file": () => chooser.click(),
  wall: () => takeTool(tool === "wall" ? null : "wall"),
  erase: () => takeTool(tool === "erase" ? null : "erase"),
  move: () => takeTool(tool === "move" ? null : "move"),
});
