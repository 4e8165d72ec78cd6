// The actors between two frames: where each is, and their centre.

import { add, clamp, vec } from "./vec.js";

/** @import { Followed, Frame, Population, Scene, Vec } from "./types.js" */

/** The numbers of one body, and the places of some. */
export const BODY = { numbers: 9, length: 3, heading: 4, bank: 7 };

/** @typedef {{kind: number, row: number}} Seat */

export class Crowd {
  blend = 0;

  /** @param {Scene} scene @param {Frame} frame @param {Frame | undefined} next @param {boolean[]} shown By kind. */
  constructor(scene, frame, next, shown) {
    this.shown = shown;
    this.frame = frame;
    this.next = next;
    /** For each kind, its bodies as the next frame has them, in this frame's order. */
    this.goals = frame.populations.map((population, kind) => {
      if (!next || scene.kinds[kind].hops) return population.bodies;
      const lean = scene.kinds[kind].figure.leans ? 3 / (next.tick - frame.tick) : 0;
      return align(population, next.populations[kind], scene.period, lean);
    });
  }

  /** @param {Seat} seat */
  position({ kind, row }) {
    const [from, to, at] = [this.frame.populations[kind].bodies, this.goals[kind], row * BODY.numbers];
    return vec((axis) => from[at + axis] + (to[at + axis] - from[at + axis]) * this.blend);
  }

  /** @param {Seat} seat */
  length({ kind, row }) {
    return this.frame.populations[kind].bodies[row * BODY.numbers + BODY.length];
  }

  /** @param {number | null | undefined} id @returns {Seat | undefined} */
  find(id) {
    if (typeof id !== "number") return undefined;
    return this.frame.populations
      .map((population, kind) => ({ kind, row: population.ids.indexOf(id) }))
      .find(({ row }) => row >= 0);
  }

  /** The position of one actor, or the mean of some kinds or of all. @param {Followed} followed */
  centre({ id, kinds }) {
    if (id !== undefined) {
      const seat = this.find(id);
      return seat && this.position(seat);
    }
    let [sum, count] = [vec(() => 0), 0];
    for (const kind of kinds ?? this.frame.populations.keys()) {
      for (let row = 0; row < this.frame.populations[kind].ids.length; row += 1, count += 1) {
        sum = add(sum, this.position({ kind, row }));
      }
    }
    return count ? vec((axis) => sum[axis] / count) : undefined;
  }
}

/**
 * One that has died stays put, and one that has crossed a wrapped edge goes on past it. A body that
 * does not bank by itself is leant into its turn, and the next frame keeps that.
 * @param {Population} population @param {Population} next @param {Vec | null} period @param {number} lean
 */
function align(population, next, period, lean) {
  const [from, to, goals] = [population.bodies, next.bodies, population.bodies.slice()];
  let match = 0;
  for (let row = 0; row < population.ids.length; row += 1) {
    while (next.ids[match] < population.ids[row]) match += 1;
    if (next.ids[match] !== population.ids[row]) continue;
    const [own, theirs] = [row * BODY.numbers, match * BODY.numbers];
    if (lean && to[theirs + BODY.bank] === 0) {
      const [was, is] = [own + BODY.heading, theirs + BODY.heading];
      const rightward = from[was + 1] * to[is] - from[was] * to[is + 1];
      to[theirs + BODY.bank] = 0.75 * from[own + BODY.bank] + 0.25 * clamp(lean * rightward, -1, 1);
    }
    for (let part = 0; part < BODY.numbers; part += 1) goals[own + part] = to[theirs + part];
    for (let axis = 0; period && axis < 3; axis += 1) {
      const laps = Math.round((goals[own + axis] - from[own + axis]) / period[axis]);
      if (period[axis] && laps) goals[own + axis] -= laps * period[axis];
    }
  }
  return goals;
}
