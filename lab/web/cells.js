// What one bot looks like.

import { CORPSE, PLANT } from "./frame.js";

/** @import { Bot } from "./frame.js" */

export const TAU = 2 * Math.PI;
/** A bot's glow reaches this many radii. */
export const GLOW = 1.7;
/** Radii in pixels: no bot is drawn smaller than the first, and from the second on one shows what it holds. */
const SMALLEST = 1.3;
const DETAILED = 5.5;
/** A larger bot is drawn afresh each time. */
const LARGEST_SPRITE = 64;
const MOST_SPRITES = 1500;

/** @type {Map<number, OffscreenCanvas>} */
const sprites = new Map();

/**
 * @param {number} color
 * @param {number} opacity
 * @param {number} light From −1 for black to 1 for white.
 */
export function css(color, opacity = 1, light = 0) {
  const shade = (/** @type {number} */ value) => Math.round(value + light * (light > 0 ? 255 - value : value));
  return `rgb(${shade(color >> 16)} ${shade((color >> 8) & 255)} ${shade(color & 255)} / ${opacity})`;
}

/**
 * @param {CanvasPath & CanvasDrawPath} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TAU);
}

/**
 * A body of radius 1 that faces right.
 * @param {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} pen
 * @param {Bot} bot
 * @param {number} size The radius in pixels. A small body is fuller, so that its colour shows.
 */
function body(pen, { color, kind }, size) {
  const fullness = Math.min((2.2 / size) ** 0.8, 1);
  const strength = (kind === PLANT ? 0.7 : 1) * (0.35 + 0.65 * fullness);
  const paint = pen.createRadialGradient(0, 0, 0, 0, 0, GLOW);
  paint.addColorStop(0, css(color, kind === CORPSE ? 0.2 : strength * (0.35 + 0.65 * fullness)));
  paint.addColorStop(0.95 / GLOW, css(color, kind === CORPSE ? 0.3 : strength));
  paint.addColorStop(1 / GLOW, css(color, kind === CORPSE ? 0 : 0.22));
  paint.addColorStop(1.3 / GLOW, css(color, kind === CORPSE ? 0 : 0.07));
  paint.addColorStop(1, css(color, 0));
  pen.fillStyle = paint;
  circle(pen, 0, 0, GLOW);
  pen.fill();
  pen.lineWidth = Math.max(0.06, Math.min(1.3 / size, 0.2));
  pen.strokeStyle = css(color, kind === CORPSE ? 0.6 : 0.95, kind ? 0 : 0.2);
  circle(pen, 0, 0, 1 - pen.lineWidth / 2);
  pen.stroke();
  if (size < DETAILED || kind === CORPSE) return;

  if (kind === PLANT) {
    pen.fillStyle = css(color, 0.55, 0.15);
    for (let leaf = 0; leaf < 7; leaf++) {
      const [angle, distance] = [leaf * 0.9 + 0.2 * Math.sin(leaf * 5), 0.62 + 0.06 * Math.cos(leaf * 7)];
      pen.beginPath();
      pen.ellipse(
        distance * Math.cos(angle),
        distance * Math.sin(angle),
        0.09,
        0.17,
        angle + 0.3 * Math.sin(leaf),
        0,
        TAU,
      );
      pen.fill();
    }
  } else {
    pen.fillStyle = "#fff";
    circle(pen, 0.7, 0, 0.17);
    pen.fill();
  }
}

/**
 * @param {Bot} bot
 * @param {number} radius In pixels.
 */
function sprite(bot, radius) {
  const grade = Math.ceil(2 * Math.log2(radius));
  const key = (bot.color * 4 + bot.kind) * 16 + grade;
  let canvas = sprites.get(key);
  if (canvas) return canvas;
  if (sprites.size >= MOST_SPRITES) sprites.clear();
  const size = 2 ** (grade / 2);
  const side = Math.ceil(2 * GLOW * size);
  canvas = new OffscreenCanvas(side, side);
  const pen = canvas.getContext("2d");
  pen?.setTransform(side / 2 / GLOW, 0, 0, side / 2 / GLOW, side / 2, side / 2);
  if (pen) body(pen, bot, size);
  sprites.set(key, canvas);
  return canvas;
}

/**
 * Leaves the pen's transform changed.
 * @param {CanvasRenderingContext2D} pen
 * @param {Bot} bot
 * @param {number} x In pixels.
 * @param {number} y
 * @param {number} radius
 */
export function drawBot(pen, bot, x, y, radius) {
  const size = Math.max(radius, SMALLEST);
  const angle = size > DETAILED * 0.7 ? bot.heading : 0;
  const [cos, sin] = [Math.cos(angle) * size, Math.sin(angle) * size];
  pen.setTransform(cos, -sin, sin, cos, x, y);
  if (size > LARGEST_SPRITE) body(pen, bot, size);
  else pen.drawImage(sprite(bot, size), -GLOW, -GLOW, 2 * GLOW, 2 * GLOW);
  if (size < DETAILED || bot.kind === CORPSE) return;

  pen.fillStyle = css(bot.color, 0.95, 0.25);
  circle(pen, bot.kind === PLANT ? 0 : -0.08, 0, 0.1 + (bot.kind === PLANT ? 0.25 : 0.5) * bot.energy);
  pen.fill();
  if (bot.shell) ring(pen, 1, 0.05 + 0.4 * bot.shell, "#e8eef8b0");
  if (bot.slime) ring(pen, 1.2, 0.1 + 0.4 * bot.slime, "#7cc4ff50");
  if (bot.poison) ring(pen, 0.82, 0.05 + 0.2 * bot.poison, "#f5e05090");
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} radius
 * @param {number} width
 * @param {string} color
 */
function ring(pen, radius, width, color) {
  [pen.lineWidth, pen.strokeStyle] = [width, color];
  circle(pen, 0, 0, radius);
  pen.stroke();
}
