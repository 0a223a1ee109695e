// Shows the values under the pointer, for every chart of the page. Reports hold this file inline, so it imports nothing.

/**
 * @typedef {{ name: string, color: string, from: number, values: (number | null)[], band: [number, number][] }} Series
 * @typedef {object} Readout What `chart/mod.rs` leaves in a chart's `data-readout`.
 * @property {"lines" | "stack" | "shares"} style
 * @property {[number, number]} span
 * @property {number[]} cycles
 * @property {Series[]} series
 */

const MOST_ROWS = 14;
const number = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
  maximumFractionDigits: 0,
}).format;
const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }).format;

/** @type {WeakMap<HTMLElement, Readout>} */
const readouts = new WeakMap();
const [rule, box] = ["rule", "readout"].map((className) =>
  document.body.appendChild(Object.assign(document.createElement("div"), { className, hidden: true })),
);

/**
 * @param {string} tag
 * @param {string} textContent
 */
const text = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

/**
 * @param {Series} series
 * @param {string} value
 */
function row({ name, color }, value) {
  const [line, swatch] = [text("div", ""), text("span", "")];
  swatch.className = "swatch";
  swatch.style.background = color;
  line.append(swatch, text("bdi", name), text("b", value));
  return line;
}

/**
 * @param {Readout} readout
 * @param {number} index
 * @param {number} height From 0 at the chart's foot to 1 at its top.
 */
function rows({ style, series }, index, height) {
  const present = series.flatMap((it) => {
    const value = it.values[index - it.from];
    return typeof value === "number" ? [{ it, value }] : [];
  });
  if (style !== "shares") {
    present.sort((a, b) => b.value - a.value);
    return present.slice(0, MOST_ROWS).map(({ it, value }) => row(it, number(value)));
  }
  const under = present.findLast(
    ({ it }) => it.band[index - it.from][0] <= height && height <= it.band[index - it.from][1],
  );
  return under ? [row(under.it, percent(under.value))] : [];
}

/** @param {PointerEvent} event */
function point({ target, clientX, clientY }) {
  const plot = target instanceof Element ? target.closest(".plot") : null;
  const figure = plot?.parentElement;
  rule.hidden = box.hidden = !figure?.dataset.readout;
  if (!plot || !figure?.dataset.readout) return;
  /** @type {Readout} */
  const readout = readouts.get(figure) ?? JSON.parse(figure.dataset.readout);
  readouts.set(figure, readout);

  const { span, cycles } = readout;
  /** @type {number[]} The left, top, right and bottom of the axes, in shares of the plot. */
  const area = JSON.parse(plot.getAttribute("data-area") ?? "[0, 0, 1, 1]");
  const bounds = plot.getBoundingClientRect();
  const [left, right] = [area[0], area[2]].map((share) => bounds.left + share * bounds.width);
  const [top, bottom] = [area[1], area[3]].map((share) => bounds.top + share * bounds.height);
  const places = cycles.map((cycle) => left + ((cycle - span[0]) / (span[1] - span[0])) * (right - left));
  const gaps = places.map((place) => Math.abs(place - clientX));
  const index = gaps.indexOf(Math.min(...gaps));

  Object.assign(rule.style, { left: `${places[index]}px`, top: `${top}px`, height: `${bottom - top}px` });
  box.replaceChildren(
    text("p", `cycle ${number(cycles[index])}`),
    ...rows(readout, index, (bottom - clientY) / (bottom - top)),
  );
  const fits = clientX + 28 + box.offsetWidth < innerWidth;
  box.style.left = `${Math.max(0, fits ? clientX + 14 : clientX - 14 - box.offsetWidth)}px`;
  box.style.top = `${Math.max(0, Math.min(clientY + 14, innerHeight - box.offsetHeight - 8))}px`;
}

document.addEventListener("pointermove", point);
document.addEventListener("pointerdown", point);
for (const event of ["scroll", "mouseleave"]) {
  document.addEventListener(event, () => (rule.hidden = box.hidden = true), event === "scroll");
}

export {};
