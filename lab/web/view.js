// What the page is looking at, which the address keeps, and the drawing of it.
//
// The camera moves over the frame that the page has, so panning and zooming never wait for the run.

import { Camera } from "./camera.js";
import { byId, say, typed } from "./dom.js";
import { drawField } from "./field.js";
import { sendAction, sendOrder } from "./link.js";

/** @import { Sketch } from "./field.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Order, Selection } from "./link.js" */

export const canvas = typed("field", HTMLCanvasElement);
export const camera = new Camera(refresh);
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));

export const view = {
  frame: /** @type {Frame | null} */ (null),
  /** The whole field as the run left it. */
  lastField: /** @type {Frame | null} */ (null),
  selection: /** @type {Selection | null} */ (null),
  sketch: /** @type {Sketch | null} */ (null),
  island: 0,
  coloring: "species",
  cell: "eye5",
  isFollowing: false,
  isOver: false,
  /** Whether the page wants another picture than the one that it last asked for. */
  isStale: true,
  /** Cuts short a wait that a change of view has made pointless. */
  hurry: () => {},
  /** How long drawing a frame takes, in milliseconds. */
  drawTime: 0,
};
let [isDrawDue, lastDrawn] = [false, 0];

export function refresh() {
  view.isStale = true;
  view.hurry();
  redraw();
}

export function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function draw() {
  const [start, { frame, lastField }] = [performance.now(), view];
  isDrawDue = false;
  camera.advance(Math.min(start - lastDrawn, 50));
  lastDrawn = start;
  if (!frame || canvas.width * canvas.height === 0) return;
  const { window } = frame;
  const isCovered = camera.window().every((side, index) => (index < 2 ? side >= window[index] : side <= window[index]));
  drawField(pen, lastField && !isCovered ? lastField : frame, camera, view.sketch);
  // The browser does much of the work after this has returned.
  setTimeout(() => (view.drawTime += (performance.now() - start - view.drawTime) / 4));
}

/** @param {boolean} follows */
export function follow(follows) {
  view.isFollowing = follows;
  byId("follow").ariaPressed = String(follows);
}

/** @param {Selection | null} selection */
export function select(selection) {
  view.selection = selection;
  follow(selection !== null);
  if (!selection) byId("inspector").hidden = true;
  refresh();
}

/**
 * Shows what the run has done with a request, or why it has refused. Tells whether it was done.
 * @param {Promise<string>} request
 */
export async function report(request) {
  try {
    const words = await request;
    if (words) say(words);
    return true;
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    if (!view.isOver) say(`Nothing was changed: ${reason}`, true);
    return false;
  } finally {
    refresh();
  }
}

/** @param {Order} what */
export const order = (what) => report(sendOrder(what));

/** @param {object} change To the island that is shown. */
export const edit = (change) => report(sendAction({ island: view.island, ...change }));

/** Puts the view into the address, so that reloading keeps it. */
export function keepInAddress() {
  const { island, coloring, cell, selection } = view;
  const parts = new URLSearchParams();
  if (island) parts.set("island", String(island));
  if (coloring !== "species") parts.set("colour", coloring);
  if (coloring === "cell") parts.set("cell", cell);
  if (selection && "id" in selection) parts.set("bot", String(selection.id));
  if (!camera.fitted) parts.set("at", [camera.x, camera.y, camera.scale].map((it) => +it.toPrecision(5)).join("_"));
  if (String(parts) !== location.hash.slice(1)) history.replaceState(null, "", `#${parts}`);
}

export function restoreFromAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const count = (/** @type {string} */ key) =>
    /^\d{1,15}$/.test(parts.get(key) ?? "") ? Number(parts.get(key)) : null;
  const [id, at] = [count("bot"), (parts.get("at") ?? "").split("_").map(Number)];
  view.island = count("island") ?? 0;
  view.cell = parts.get("cell") ?? view.cell;
  if (id !== null) select({ id, digest: null });
  if (at.length === 3 && at.every(Number.isFinite) && at[2] > 0)
    Object.assign(camera, { x: at[0], y: at[1], scale: at[2], fitted: false });
  return parts.get("colour");
}

new ResizeObserver(([{ contentRect }]) => {
  [camera.width, camera.height] = [contentRect.width, contentRect.height];
  [canvas.width, canvas.height] = [camera.width, camera.height].map((side) =>
    Math.round(side * Math.min(devicePixelRatio, 2)),
  );
  if (camera.fitted) camera.fit();
  refresh();
  draw();
}).observe(canvas);
