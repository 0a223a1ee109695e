// Which part of the field the canvas shows, and the gestures that change that.

/** In CSS pixels for each unit of the field. */
const CLOSEST = 1.5;
/** A pointer that moves less than this many pixels has clicked. */
const SLACK = 5;
/** The milliseconds in which a glide covers about two thirds of what is left. */
const GLIDE = 70;

export class Camera {
  /** The point in the middle, and the CSS pixels for each unit. */
  x = 0;
  y = 0;
  scale = 1;
  /** The canvas, in CSS pixels. */
  width = 1;
  height = 1;
  field = [1, 1];
  /** Whether it keeps the whole field in view. */
  fitted = true;
  /** @type {number | null} The scale that it is gliding to. */
  goal = null;

  /** @param {() => void} moved */
  constructor(moved) {
    this.moved = moved;
  }

  get fittingScale() {
    return Math.max(1e-9, 0.96 * Math.min(this.width / this.field[0], this.height / this.field[1]));
  }

  /**
   * The left, top, right and bottom of what it shows.
   * @param {number} more A share to add to each side.
   */
  window(more = 0) {
    const [across, down] = [this.width, this.height].map((side) => (side * (0.5 + more)) / this.scale);
    return [this.x - across, this.y - down, this.x + across, this.y + down];
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  pointAt(left, top) {
    return [this.x + (left - this.width / 2) / this.scale, this.y + (top - this.height / 2) / this.scale];
  }

  fit() {
    [this.x, this.y, this.scale] = [this.field[0] / 2, this.field[1] / 2, this.fittingScale];
    [this.fitted, this.goal] = [true, null];
    this.moved();
  }

  /**
   * @param {number} right In pixels.
   * @param {number} down
   */
  pan(right, down) {
    this.x = Math.min(Math.max(this.x + right / this.scale, 0), this.field[0]);
    this.y = Math.min(Math.max(this.y + down / this.scale, 0), this.field[1]);
    this.fitted = false;
    this.moved();
  }

  /**
   * The point under a pixel stays where it is.
   * @param {number} factor
   */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const before = this.scale;
    this.scale = this.#limited(before * factor);
    this.pan((left - this.width / 2) * (this.scale / before - 1), (top - this.height / 2) * (this.scale / before - 1));
  }

  /** @param {number} scale */
  glideTo(scale) {
    [this.goal, this.fitted] = [this.#limited(scale), false];
    this.moved();
  }

  /** @param {number} milliseconds */
  advance(milliseconds) {
    if (this.goal === null) return;
    const factor = this.goal / this.scale;
    const hasArrived = Math.abs(Math.log(factor)) < 0.01;
    if (hasArrived) this.goal = null;
    this.zoom(hasArrived ? factor : factor ** (1 - Math.exp(-milliseconds / GLIDE)));
  }

  /** @param {number} scale */
  #limited(scale) {
    return Math.min(Math.max(scale, this.fittingScale / 2), Math.max(CLOSEST, this.fittingScale));
  }
}

/**
 * @typedef {object} Gestures What the page does with the pointer. Points are on the field.
 * @property {(point: number[]) => void} click
 * @property {(point: number[]) => void} hover
 * @property {(from: number[]) => boolean} grab A drag begins. If the page takes it, the camera stays.
 * @property {(point: number[]) => void} release A drag that the page has taken ends.
 * @property {() => void} cancel
 * @property {() => boolean} isFollowing
 */

/**
 * Lets mouse, pen and fingers move the camera.
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {Gestures} page
 */
export function steer(canvas, camera, { click, hover, grab, release, cancel, isFollowing }) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  /** @type {"click" | "pan" | "grab"} */
  let gesture = "click";

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    if (gesture === "grab") cancel();
    gesture = pointers.size > 1 ? "pan" : "click";
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX, offsetY }) => {
    const last = pointers.get(pointerId);
    if (last && gesture === "click" && Math.hypot(offsetX - last[0], offsetY - last[1]) >= SLACK)
      gesture = grab(camera.pointAt(last[0], last[1])) ? "grab" : "pan";
    hover(camera.pointAt(offsetX, offsetY));
    if (!last || gesture !== "pan") return;
    canvas.classList.add("dragged");
    pointers.set(pointerId, [offsetX, offsetY]);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    camera.pan((last[0] - offsetX) / pointers.size, (last[1] - offsetY) / pointers.size);
    if (!other) return;
    const [before, after] = [last, [offsetX, offsetY]].map(([x, y]) => Math.hypot(x - other[0], y - other[1]) + 1);
    camera.zoom(after / before, (offsetX + other[0]) / 2, (offsetY + other[1]) / 2);
  });
  for (const ending of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(ending, ({ pointerId, offsetX, offsetY }) => {
      canvas.classList.remove("dragged");
      if (!pointers.delete(pointerId) || gesture === "pan") return;
      const finish = ending === "pointercancel" ? cancel : gesture === "grab" ? release : click;
      gesture = "click";
      finish(camera.pointAt(offsetX, offsetY));
    });
  }
  const roll = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    // A wheel may count in lines, and a pinch on a touchpad comes as small steps with Ctrl.
    const factor = Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002));
    camera.goal = null;
    if (isFollowing()) camera.zoom(factor);
    else camera.zoom(factor, event.offsetX, event.offsetY);
  };
  canvas.addEventListener("wheel", roll, { passive: false });
}
