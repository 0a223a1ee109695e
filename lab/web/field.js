// Draws a frame as the camera sees it.

import { circle, css, drawBot, GLOW } from "./cells.js";
import { drawDots } from "./dots.js";

/** @import { Camera } from "./camera.js" */
/** @import { BotDetails, Frame } from "./frame.js" */

/**
 * @typedef {object} View In the canvas's own pixels.
 * @property {number} scale Pixels for each unit of the field.
 * @property {number} left Where the field's corner is.
 * @property {number} top
 * @property {number} hair A CSS pixel.
 */

/** @typedef {{ kind: "wall" | "bot", from: number[], to: number[] }} Sketch What the user is drawing or carrying. */

const OUTSIDE = 0x05080d;
const DAY = 0x0a1420;
const NIGHT = 0x080b16;
/** By flavour, from −1 to −8. Any other shot writes to memory. */
const SHOTS = ["#ff6b6b", "#ffffff", "#6aa8ff", "#9a8458", "#f5e050", "#ff9f45", "#4ee6f0", "#ffb3e6"];
const MEMORY_SHOT = "#c4a7ff";
const SHOT_NAMES = [
  "takes energy",
  "gives energy",
  "of venom",
  "of waste",
  "of poison",
  "takes body",
  "of virus",
  "of sperm",
];

/** @type {[string, string][]} What the colours on the field mean, other than those of the bots. */
export const KEY = [
  ...SHOTS.map((color, index) => /** @type {[string, string]} */ ([`shot ${SHOT_NAMES[index]}`, color])),
  ["shot writes memory", MEMORY_SHOT],
  ["ring of shell", "#e8eef8"],
  ["ring of slime", "#7cc4ff"],
  ["ring of poison", "#f5e050"],
  ["grey bot: a corpse", "#586070"],
  ["line: a tie, thick once hard", "#dfe6f1"],
  ["box: a wall", "#566a8c"],
  ["circles: a teleporter", "#4ee6f0"],
  ["dashed box: a zone", "#fabe50"],
];

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Frame} frame
 * @param {Camera} camera
 * @param {Sketch | null} sketch
 */
export function drawField(pen, frame, camera, sketch) {
  const { width, height } = pen.canvas;
  const hair = width / camera.width;
  const scale = camera.scale * hair;
  const view = { scale, hair, left: width / 2 - camera.x * scale, top: height / 2 - camera.y * scale };
  const ground = frame.day ? DAY : NIGHT;
  const [across, down] = frame.field.map((side) => side * scale);

  pen.resetTransform();
  if (frame.detailed) {
    pen.fillStyle = css(OUTSIDE);
    pen.fillRect(0, 0, width, height);
    pen.fillStyle = css(ground);
    pen.fillRect(view.left, view.top, across, down);
    drawGrid(pen, frame, view);
  } else {
    drawDots(pen, frame, view, OUTSIDE, ground);
  }
  [pen.strokeStyle, pen.lineWidth] = ["#8fb4e033", hair];
  pen.strokeRect(view.left, view.top, across, down);
  drawScenery(pen, frame, view);
  if (frame.subject) drawEyes(pen, frame.subject, view);
  drawTies(pen, frame, view);
  for (const bot of frame.bots) {
    const [x, y, radius] = [view.left + bot.x * scale, view.top + bot.y * scale, bot.radius * scale];
    const reach = GLOW * radius;
    if (x > -reach && y > -reach && x < width + reach && y < height + reach) drawBot(pen, bot, x, y, radius);
  }
  pen.resetTransform();
  drawShots(pen, frame, view);
  if (frame.subject) drawSights(pen, frame.subject, view);
  if (sketch) drawSketch(pen, sketch, frame.subject?.radius ?? 0, view);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Sketch} sketch
 * @param {number} radius That of the chosen bot.
 * @param {View} view
 */
function drawSketch(pen, { kind, from, to }, radius, { scale, left, top, hair }) {
  const [x, y] = [left + to[0] * scale, top + to[1] * scale];
  [pen.strokeStyle, pen.lineWidth] = ["#4ed6be", 2 * hair];
  if (kind === "wall") return pen.strokeRect(x, y, (from[0] - to[0]) * scale, (from[1] - to[1]) * scale);
  circle(pen, x, y, radius * scale);
  pen.stroke();
}

/**
 * Lines at round distances, by which the eye tells motion while the camera follows a bot.
 * @param {CanvasRenderingContext2D} pen
 * @param {Frame} frame
 * @param {View} view
 */
function drawGrid(pen, { field }, { scale, left, top, hair }) {
  const step = 1000 * 4 ** Math.ceil(Math.log((48 * hair) / (1000 * scale)) / Math.log(4)) * scale;
  const [x0, x1] = [Math.max(left, 0), Math.min(left + field[0] * scale, pen.canvas.width)];
  const [y0, y1] = [Math.max(top, 0), Math.min(top + field[1] * scale, pen.canvas.height)];
  pen.fillStyle = "#8fb4e00d";
  for (let x = left + Math.ceil((x0 - left) / step) * step; x < x1; x += step)
    pen.fillRect(Math.round(x), y0, hair, y1 - y0);
  for (let y = top + Math.ceil((y0 - top) / step) * step; y < y1; y += step)
    pen.fillRect(x0, Math.round(y), x1 - x0, hair);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Frame} frame
 * @param {View} view
 */
