// Starts the binary and a browser, and notes whatever a page must never do.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const DARWINJIT =
  process.env.DARWINJIT ?? fileURLToPath(new URL("../../../target/debug/darwinjit", import.meta.url));
export const HOSTILE = "<img src=x onerror=alert(1)>";

/** The program that an environment variable names, or else the one of this name on the PATH. */
export function findProgram(name, variable) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const program = process.env[variable] ?? onPath.find(existsSync);
  assert(program, `put ${name} on the PATH, or name it in ${variable}`);
  return program;
}

export const launch = () =>
  chromium.launch({ executablePath: findProgram("chromium", "CHROMIUM"), args: ["--disable-gpu", "--disable-quic"] });

/** A folder with a scenario in it, for as long as the test lasts. */
export function desk(test, scenario) {
  const folder = mkdtempSync(join(tmpdir(), "darwinjit-"));
  test.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "world.toml"), scenario);
  return folder;
}

/** Starts a command with `--watch`. `exit` comes with its status. */
export async function watch(test, cwd, args) {
  const run = spawn(DARWINJIT, [...args, "--watch", "--quiet"], { cwd, stdio: ["ignore", "ignore", "pipe"] });
  test.after(() => run.kill("SIGKILL"));
  const exit = once(run, "exit").then(([status]) => status);
  let said = "";
  for await (const line of createInterface(run.stderr)) {
    const address = line.match(/http:\S+/)?.[0];
    if (address) return { address, exit, run };
    said += line;
  }
  assert.fail(`the run gave no address: ${said}`);
}

/** `faults` gathers dialogs, errors, and requests for anything that is not under the page's own address. */
export async function open(browser, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  const faults = [];
  page.on("dialog", (dialog) => (faults.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
  page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
  page.on("console", (message) => message.type() === "error" && faults.push(`console: ${message.text()}`));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(`request: ${request.url()}`));
  await page.goto(address);
  return { page, faults };
}

/** Waits until `read` gives what is expected, and fails with what it last gave. */
export async function eventually(read, expected) {
  const matches = typeof expected === "function" ? expected : (value) => value === expected;
  let value;
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await setTimeout(25)) {
    if (matches((value = await read()))) return value;
  }
  assert.fail(`waited for ${expected}, and got ${value}`);
}
