// Changing a run from its page, going back in time, and debugging a bot.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { DUEL, isGround, isRed, visit } from "./duel.js";
import { DARWINJIT, eventually, HOSTILE, launch } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const start = (t, flags = [], scenario = DUEL) => visit(browser, t, ["--paused", ...flags], scenario);

/** Drags between two places of the canvas, in shares of its sides. */
async function drag(page, from, to) {
  const { x, y, width, height } = await page.locator("#field").boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 4 });
  await page.mouse.up();
}

const drop = (page, name, bytes) =>
  page.$eval(
    "#field",
    (canvas, [name, bytes]) => {
      const [dataTransfer, { x, y, width, height }] = [new DataTransfer(), canvas.getBoundingClientRect()];
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      const place = { clientX: x + 0.7 * width, clientY: y + 0.7 * height };
      canvas.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, ...place }));
    },
    [name, [...Buffer.from(bytes)]],
  );

test("files are dropped, walls drawn, settings changed, and the run saved", async (t) => {
  const { page, faults, folder, pixel, shows, press } = await start(t);
  await drop(page, "<b>guest.txt", "start 5 .up store stop");
  await shows("#message", "Added 1 of <b>guest");
  await eventually(
    () => pixel(0.7, 0.7),
    (color) => !isGround(color),
  );

  await press("Tools");
  await press("Draw a wall");
  await drag(page, [0.6, 0.2], [0.9, 0.3]);
  await eventually(
    () => pixel(0.8, 0.26),
    (color) => !isGround(color),
  );
  await press("Remove a wall");
  const { width, height } = await page.locator("#field").boundingBox();
  await page.click("#field", { position: { x: 0.2 * width, y: 0.26 * height } });
  await eventually(() => pixel(0.2, 0.26), isGround);

  await page.fill("#search", "sun energy");
  await page.fill("[name='sun.energy']", "7");
  await page.keyboard.press("Enter");
  await shows("#message", "Set sun.energy=7");
  await press("Save now");
  await shows("#message", "is saved in");
  const saved = (await page.textContent("#message")).split("saved in ")[1];
  assert.match(readFileSync(join(folder, saved, "scenario.toml"), "utf8"), /sun\.energy/);
  assert.deepEqual(faults, []);

  await page.fill("[name='sun.energy']", "bright");
  await page.keyboard.press("Enter");
  await shows("#message", "Nothing was changed");
  await eventually(() => page.inputValue("[name='sun.energy']"), "7");
  await drop(page, "page.txt", "<!doctype html><html><body>no bot</body></html>");
  await shows("#message", "page.txt");
  assert.equal(await page.textContent("#population"), "3");
});

test("a bot is dragged, fed, set, cloned, named and killed", async (t) => {
  const { page, faults, pixel, shows, press } = await start(t);
  await page.click("#field");
  await shows("#bot-id", "bot 1");
  await page.waitForTimeout(600);
  await drag(page, [0.5, 0.5], [0.3, 0.7]);
  await eventually(() => pixel(0.3, 0.7), isRed);
  await press("Change");
  await press("Feed");
  await shows("#facts", "energy8,000");
  await page.fill("[name=cell]", "61");
  await page.fill("[name=value]", "-9");
  await press("Set");
  await press("Clone");
  await shows("#population", "3");
  await page.fill("[name=name]", "<i>mine");
  await press("Make a species");
  await shows("#bot-species", "<i>mine");
  await press("Memory");
  await shows("#memory", "61-9");
  await press("Change");
  await press("Kill");
  await shows("#fate", "It died in cycle 0");
  assert.equal(await page.locator("#genes .fired").count(), 0);
  assert.deepEqual(faults, []);
});

