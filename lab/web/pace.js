// Pausing, stepping and the speed.

import { byId, onClick, setText, typed, whole } from "./dom.js";
import { order } from "./view.js";

/** @import { Frame } from "./frame.js" */
/** @import { Order } from "./link.js" */

/** In cycles a second, for each notch of the slider. */
const SPEEDS = [1, 3, 10, 30, 60, 120, 300, 1000, null];
/** For so many milliseconds after an order, a frame may be older than it, so the controls keep what the user chose. */
const LAG = 400;

const slider = typed("speed", HTMLInputElement);
/** The cycle and the time from which the rate is being measured, and the last rate. */
export const meter = { cycle: NaN, since: 0, rate: 0 };
let [isPaused, ordersOpen, lastOrdered, catchUp] = [false, 0, -Infinity, 0];

/** @param {boolean} paused */
function showPaused(paused) {
  isPaused = paused;
  document.body.classList.toggle("paused", paused);
  byId("pause").ariaLabel = paused ? "Resume" : "Pause";
}

/** @param {Frame} frame */
export function showPace(frame) {
  const [now, { cycle, paused, speed, is_contest }] = [performance.now(), frame];
  if (paused || !(cycle >= meter.cycle)) Object.assign(meter, { cycle, since: now, rate: 0 });
  if (now - meter.since > 1000)
    Object.assign(meter, { cycle, since: now, rate: ((cycle - meter.cycle) * 1000) / (now - meter.since) });
  setText(byId("rate"), meter.rate ? whole(meter.rate) : "–");
  setText(byId("speed-name"), speed === null ? "full speed" : `${whole(speed)} cycle${speed === 1 ? "" : "s"}/s`);
  byId("skip").hidden = !is_contest;
  clearTimeout(catchUp);
  if (ordersOpen > 0 || now - lastOrdered < LAG) {
    catchUp = setTimeout(() => showPace(frame), LAG);
    return;
  }
  showPaused(paused);
  slider.valueAsNumber = SPEEDS.indexOf(speed);
}

/**
 * @param {Order} what
 * @param {boolean} paused Whether the run will then be paused.
 */
async function steer(what, paused) {
  showPaused(paused);
  ordersOpen++;
  await order(what);
  ordersOpen--;
  lastOrdered = performance.now();
}

onClick({
  pause: () => steer(isPaused ? "resume" : "pause", !isPaused),
  step: () => steer("step", true),
  skip: () => steer("skip_round", false),
});
slider.addEventListener("input", () => steer({ speed: SPEEDS[slider.valueAsNumber] }, isPaused));
