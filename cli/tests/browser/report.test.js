import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { DARWINJIT, desk, HOSTILE, launch, open } from "./harness.js";

const BREAKOUT = "</script>'><script>alert(2)</script>";
const BREEDER = "cond *.robage 30 mod 0 = start 50 .repro store 200 .aimdx store stop start 5 .up store stop";
const WORLD = `
[mutation]
enabled = true
multiplier = 30

[[species]]
name = "${HOSTILE}"
color = "#ff0000"
dna = "${BREEDER}"
count = 12

[[species]]
name = "${BREAKOUT}"
dna = "start stop"
count = 1
`;

const browser = await launch();
after(() => browser.close());

test("the report shows a run offline, and names stay text", async (t) => {
  const cwd = desk(t, WORLD);
  const flags = ["--cycles", "150", "--stats-every", "10", "--out", "run", "--summary", "summary.json", "--quiet"];
  execFileSync(DARWINJIT, ["run", "world.toml", ...flags], { cwd });
  const { species, population } = JSON.parse(readFileSync(join(cwd, "summary.json")));
  const { page, faults } = await open(browser, pathToFileURL(join(cwd, "run/report.html")).href, { offline: true });
  const chart = (title) =>
    page.locator(".chart", { has: page.locator("figcaption", { hasText: new RegExp(`^${title} `) }) });
  const readAt = async (title, x, y) => {
    const plot = chart(title).locator(".plot:visible");
    await plot.scrollIntoViewIfNeeded();
    await page.waitForTimeout(100);
    const { width, height } = await plot.boundingBox();
    await plot.hover({ position: { x: x * width, y: y * height } });
    return page.locator(".readout").innerText();
  };

  for (const title of ["Population", "Births and deaths", "Lineages", "DNA length", "Diversity"]) {
    assert((await chart(title).locator("svg text").count()) >= 5, `${title} has no ticks`);
  }
  const count = species[HOSTILE].toLocaleString("en");
  assert.equal(await readAt("Population", 0.99, 0.5), `cycle 150\n\n${HOSTILE}\n${count}\n${BREAKOUT}\n1`);
  assert((await readAt("Lineages", 0.9, 0.5)).includes(`${HOSTILE} · lineage`));
  assert.equal(await page.textContent("tr:nth-child(2) td:nth-child(2)"), count);

  const dots = await page.$$eval(".field path[color]", (paths) => paths.map((path) => path.getAttribute("d")).join(""));
  assert(dots.match(/M/g).length >= population);
  const stroke = () => page.$eval(".field path[stroke='#ff1313']", (path) => getComputedStyle(path).stroke);
  const bySpecies = await stroke();
  await page.getByLabel("by lineage").check();
  assert.notEqual(await stroke(), bySpecies);
  assert((await page.locator(".dna").first().innerText()).includes("*.robage 30 mod 0 ="));

  await page.setViewportSize({ width: 390, height: 800 });
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= 390));
  const { x, width } = await chart("Population").locator(".plot:visible").boundingBox();
  assert(x + width <= 390, "a chart is partly off the screen");
  assert((await chart("Population").locator(".plot:visible text").first().boundingBox()).height >= 9);

  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(faults, []);
});
