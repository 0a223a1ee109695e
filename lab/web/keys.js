// The keyboard's shortcuts. A key that the focused control needs is left to it.

import { byId } from "./dom.js";
import { dropTool, pressOnField } from "./pointer.js";
import { findNext } from "./tools.js";
import { canvas } from "./view.js";

/** @type {Record<string, string>} The ids of the buttons that they press. */
const BUTTONS = {
  " ": "pause",
  ".": "step",
  ",": "back",
  Escape: "close",
  0: "fit",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  t: "open-tools",
  g: "firing",
};

/**
 * Tells whether the key was used.
 * @param {KeyboardEvent} event
 */
function press(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return false;
  if (target.matches("textarea, select, input:not([type=range])")) return false;
  if (key === " " && target.matches("button, summary")) return false;
  if ((target === canvas || target === document.body) && pressOnField(event)) return true;
  if (key === "Escape" && dropTool()) return true;
  if (key === "n") findNext();
  const button = key in BUTTONS ? byId(BUTTONS[key]) : byId("colorings").querySelectorAll("button")[Number(key) - 1];
  button?.click();
  return key === "n" || Boolean(button);
}

document.addEventListener("keydown", (event) => press(event) && event.preventDefault());
// A button that kept the focus after a click would take the space bar for itself.
document.addEventListener(
  "click",
  ({ detail }) => detail > 0 && document.activeElement instanceof HTMLButtonElement && document.activeElement.blur(),
);