function drawScenery(pen, { obstacles, teleporters, zones }, { scale, left, top, hair }) {
  pen.setLineDash([6 * hair, 6 * hair]);
  for (const [x0, y0, x1, y1, light] of zones) {
    [pen.fillStyle, pen.strokeStyle] = [light < 1 ? "#00000050" : "#fabe500c", "#fabe5070"];
    pen.beginPath();
    pen.rect(left + x0 * scale, top + y0 * scale, (x1 - x0) * scale, (y1 - y0) * scale);
    pen.fill();
    pen.stroke();
  }
  pen.setLineDash([]);
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = ["#27344add", "#566a8c", 1.5 * hair];
  for (const [x0, y0, x1, y1] of obstacles) {
    pen.beginPath();
    pen.rect(left + x0 * scale, top + y0 * scale, (x1 - x0) * scale, (y1 - y0) * scale);
    pen.fill();
    pen.stroke();
  }
  [pen.fillStyle, pen.strokeStyle] = ["#4ee6f012", "#4ee6f070"];
  for (const [x, y, radius] of teleporters) {
    for (const share of [1, 0.62, 0.3]) {
      circle(pen, left + x * scale, top + y * scale, radius * scale * share);
      pen.fill();
      pen.stroke();
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Frame} frame
 * @param {View} view
 */
function drawTies(pen, { ties }, { scale, left, top, hair }) {
  pen.lineCap = "round";
  for (const tie of ties) {
    pen.lineWidth = Math.max((tie.hard ? 36 : 16) * scale, 0.7 * hair);
    pen.strokeStyle = css(tie.color, tie.hard ? 0.7 : 0.45);
    pen.beginPath();
    pen.moveTo(left + tie.x * scale, top + tie.y * scale);
    pen.lineTo(left + tie.farX * scale, top + tie.farY * scale);
    pen.stroke();
  }
}

/**
 * Each is a drop with a tail as long as its last cycle's flight.
 * @param {CanvasRenderingContext2D} pen
 * @param {Frame} frame
 * @param {View} view
 */
function drawShots(pen, { shots }, { scale, left, top, hair }) {
  const radius = Math.max(11 * scale, 0.6 * hair);
  pen.globalAlpha = Math.min(0.85, 0.3 + (12 * scale) / hair);
  for (const { x, y, vx, vy, flavour } of shots) {
    const course = Math.atan2(vy, vx);
    pen.fillStyle = SHOTS[-1 - flavour] ?? MEMORY_SHOT;
    pen.beginPath();
    pen.arc(left + x * scale, top + y * scale, radius, course - Math.PI / 2, course + Math.PI / 2);
    pen.lineTo(left + (x - vx) * scale, top + (y - vy) * scale);
    pen.fill();
  }
  pen.globalAlpha = 1;
}

/**
 * Each eye's sector, lit as far as what it sees.
 * @param {CanvasRenderingContext2D} pen
 * @param {BotDetails} bot
 * @param {View} view
 */
function drawEyes(pen, { position, radius, heading, eyes, species }, { scale, left, top, hair }) {
  if (species === null) return;
  const [x, y] = [left + position[0] * scale, top + position[1] * scale];
  for (const { edges, reach, distance, focused } of eyes) {
    const [from, to] = [-heading - edges[1], -heading - edges[0]];
    const sector = (/** @type {number} */ gap) => {
      pen.beginPath();
      pen.arc(x, y, radius * scale, to, from, true);
      pen.arc(x, y, (radius + gap) * scale, from, to);
      pen.closePath();
    };
    const color = focused ? 0x4ed6be : 0xa9c8f0;
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [css(color, focused ? 0.09 : 0.04), css(color, 0.14), hair];
    sector(reach);
    pen.fill();
    pen.stroke();
    if (distance === null) continue;
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [css(color, 0.16), css(color, 0.9), 2 * hair];
    sector(distance);
    pen.fill();
    pen.beginPath();
    pen.arc(x, y, (radius + distance) * scale, from, to);
    pen.stroke();
  }
}

/**
 * Four arcs around the chosen bot.
 * @param {CanvasRenderingContext2D} pen
 * @param {BotDetails} bot
 * @param {View} view
 */
function drawSights(pen, { position, radius }, { scale, left, top, hair }) {
  [pen.strokeStyle, pen.lineWidth] = ["#ffffffd8", 1.5 * hair];
  for (let quarter = 0.25; quarter < 4; quarter++) {
    pen.beginPath();
    const around = radius * scale * 1.15 + 6 * hair;
    pen.arc(
      left + position[0] * scale,
      top + position[1] * scale,
      around,
      (quarter * Math.PI) / 2,
      ((quarter + 0.5) * Math.PI) / 2,
    );
    pen.stroke();
  }
}
