// Reads a frame. `watch/frame.rs` describes the bytes.

/**
 * @typedef {{ edges: [number, number], reach: number, reading: number, distance: number | null, focused: boolean }} Eye
 * @typedef {{ name: string, text: string, source: string, html: string, changes: string | null,
 *   ancestry: string[] }} Genome
 * @typedef {object} BotDetails
 * @property {number} id
 * @property {string | null} species
 * @property {string | null} lineage
 * @property {number | null} parent
 * @property {[number, boolean][]} ties
 * @property {Record<string, number> | null} behaviour
 * @property {string} color
 * @property {[number, number]} position
 * @property {number} radius
 * @property {number} heading
 * @property {[string, number][]} facts
 * @property {Eye[]} eyes
 * @property {[number, string | null, number][]} memory
 * @property {number[]} firing
 * @property {string} digest
 * @property {Genome | null} genome
 */

/**
 * @typedef {object} Header
 * @property {number} stamp
 * @property {boolean} paused
 * @property {number | null} speed
 * @property {boolean} ended
 * @property {string | null} saved_in
 * @property {boolean} is_contest
 * @property {string | null} banner
 * @property {string | null} news
 * @property {number} present
 * @property {number | null} earliest
 * @property {string | null} condition
 * @property {[number, number, number] | null} met
 * @property {number} cycle
 * @property {number} islands
 * @property {number} population
 * @property {[number, number]} field
 * @property {boolean} day
 * @property {number[]} window
 * @property {number} crowd
 * @property {boolean} detailed
 * @property {number[]} lengths
 * @property {number[][]} obstacles
 * @property {number[][]} teleporters
 * @property {number[][]} zones
 * @property {[string, string][]} legend
 * @property {BotDetails | null} subject
 * @property {string | null} fate
 */

/**
 * Colours are `0xrrggbb`, and amounts go from 0 to 1.
 * @typedef {{ id: number, x: number, y: number, radius: number, heading: number, color: number, kind: number,
 *   energy: number, shell: number, slime: number, poison: number }} Bot
 * @typedef {{ x: number, y: number, farX: number, farY: number, color: number, hard: boolean }} Tie
 * @typedef {{ x: number, y: number, vx: number, vy: number, flavour: number }} Shot
 * @typedef {Header & { bots: Bot[], dots: Uint8Array, ties: Tie[], shots: Shot[] }} Frame
 */

export const CORPSE = 1;
export const PLANT = 2;
export const DOT_BYTES = 8;

/**
 * @param {ArrayBuffer} buffer
 * @returns {Frame}
 */
export function readFrame(buffer) {
  const data = new DataView(buffer);
  const start = 4 + data.getUint32(0, true);
  /** @type {Header} */
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, start - 4)));
  const [[left, top], [botBytes, tieBytes, shotBytes]] = [header.window, header.lengths];
  const float = (/** @type {number} */ at) => data.getFloat32(at, true);
  const level = (/** @type {number} */ at) => data.getUint8(at) / 255;

  return {
    ...header,
    dots: new Uint8Array(buffer, start, header.detailed ? 0 : botBytes),
    bots: records(start, header.detailed ? botBytes : 0, 32, (at) => ({
      id: data.getFloat64(at, true),
      x: left + float(at + 8),
      y: top + float(at + 12),
      radius: float(at + 16),
      heading: float(at + 20),
      color: data.getUint32(at + 24) >>> 8,
      kind: data.getUint8(at + 27),
      energy: level(at + 28),
      shell: level(at + 29),
      slime: level(at + 30),
      poison: level(at + 31),
    })),
    ties: records(start + botBytes, tieBytes, 20, (at) => ({
      x: left + float(at),
      y: top + float(at + 4),
      farX: left + float(at + 8),
      farY: top + float(at + 12),
      color: data.getUint32(at + 16) >>> 8,
      hard: data.getUint8(at + 19) !== 0,
    })),
    shots: records(start + botBytes + tieBytes, shotBytes, 20, (at) => ({
      x: left + float(at),
      y: top + float(at + 4),
      vx: float(at + 8),
      vy: float(at + 12),
      flavour: data.getInt32(at + 16, true),
    })),
  };
}

/**
 * @template T
 * @param {number} start
 * @param {number} bytes
 * @param {number} size
 * @param {(at: number) => T} read
 */
function records(start, bytes, size, read) {
  return Array.from({ length: bytes / size }, (_, index) => read(start + index * size));
}
