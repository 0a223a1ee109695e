import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { DUEL, isGround, isRed, visit } from "./duel.js";
import { DARWINJIT, desk, eventually, HOSTILE, launch, open, watch } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const start = (...rest) => visit(browser, ...rest);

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
  for (const coloring of ["Lineage", "Energy", "Diet"]) {
    const before = String(await pixel());
    await page.getByRole("button", { name: coloring, exact: true }).click();
    await eventually(pixel, (color) => String(color) !== before && !isGround(color));
    assert((await page.locator("#legend li").count()) >= 2, `${coloring} has no legend`);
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
  await page.getByRole("button", { name: "Memory", exact: true }).click();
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
  await eventually(() => page.textContent("#notice"), "The run has ended, at cycle 20. It was not saved.");
  await eventually(pixel, isRed);
  assert.deepEqual(faults, []);

  execFileSync(DARWINJIT, ["run", "world.toml", "--cycles", "20", "--summary", "plain.json"], { cwd: folder });
  const hash = (name) => JSON.parse(readFileSync(join(folder, name))).state_hash;
  assert.equal(hash("watched.json"), hash("plain.json"));
});

test("a pause outlasts the page, and the address keeps the view", async (t) => {
  const { page, faults, shows, press } = await start(t, ["--paused"]);
  await page.click("#field");
  await press("Cell");
  await page.fill("#cell", "nrg");
  const address = await eventually(
    () => page.url(),
    (url) => url.includes("bot=1") && url.includes("cell=nrg"),
  );
  await page.goto("about:blank");
  await page.waitForTimeout(11_000);
  await page.goto(address);
  await shows("#bot-id", "bot 1");
  await shows("#legend", "1000");
  assert.equal(await page.textContent("#cycle"), "0");
  assert.deepEqual(faults, []);
});

test("quick presses all count, and steps never wait for the speed", async (t) => {
  const { page, cycle, shows } = await start(t, ["--paused"]);
  await page.focus("#speed");
  for (let notch = 0; notch < 8; notch++) await page.keyboard.press("ArrowLeft");
  await shows("#speed-name", "1 cycle/s");
  // At that speed, these steps would outlast the wait for them.
  for (let step = 0; step < 40; step++) await page.keyboard.press(".");
  await eventually(cycle, 40);
  for (let press = 0; press < 5; press++) await page.keyboard.press(" ");
  await eventually(cycle, (value) => value > 42);
});

test("a resumed run's charts begin with its history, and its end says where it is saved", async (t) => {
  const cwd = desk(t, DUEL);
  execFileSync(DARWINJIT, ["run", "world.toml", "--cycles", "50", "--stats-every", "10", "--out", "run", "--quiet"], {
    cwd,
  });
  const { address, run } = await watch(t, cwd, ["resume", "run", "--cycles", "500", "--paused"]);
  const { page } = await open(browser, address);
  const readout = JSON.parse(await page.locator("#charts .chart").first().getAttribute("data-readout"));
  assert.deepEqual(readout.cycles, [0, 10, 20, 30, 40, 50]);
  run.kill("SIGINT");
  await eventually(() => page.textContent("#notice"), "The run has ended, at cycle 50. It is saved in run.");
});

test("a fight waits for the page, and shows its round, score and winner", async (t) => {
  const cwd = desk(t, "");
  writeFileSync(join(cwd, "idler.txt"), "start stop");
  writeFileSync(join(cwd, "waster.txt"), "start 100 .shootval store -2 .shoot store stop");
  const { address, exit } = await watch(t, cwd, ["fight", "idler.txt", "waster.txt", "--rounds", "2"]);
  const { page, faults } = await open(browser, address);
  const banner = (pattern) =>
    eventually(
      () => page.textContent("#banner"),
      (text) => pattern.test(text),
    );
  await banner(/round 1.*idler 0.*waster/i);
  assert.equal(await page.textContent("#speed-name"), "120 cycles/s");
  await banner(/round 2.*idler 1/i);
  await page.click("#skip");
  await eventually(() => page.textContent("#notice"), "The match is over.");
  await banner(/idler wins/);
  assert.equal(await exit, 0);
  assert.deepEqual(faults, []);
});

test("a phone has room for the field and the DNA, and a tap gives values", async (t) => {
  const { page, faults, shows, stepTo } = await start(t, ["--paused"], DUEL, {
    viewport: { width: 390, height: 800 },
    hasTouch: true,
  });
  await stepTo(3);
  assert((await page.locator("header").boundingBox()).height < 80);
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= 390));
  await eventually(async () => {
    await page.locator("#charts .plot").first().tap();
    return page.isVisible(".readout");
  }, true);
  await shows(".readout", "stone");
  await page.tap("#field");
  await shows("#bot-id", "bot 1");
  assert((await page.locator("#genes").boundingBox()).height > 250);
  assert.deepEqual(faults, []);
});
