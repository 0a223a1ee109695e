import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { DARWINJIT, desk, eventually, HOSTILE, launch, open, watch } from "./harness.js";

/** A red bot in the middle of the field shoots past an obstacle, and sees a blue one. */
const DUEL = `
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

const browser = await launch();
after(() => browser.close());

async function start(t, flags, scenario = DUEL) {
  const folder = desk(t, scenario);
  const run = await watch(t, folder, ["world.toml", ...flags]);
  const { page, faults } = await open(browser, run.address);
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
  return { ...run, folder, page, faults, cycle, pixel };
}

const isRed = ([red, green, blue]) => red > 1.5 * green && red > 1.5 * blue;
const isGround = ([red, green, blue]) => red + green + blue < 110;

test("pause, step and speed", async (t) => {
  const { page, faults, cycle } = await start(t, ["--paused"]);
  assert.equal(await cycle(), 0);
  await page.click("#step");
  await page.keyboard.press(".");
  await eventually(cycle, 2);

  await page.fill("#speed", "2");
  await eventually(() => page.textContent("#speed-name"), "10 cycles/s");
  const resumed = Date.now();
  await page.getByRole("button", { name: "Resume" }).click();
  const reached = await eventually(cycle, (value) => value >= 10);
  assert(reached <= 4 + (Date.now() - resumed) / 100, `cycle ${reached} came too soon`);

  await page.fill("#speed", "8");
  await eventually(cycle, (value) => value > 2000);
  await page.keyboard.press(" ");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await page.waitForTimeout(500);
  const held = await cycle();
  await page.reload();
  await page.waitForTimeout(2500);
  assert.equal(await cycle(), held, "a reload has let the run go");
  assert.deepEqual(faults, []);
});

test("the field is drawn, coloured, moved and zoomed", async (t) => {
  const { page, faults, pixel } = await start(t, ["--paused"]);
  await eventually(pixel, isRed);
  assert(
    !isGround(await pixel(0.2, 0.26)) && isGround(await pixel(0.8, 0.26)),
    "the obstacle is not where it should be",
  );
  for (const coloring of ["Lineage", "Energy"]) {
    const before = String(await pixel());
    await page.getByRole("button", { name: coloring, exact: true }).click();
    await eventually(pixel, (color) => String(color) !== before && !isGround(color));
  }
  await page.keyboard.press("1");

  const { x, y, width, height } = await page.locator("#field").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 4, y + height / 2, { steps: 4 });
  await page.mouse.up();
  await eventually(() => pixel(0.25), isRed);
  assert(isGround(await pixel(0.25, 0.56)) && !(await page.isVisible("#inspector")));
  await page.mouse.wheel(0, -1000);
  await eventually(() => pixel(0.25, 0.56), isRed);
  await page.click("#fit");
  await eventually(pixel, isRed);
  assert.deepEqual(faults, []);
});

test("a bot is followed, read and downloaded, and its name stays text", async (t) => {
  const { page, faults, cycle, folder } = await start(t, ["--paused"]);
  await page.click("#field");
  await eventually(() => page.textContent("#bot-species"), HOSTILE);
  const fired = () => page.$$eval("#genes li.fired", (genes) => genes.map((gene) => gene.dataset.gene).join());
  assert.equal(await fired(), "2", "it has seen nothing yet");

  for (const step of [1, 2]) {
    await page.click("#step");
    await eventually(cycle, step);
  }
  assert.equal(await fired(), "1");
  assert(Number(await page.textContent("#eyes li:nth-child(5)")) > 0);
  await page.getByRole("button", { name: "Memory" }).click();
  assert.equal(
    await page
      .locator("#memory li", { has: page.getByText("60", { exact: true }) })
      .first()
      .textContent(),
    "6077",
  );

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  assert.equal(download.suggestedFilename(), "img_src_x_onerror_alert_1-1.txt");
  await download.saveAs(join(folder, "bot.txt"));
  const output = execFileSync(DARWINJIT, ["exec", join(folder, "bot.txt"), "--set", "eye5=9", "--json"]);
  assert.equal(JSON.parse(output).memory["60"], 77);

  await eventually(
    () => page.textContent("#species"),
    (text) => text.includes(HOSTILE),
  );
  await page.locator("#charts .plot").first().hover();
  await eventually(
    () => page.textContent(".readout"),
    (text) => text.includes(HOSTILE),
  );
  assert.equal(await page.locator("img[src=x]").count(), 0);
  await page.keyboard.press("Escape");
  assert(!(await page.isVisible("#inspector")));
  assert.deepEqual(faults, []);
});

test("a bot is picked from a crowd of dots, on the chosen island", async (t) => {
  const crowd =
    '[islands]\ncount = 2\n[field]\nwidth = 40000\nheight = 30000\n[[species]]\nname = "a"\ndna = "start stop"\ncount = 12000';
  const { page, faults } = await start(t, ["--paused"], crowd);
  const picture = () => page.$eval("#field", (canvas) => canvas.toDataURL());
  await page.waitForTimeout(500);
  const first = await picture();
  await page.selectOption("#island", "1");
  await eventually(async () => (await picture()) !== first, true);
  await page.click("#field");
  await eventually(() => page.textContent("#bot-species"), "a");
  assert.deepEqual(faults, []);
});

test("the page outlasts the run, which ends as if unwatched", async (t) => {
  const { page, faults, exit, folder, pixel } = await start(t, [
    "--paused",
    "--cycles",
    "20",
    "--summary",
    "watched.json",
  ]);
  await page.click("#field");
  await page.click("#pause");
  assert.equal(await exit, 0);
  await eventually(() => page.textContent("#notice"), "The run has ended, at cycle 20.");
  await eventually(pixel, isRed);
  assert.deepEqual(faults, []);

  execFileSync(DARWINJIT, ["run", "world.toml", "--cycles", "20", "--summary", "plain.json"], { cwd: folder });
  const hash = (name) => JSON.parse(readFileSync(join(folder, name))).state_hash;
  assert.equal(hash("watched.json"), hash("plain.json"));
});

test("a run goes on when its paused page is closed", async (t) => {
  const { page, exit } = await start(t, ["--paused", "--cycles", "100"]);
  await page.close();
  assert.equal(await exit, 0);
});
