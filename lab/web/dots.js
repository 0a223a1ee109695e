// Draws a crowd straight into pixels. A canvas takes microseconds for each disc, and there can be 150,000.

import { DOT_BYTES } from "./frame.js";

/** @import { Frame } from "./frame.js" */
/** @import { View } from "./field.js" */

/** In pixels. A smaller dot would fade away. */
const SMALLEST = 0.6;

/** @type {ImageData | undefined} */
let image;

/**
 * A colour as one pixel, on a little-endian machine.
 * @param {number} color
 */
const pixel = (color) => 0xff000000 | ((color & 0xff) << 16) | (color & 0xff00) | (color >>> 16);

/**
 * Replaces all that is on the canvas.
 * @param {CanvasRenderingContext2D} pen
 * @param {Frame} frame
 * @param {View} view
 * @param {number} outside The colour around the field.
 * @param {number} ground
 */
export function drawDots(pen, frame, { scale, left, top }, outside, ground) {
  const { width, height } = pen.canvas;
  if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
  const pixels = new Int32Array(image.data.buffer).fill(pixel(outside));
  const [from, to] = [left, left + frame.field[0] * scale].map((x) => Math.round(Math.min(Math.max(x, 0), width)));
  for (let y = Math.max(0, Math.round(top)); y < Math.min(height, top + frame.field[1] * scale); y++) {
    pixels.fill(pixel(ground), y * width + from, y * width + to);
  }

  const { dots, window, crowd } = frame;
  const [across, down] = [0, 1].map((axis) => ((window[axis + 2] - window[axis]) / 65535) * scale);
  const [x0, y0] = [left + window[0] * scale, top + window[1] * scale];
  // A sample covers as much of the field as the whole crowd would.
  const swell = 2 * scale * Math.sqrt((crowd * DOT_BYTES) / dots.length);
  for (let at = 0; at < dots.length; at += DOT_BYTES) {
    const x = x0 + (dots[at] | (dots[at + 1] << 8)) * across;
    const y = y0 + (dots[at + 2] | (dots[at + 3] << 8)) * down;
    const radius = Math.max(dots[at + 7] * swell, SMALLEST);
    disc(pixels, width, height, x, y, radius, dots[at + 4] | (dots[at + 6] << 16), dots[at + 5] << 8);
  }
  pen.putImageData(image, 0, 0);
}

/**
 * Red and blue are blended in one number, as they lie 16 bits apart.
 * @param {Int32Array} pixels
 * @param {number} width
 * @param {number} height
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {number} redBlue
 * @param {number} green
 */
function disc(pixels, width, height, x, y, radius, redBlue, green) {
  const [edge, lastRow, lastColumn] = [radius + 0.5, Math.min(height - 1, y + radius), Math.min(width - 1, x + radius)];
  for (let row = Math.max(0, y - radius) | 0; row <= lastRow; row++) {
    const down = row + 0.5 - y;
    for (let column = Math.max(0, x - radius) | 0; column <= lastColumn; column++) {
      const across = column + 0.5 - x;
      const cover = (Math.min(edge - Math.sqrt(across * across + down * down), 1) * 256) | 0;
      if (cover <= 0) continue;
      const old = pixels[row * width + column];
      pixels[row * width + column] =
        0xff000000 |
        (((Math.imul(redBlue, cover) + Math.imul(old & 0xff00ff, 256 - cover)) >>> 8) & 0xff00ff) |
        (((Math.imul(green, cover) + Math.imul(old & 0xff00, 256 - cover)) >>> 8) & 0xff00);
    }
  }
}
