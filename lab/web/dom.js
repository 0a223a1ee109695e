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

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Never comes while the page is hidden, so a hidden page asks for nothing. */
export const nextPaint = () => new Promise(requestAnimationFrame);
