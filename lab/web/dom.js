// Users' text enters the page only as `textContent`, or in HTML that the server has escaped.

/**
 * The page's element with an id.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

/**
 * @param {string} tag
 * @param {(string | Node)[]} content
 * @param {string} [className]
 */
export function make(tag, content, className = "") {
  const element = document.createElement(tag);
  element.append(...content);
  if (className) element.className = className;
  return element;
}

/**
 * Leaves the element alone if it has that text, which spares the browser a layout.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Lets a row of buttons choose one of their values.
 * @param {string} id
 * @param {(value: string) => void} choose
 */
export function choice(id, choose) {
  const buttons = [...byId(id).querySelectorAll("button")];
  for (const button of buttons) {
    button.addEventListener("click", () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      choose(button.value);
    });
  }
  return buttons;
}

/**
 * @param {string} label
 * @param {() => void} press
 */
export function button(label, press) {
  const element = make("button", [label]);
  element.addEventListener("click", press);
  return element;
}

/** @param {string} color */
export function swatch(color) {
  const element = make("span", [], "swatch");
  element.style.background = color;
  return element;
}

/** @param {Record<string, () => unknown>} actions By the ids of their buttons. */
export function onClick(actions) {
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
}

/** @param {Record<string, (fields: Record<string, string>) => unknown>} actions By the ids of their forms. */
export function onSubmit(actions) {
  for (const [id, action] of Object.entries(actions)) {
    const form = typed(id, HTMLFormElement);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      action(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)])));
    });
  }
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Builds an element's children anew only when their data have changed, so that a button among them keeps the focus.
 * @template T
 * @param {string} id
 * @param {T[]} items
 * @param {(item: T) => Node} build
 */
export function setList(id, items, build) {
  const [element, data] = [byId(id), JSON.stringify(items)];
  if (shown.get(element) !== data) element.replaceChildren(...items.map(build));
  shown.set(element, data);
}

/**
 * Shows a text, or hides the element if there is none.
 * @param {string} id
 * @param {string | null} text
 */
export function setNote(id, text) {
  setText(byId(id), text ?? "");
  byId(id).hidden = !text;
}

let fading = 0;

/**
 * Shows a sentence above the field, for as long as it takes to read.
 * @param {string} text
 */
export function say(text, isProblem = false) {
  setNote("message", text);
  byId("message").classList.toggle("problem", isProblem);
  clearTimeout(fading);
  fading = setTimeout(() => setNote("message", null), 4000 + 80 * text.length);
}

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Never comes while the page is hidden, so a hidden page asks for nothing. */
export const nextPaint = () => new Promise(requestAnimationFrame);
