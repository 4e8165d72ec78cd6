// Where frames come from: the server, or the blocks of an exported page.

import { BODY } from "./crowd.js";

/** @import { Death, Frame, Meshes, Needs, Scene, Solids, Status } from "./types.js" */

/** @typedef {Served | Embedded} Source */
/** @typedef {{head: any, slice: (place: [number, number]) => ArrayBuffer}} Packet */

export class Served {
  /** @returns {Promise<Scene>} */
  async scene() {
    return (await ask({ ask: "scene" })).head;
  }

  /** Those that stay put. */
  async meshes() {
    const packet = await ask({ ask: "meshes" });
    return toMeshes(packet, packet.head.meshes);
  }

  /** @returns {Promise<Status>} */
  async status(question = /** @type {object} */ ({ ask: "status" })) {
    return (await ask(question)).head;
  }

  /** It is of an earlier tick if this one is far off, and of a later one if this one was not recorded.
   * @param {number} tick @param {Needs} needs @param {Solids} [known] */
  async frame(tick, needs, known) {
    const packet = await ask({ ask: "frame", tick, solids: known?.key ?? "", ...needs });
    const frame = toFrame(packet);
    return { frame, solids: known?.key === frame.solids ? known : toSolids(packet, frame.solids) };
  }

  /** @param {number} tick @param {string} show @returns {Promise<{view: string, run: string | null}>} */
  async commands(tick, show) {
    return (await ask({ ask: "command", tick, show })).head;
  }
}

export class Embedded {
  /** @type {Promise<{scene: Scene, status: Status, ticks: number[]}>} */
  #contents = inflate("contents").then(parse);
  /** By id. @type {Promise<Record<number, Death>> | undefined} */
  #deaths;

  async scene() {
    return (await this.#contents).scene;
  }

  async meshes() {
    const packet = unpack(await inflate("meshes"));
    return toMeshes(packet, packet.head.meshes);
  }

  async status() {
    return (await this.#contents).status;
  }

  /** @param {number} tick @param {Needs} needs @param {Solids} [known] */
  async frame(tick, { actor }, known) {
    const { ticks, status } = await this.#contents;
    const number = ticks.findIndex((each) => each >= Math.min(tick, status.last));
    const frame = toFrame(unpack(await inflate(`frame-${number}`)));
    if (actor !== null) {
      this.#deaths ??= inflate("deaths").then(parse);
      frame.death = (await this.#deaths)[actor];
    }
    const key = frame.solids;
    return { frame, solids: known?.key === key ? known : toSolids(unpack(await inflate(`solids-${key}`)), key) };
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

/** @param {ArrayBuffer} bytes */
function parse(bytes) {
  return JSON.parse(new TextDecoder().decode(bytes));
}

/** @param {ArrayBuffer} bytes @returns {Packet} */
function unpack(bytes) {
  const end = 4 + new DataView(bytes).getUint32(0, true);
  return {
    head: parse(bytes.slice(4, end)),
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
    population.speeds &&= floats(population.speeds);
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

/** Solids that are too many to send are missing, and the status says so.
 * @param {Packet} packet @param {string} key @returns {Solids} */
function toSolids({ head, slice }, key) {
  const floats = (/** @type {string} */ name) => new Float32Array(slice(head.scenery?.[name] ?? [0, 0]));
  const meshes = toMeshes({ head, slice }, head.scenery?.meshes);
  return { key, stone: floats("stone"), glass: floats("glass"), edges: floats("edges"), meshes };
}

/** @param {Packet} packet @param {Record<string, [number, number]>} [places] @returns {Meshes} */
function toMeshes({ slice }, places) {
  const floats = (/** @type {string} */ name) => new Float32Array(slice(places?.[name] ?? [0, 0]));
  return { stone: floats("stone"), glass: floats("glass") };
}
