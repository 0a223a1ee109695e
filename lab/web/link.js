// The page's requests. The routes are internal, and `watch/server.rs` has their other end.

import { readFrame } from "./frame.js";

/**
 * @typedef {{ id: number, digest: string | null } | { point: number[], reach: number }
 *   | { by: string | { after: number }, species: string | null }} Selection
 * @typedef {{ island: number, window: number[], coloring: string, cell: string, seen: number | null,
 *   subject: Selection | null, follow: boolean }} Request
 * @typedef {{ name: string, color: string, population: number }} Species
 * @typedef {{ cycle: number, is_edit: boolean, label: string }} Mark
 * @typedef {{ species: Species[], species_count: number, charts: string, marks: Mark[], plot: string | null }} Panel
 * @typedef {"pause" | "resume" | "step" | "skip_round" | { speed: number | null } | { pause_when: string }
 *   | { plot: { island: number, id: number, cells: string[] } }} Order
 * @typedef {{ message: string, span: [number, number], replacement: string }} Fix
 * @typedef {{ message: string, label?: string, span: [number, number], fix?: Fix | null, is_error?: boolean }} Finding
 * @typedef {{ key: string, name: string, meaning: string, range: string, choices: string[] | null, value: string }} Setting
 */

/** The server refuses more than this too. */
const MOST_UPLOAD_MIB = 16;

/**
 * A request that is refused throws its reason.
 * @param {string} route
 * @param {unknown} content
 * @param {AbortSignal} [signal]
 */
async function post(route, content, signal) {
  const isFile = content instanceof Blob;
  const headers = { "content-type": isFile ? "application/octet-stream" : "application/json" };
  const body = isFile ? content : JSON.stringify(content);
  const response = await fetch(`api/${route}`, { method: "POST", headers, body, signal });
  if (response.status === 413) throw new Error("that is too long: the page takes DNA of up to 1 MiB");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {Request} request
 * @param {AbortSignal} [signal]
 */
export const fetchFrame = async (request, signal) =>
  readFrame(await (await post("frame", request, signal)).arrayBuffer());

/**
 * @param {number} island
 * @returns {Promise<Panel>}
 */
export const fetchPanel = async (island) => (await post("panel", island)).json();

/**
 * @param {number} island
 * @returns {Promise<{ title: string, keys: Setting[] }[]>}
 */
export const fetchSettings = async (island) => (await post("settings", island)).json();

/**
 * @param {string} dna
 * @returns {Promise<Finding[]>}
 */
export const fetchFindings = async (dna) => (await post("check", dna)).json();

/** @type {Promise<unknown>} */
let lastSent = Promise.resolve();

/**
 * Sends one request after another, so that quick presses arrive in their order. Gives what the run says it has done.
 * @param {string} route
 * @param {unknown} content
 */
function postInTurn(route, content) {
  const sent = lastSent.then(async () => (await post(route, content)).text());
  lastSent = sent.catch(() => {});
  return sent;
}

/** @param {Order} order */
export const sendOrder = (order) => postInTurn("order", order);

/** @param {string | object} action One of those in `watch/actions.rs`. */
export const sendAction = (action) => postInTurn("act", action);

/**
 * @param {File} file
 * @param {{ island: number, count: number, x: number, y: number }} where
 */
export async function sendFile(file, where) {
  if (file.size > MOST_UPLOAD_MIB * 2 ** 20) throw new Error(`the page takes files of up to ${MOST_UPLOAD_MIB} MiB`);
  const query = Object.entries({ ...where, name: file.name }).map(([key, value]) => [key, String(value)]);
  return postInTurn(`upload?${new URLSearchParams(query)}`, file);
}

/**
 * Tells the run that a page is open, until the signal or the run ends.
 * @param {AbortSignal} signal
 */
export async function attend(signal) {
  await (await post("presence", null, signal)).body?.pipeTo(new WritableStream());
}
