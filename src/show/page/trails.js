// The paths of some actors over the frames that have been shown, the wind, and the marks about the picked one.

import { add } from "./vec.js";

/** @import { Crowd } from "./crowd.js" */
/** @import { Scene, Vec } from "./types.js" */

/** Actors of a kind that leave a trail, at most, and points in all trails together and in one. */
const MOST_TRAILS = 500;
const POINTS = { all: 20_000, each: 300 };
const WIND = [110, 135, 170];

export class Trails {
  /** By id. @type {Map<number, {colour: Vec, points: Vec[]}>} */
  #paths = new Map();
  #tick = -1;

  clear() {
    this.#paths.clear();
  }

  /**
   * @param {Scene} scene @param {Crowd} crowd At its first frame.
   * @param {string} amount @param {number | null} picked
   */
  record(scene, crowd, amount, picked) {
    const { tick, populations } = crowd.frame;
    const seats = scene.kinds.flatMap(({ trails }, kind) => {
      const wanted = crowd.shown[kind] ? ({ none: 0, few: trails }[amount] ?? Infinity) : 0;
      return Array.from({ length: Math.min(wanted, MOST_TRAILS, populations[kind].ids.length) }, (_, row) => ({
        kind,
        row,
      }));
    });
    const [old, own] = [this.#paths, amount === "none" ? undefined : crowd.find(picked)];
    const most = Math.min(POINTS.each, Math.ceil(POINTS.all / seats.length));
    if (tick < this.#tick) old.clear();
    this.#paths = new Map();
    for (const seat of own ? [...seats, own] : seats) {
      const id = populations[seat.kind].ids[seat.row];
      const points = old.get(id)?.points ?? [];
      const isNew = tick > this.#tick || !points.length;
      const path = isNew ? [...points.slice(-most), crowd.position(seat)] : points;
      this.#paths.set(id, { colour: scene.kinds[seat.kind].colour, points: path });
    }
    this.#tick = tick;
  }

  /** Two ends to a line, each a place, a colour and an opacity. None crosses a wrapped edge.
   * @param {Scene} scene */
  lines({ period }) {
    /** @type {number[]} */
    const numbers = [];
    for (const { colour, points } of this.#paths.values()) {
      for (let at = 1; at < points.length; at += 1) {
        const [from, to] = [points[at - 1], points[at]];
        if (period?.some((it, axis) => it && Math.abs(to[axis] - from[axis]) > it / 2)) continue;
        const opacity = (0.85 * at) / points.length;
        numbers.push(...from, ...colour, opacity, ...to, ...colour, opacity);
      }
    }
    return new Float32Array(numbers);
  }
}

/** The wind as lines, which grow brighter downwind. @param {Float32Array} ends */
export function streaks(ends) {
  const numbers = [];
  for (let at = 0; at < ends.length; at += 4) numbers.push(...ends.subarray(at, at + 3), ...WIND, 0.8 * ends[at + 3]);
  return new Float32Array(numbers);
}

/**
 * A ring that faces the camera, and a line to each actor that this one senses.
 * @param {Vec} centre @param {number} radius @param {[Vec, Vec, Vec]} axes @param {Vec[]} noticed
 */
export function halo(centre, radius, [right, up], noticed) {
  const rim = (/** @type {number} */ step) => {
    const angle = (step * Math.PI) / 16;
    return [...add(add(centre, right, radius * Math.cos(angle)), up, radius * Math.sin(angle)), 255, 255, 255, 0.9];
  };
  const ring = Array.from({ length: 32 }, (_, step) => [...rim(step), ...rim(step + 1)]);
  const rays = noticed.map((offset) => [...centre, 123, 224, 162, 0.1, ...add(centre, offset), 123, 224, 162, 0.6]);
  return new Float32Array([...ring, ...rays].flat());
}
