// Where frames come from: the server, or the blocks of an exported page.

import { BODY } from "./crowd.js";

/** @import { Frame, Needs, Scene, Solids, Status } from "./types.js" */

/** @typedef {Served | Embedded} Source */
/** @typedef {{head: any, slice: (place: [number, number]) => ArrayBuffer}} Packet */

export class Served {
  /** @returns {Promise<Scene>} */
  async scene() {
    return (await ask({ ask: "scene" })).head;
  }

  /** @returns {Promise<Status>} */
  async status(question = /** @type {object} */ ({ ask: "status" })) {
    return (await ask(question)).head;
  }

  /** It is of an earlier tick if this one is far off, and of a later one if this one was not recorded.
   * @param {number} tick @param {Needs} needs */
  async frame(tick, needs) {
    return toFrame(await ask({ ask: "frame", tick, ...needs }));
  }

  async solids() {
    return toSolids(await ask({ ask: "solids" }));
  }
}

export class Embedded {
  /** @type {Promise<{scene: Scene, status: Status, ticks: number[]}>} */
  #contents = inflate("contents").then((bytes) => JSON.parse(new TextDecoder().decode(bytes)));

  async scene() {
    return (await this.#contents).scene;
  }

  async status() {
    return (await this.#contents).status;
  }

  /** @param {number} tick */
  async frame(tick) {
    const { ticks, status } = await this.#contents;
    const number = ticks.findIndex((known) => known >= Math.min(tick, status.last));
    return toFrame(unpack(await inflate(`frame-${number}`)));
  }

  /** @param {string} key */
  async solids(key) {
    return toSolids(unpack(await inflate(`solids-${key}`)));
  }
}

/** @returns {Source} */
export function openSource() {
  return document.getElementById("contents") ? new Embedded() : new Served();
}

/** @param {object} question */
async function ask(question) {
  const response = await fetch("ask", { method: "POST", body: JSON.stringify(question) }).catch(() => {
    throw new Error("The viewer has stopped. Start `sillage view` again, and reload this page.");
  });
  if (!response.ok) throw new Error(await response.text());
  return unpack(await response.arrayBuffer());
}

/** @param {string} id */
function inflate(id) {
  const text = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Response(stream).arrayBuffer();
}

/** @param {ArrayBuffer} bytes @returns {Packet} */
function unpack(bytes) {
  const end = 4 + new DataView(bytes).getUint32(0, true);
  return {
    head: JSON.parse(new TextDecoder().decode(bytes.slice(4, end))),
    slice: ([start, length]) => bytes.slice(end + start, end + start + length),
  };
}

/** @param {Packet} packet @returns {Frame} */
function toFrame({ head, slice }) {
  if (!head) throw new Error("The run cannot be made again up to this tick.");
  const floats = (/** @type {any} */ place) => new Float32Array(slice(place));
  const doubles = (/** @type {any} */ place) => new Float64Array(slice(place));
  for (const population of head.populations) {
    population.ids = new Uint32Array(slice(population.ids));
    population.bodies = floats(population.bodies);
    population.vars = new Map(Object.entries(population.vars).map(([name, place]) => [name, doubles(place)]));
    population.positions &&= doubles(population.positions);
    for (let at = 0; at < (population.positions?.length ?? 0); at += 1) {
      population.bodies[Math.floor(at / 3) * BODY.numbers + (at % 3)] += population.positions[at] - head.origin[at % 3];
    }
    if (population.states) population.states.numbers = floats(population.states.numbers);
  }
  for (const plume of head.plumes) {
    if (plume) plume.levels = new Uint8Array(slice(plume.levels));
  }
  for (const cells of head.layers) {
    if (cells) cells.shades = new Int8Array(slice(cells.shades));
  }
  head.links = new Uint32Array(slice(head.links));
  head.wind = floats(head.wind);
  return head;
}

/** Solids that are too many to send come as a status, which says so.
 * @param {Packet} packet @returns {Solids} */
function toSolids({ head, slice }) {
  const floats = (/** @type {string} */ name) => new Float32Array(slice(head[name] ?? [0, 0]));
  return { key: head.key, stone: floats("stone"), glass: floats("glass"), edges: floats("edges") };
}
