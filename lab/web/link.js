// The page's requests. The routes are internal, and `watch/server.rs` has their other end.

import { readFrame } from "./frame.js";

/**
 * @typedef {{ id: number, digest: string | null } | { point: number[], reach: number }} Subject
 * @typedef {{ island: number, window: number[], coloring: string, seen: number | null,
 *   subject: Subject | null, follow: boolean }} Request
 * @typedef {{ name: string, color: string, population: number }} Species
 * @typedef {{ species: Species[], species_count: number, energy_scale: [number, string][], charts: string }} Panel
 * @typedef {"pause" | "resume" | "step" | { speed: number | null }} Order
 */

/**
 * @param {string} route
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 */
async function post(route, body, signal) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`api/${route}`, { method: "POST", headers, body: JSON.stringify(body), signal });
  if (!response.ok) throw new Error(`${route}: status ${response.status}`);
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

/** @param {Order} order */
export const send = (order) => post("order", order);

/**
 * Tells the run that a page is open, until the signal or the run ends. A pause lasts only while one is.
 * @param {AbortSignal} signal
 */
export async function attend(signal) {
  await (await post("presence", null, signal)).body?.pipeTo(new WritableStream());
}
