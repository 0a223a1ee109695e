// The main path in Firefox. Playwright drives only its own build of it, so this uses Puppeteer.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { DUEL, isRed } from "./duel.js";
import { desk, eventually, findProgram, HOSTILE, watch } from "./harness.js";

test("in Firefox, a bot is drawn, chosen and fed, and time goes back", async (t) => {
  const { address } = await watch(t, desk(t, DUEL), ["run", "world.toml", "--paused"]);
  const executablePath = findProgram("firefox-esr", "FIREFOX");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    defaultViewport: { width: 1440, height: 900 },
  });
  t.after(() => browser.close());
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(address);
  const shows = (selector, words) =>
    eventually(
      () => page.$eval(selector, (it) => it.textContent),
      (text) => text.includes(words),
    );

  await eventually(
    () => page.$eval("#field", (it) => [...it.getContext("2d").getImageData(it.width / 2, it.height / 2, 1, 1).data]),
    isRed,
  );
  await page.click("#field");
  await shows("#bot-species", HOSTILE);
  await page.click("[value=change]");
  await page.click("#feed");
  await shows("#facts", "energy8,000");
  await page.keyboard.type("...");
  await shows("#cycle", "3");
  await page.click("#back");
  await shows("#cycle", "2");
  assert.deepEqual(errors, []);
});