test("DNA is edited with warnings, explained, plotted and paused on", async (t) => {
  const { page, faults, cycle, shows, press, stepTo } = await start(t);
  await page.click("#field");
  await press("Change");
  await page.fill("#source", "def count 50\nstart .count inc 5 .upp store stop");
  await shows("#findings", "line 2");
  await press("Fix");
  await eventually(() => page.textContent("#findings"), "");
  await press("Give to its species");
  await shows("#message", `Gave new DNA to ${HOSTILE}`);
  await press("DNA");
  await press("Rules");
  await shows("#genes pre:visible", "up = 5");

  await press("Memory");
  await page.fill("[name=cells]", "50 nrg");
  await press("Plot");
  await shows("#plot", "Cells of bot 1");
  await stepTo(3);
  const plotted = async () =>
    JSON.parse(await page.getAttribute("#plot .chart", "data-readout")).series[0].values.join();
  await eventually(plotted, "0,1,2,3");

  await press("Tools");
  await page.fill("[name=condition]", "*50 25 =");
  await press("Watch for it");
  await press("Resume");
  await shows("#message", "Bot 1 met the condition in cycle 25");
  assert.equal(await cycle(), 25);
  await press("Life");
  await shows("#behaviour", "distance");
  await shows("#changes .gained", "inc");
  await shows("#ancestry", "lineage");
  assert.deepEqual(faults, []);
});

test("the sheet keeps def names, shows ties, and scrolls to a gene that fires", async (t) => {
  const idle = "cond *.robage 0 < start 1 .role store stop\\n".repeat(35);
  const world = DUEL.replace(
    /dna = "cond .*/,
    `dna = "def role 60\\n${idle}cond *.robage 1 = start 50 .repro store stop"`,
  );
  const { page, shows, press, stepTo } = await start(t, [], world);
  await stepTo(1);
  await page.click("#field");
  await shows("#genes", ".role");
  await shows("#facts", "spin");
  await eventually(async () => (await page.$eval("#genes", (list) => list.scrollTop)) > 1000, true);
  await stepTo(3);
  await press("Life");
  await press("tie to bot 3");
  await shows("#relations", "parent: bot 1");
});

test("by keyboard alone, bots are found, the world is changed, and time goes back and forks", async (t) => {
  const { page, faults, cycle, folder, exit, shows } = await start(t, [
    "--cycles",
    "60",
    "--out",
    "run",
    "--summary",
    "end.json",
  ]);
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
  };
  const tabTo = async (selector) => {
    for (let tabs = 0; !(await page.$eval(selector, (it) => it === document.activeElement)); tabs++) {
      assert(tabs < 100, `Tab never reaches ${selector}`);
      await keys("Tab");
    }
  };
  const use = async (selector, ...then) => (await tabTo(selector), keys("Enter", ...then));

  await use("#field");
  await shows("#bot-id", "bot 1");
  await keys("n");
  await shows("#bot-id", "bot 2");
  await keys("t");
  await tabTo("#find-id input");
  await keys("1", "Enter");
  await shows("#bot-id", "bot 1");
  await use("#wall", "ArrowUp", "Enter", "ArrowUp", "ArrowLeft", "Enter");
  await shows("#message", "Drew a wall");
  await keys(...".".repeat(20));
  await eventually(cycle, 20);
  await tabTo("#find-best select");
  await keys("End", "ArrowUp");
  await use("#find-best button");
  await shows("#bot-id", "bot 2");
  await use("[value=change]");
  await use("#kill");
  await keys(..."....");
  await eventually(cycle, 24);
  await page.getByRole("button", { name: /stone died out/ }).waitFor();
  await page.getByRole("button", { name: "Cycle 20: Removed bot 2" }).waitFor();

  await keys(",");
  await eventually(cycle, 23);
  await tabTo("#time");
  await keys(...Array(13).fill("ArrowLeft"));
  await eventually(cycle, 10);
  await shows("#notice", "This is the past");
  assert(!(await page.isVisible("#fate")), "the bot should be alive again");
  writeFileSync(join(folder, "guest.txt"), "start 5 .up store stop");
  // The browser takes a moment to begin catching the dialog, and a key would not wait for that.
  const chooser = page.waitForEvent("filechooser");
  await use("#choose-file");
  await (await chooser).setFiles(join(folder, "guest.txt"));
  await shows("#population", "3");
  await use("#pause");
  assert.equal(await exit, 0);
  assert.deepEqual(faults, []);

  const again = ["run", "run-fork-1/scenario.toml", "--cycles", "60", "--summary", "again.json", "--quiet"];
  execFileSync(DARWINJIT, again, { cwd: folder });
  const hash = (name) => JSON.parse(readFileSync(join(folder, name))).state_hash;
  assert.equal(hash("again.json"), hash("end.json"));
});
