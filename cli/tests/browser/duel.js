// A small world that most tests of the viewer look at.

import { desk, eventually, HOSTILE, open, watch } from "./harness.js";

/** A red bot in the middle of the field shoots past an obstacle, and sees a blue one. */
export const DUEL = `
[field]
width = 8000
height = 6000

[mutation]
enabled = false

[[species]]
name = "${HOSTILE}"
color = "#ff0000"
dna = "cond *.eye5 0 > start 77 60 store -2 .shoot store stop cond *.eye5 0 = start 5 61 store stop"
count = 0

[[species]]
name = "stone"
color = "#0080ff"
dna = "start stop"
count = 0

[[bot]]
species = "${HOSTILE}"
x = 4000
y = 3000

[[bot]]
species = "stone"
x = 4900
y = 3000

[[obstacle]]
x = 1000
y = 1000
width = 1000
height = 1000
`;

/** Opens the page of a new run. */
export async function visit(browser, t, flags, scenario = DUEL, options = {}) {
  const folder = desk(t, scenario);
  const run = await watch(t, folder, ["run", "world.toml", ...flags]);
  const { page, faults } = await open(browser, run.address, options);
  t.after(() => page.close());
  const cycle = async () => Number((await page.textContent("#cycle")).replaceAll(",", ""));
  await eventually(cycle, (value) => value >= 0);
  /** The colour at a place on the canvas, in shares of its sides. */
  const pixel = (x = 0.5, y = 0.5) =>
    page.$eval(
      "#field",
      (it, [x, y]) => [...it.getContext("2d").getImageData(x * it.width, y * it.height, 1, 1).data],
      [x, y],
    );
  /** Waits until an element has these words in it. */
  const shows = (selector, words) =>
    eventually(
      () => page.textContent(selector),
      (text) => text.includes(words),
    );
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const stepTo = async (goal) => {
    for (let left = goal - (await cycle()); left > 0; left--) await page.click("#step");
    await eventually(cycle, goal);
  };
  return { ...run, shows, press, stepTo, folder, page, faults, cycle, pixel };
}

export const isRed = ([red, green, blue]) => red > 1.5 * green && red > 1.5 * blue;
export const isGround = ([red, green, blue]) => red + green + blue < 110;
