// Going back in time: the slider, its marks, and the step back.

import { button, byId, onClick, setList, setNote, typed, whole } from "./dom.js";
import { sendAction } from "./link.js";
import { report, view } from "./view.js";

/** @import { Frame } from "./frame.js" */
/** @import { Mark } from "./link.js" */

const slider = typed("time", HTMLInputElement);
/** @type {number | null} The cycle that the user has last asked for, until it is shown. */
let wanted = null;

/**
 * While one jump is under way, only the latest of those that follow it is kept.
 * @param {number} cycle
 */
async function goTo(cycle) {
  const isUnderWay = wanted !== null;
  wanted = cycle;
  if (isUnderWay) return;
  for (let sent = NaN; sent !== wanted;) await report(sendAction({ go_to: (sent = wanted) }));
  wanted = null;
}

/** @param {Frame} frame */
export function showTime({ cycle, present, earliest }) {
  const isPast = cycle < present;
  byId("now").hidden = !isPast;
  setNote("notice", isPast ? "This is the past. If you resume or change something, the run forks from here." : null);
  if (wanted !== null) return;
  Object.assign(slider, { min: earliest ?? present, max: present, value: cycle, ariaValueText: `cycle ${cycle}` });
}

/** @param {Mark[]} marks */
export function showMarks(marks) {
  const [first, last] = [Number(slider.min), Number(slider.max)];
  const shown = marks.filter(({ cycle }) => cycle >= first);
  setList("marks", shown, ({ cycle, is_edit, label }) => {
    const words = `Cycle ${whole(cycle)}: ${label}`;
    const mark = button("", () => goTo(cycle));
    return Object.assign(mark, { title: words, ariaLabel: words, className: is_edit ? "edit" : "extinction" });
  });
  byId("marks")
    .querySelectorAll("button")
    .forEach((mark, index) => {
      mark.style.left = `${100 * Math.min((shown[index].cycle - first) / Math.max(last - first, 1), 1)}%`;
    });
}

slider.addEventListener("input", () => goTo(slider.valueAsNumber));
onClick({ back: () => report(sendAction("back")), now: () => goTo(view.frame?.present ?? 0) });
