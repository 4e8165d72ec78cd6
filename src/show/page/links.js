// The links of one frame, as lines that follow their actors.

import { add, vec } from "./vec.js";

/** @import { Crowd, Seat } from "./crowd.js" */
/** @import { Scene, Vec } from "./types.js" */

const COLOUR = [190, 200, 225];
/** More links than this are drawn fainter. */
const FEW = 500;

export class Links {
  /** @type {Seat[][]} */
  #ends = [];

  /** @param {Crowd} crowd @param {Uint32Array} ids Two to a link. One whose actor is not shown is left out. */
  constructor(crowd, ids) {
    this.crowd = crowd;
    /** @type {Map<number, Seat>} */
    const seats = new Map();
    const linked = new Set(ids);
    for (const [kind, population] of linked.size ? crowd.frame.populations.entries() : []) {
      for (const [row, id] of population.ids.entries()) if (linked.has(id)) seats.set(id, { kind, row });
    }
    for (let at = 0; at < ids.length; at += 2) {
      const [from, to] = [seats.get(ids[at]), seats.get(ids[at + 1])];
      if (from && to && crowd.shown[from.kind] && crowd.shown[to.kind]) this.#ends.push([from, to]);
    }
  }

  /** Two ends to a line, each a place, a colour and an opacity. @param {Scene} scene */
  lines(scene) {
    const opacity = 0.6 * Math.min(1, Math.sqrt(FEW / this.#ends.length));
    /** @type {number[]} */
    const numbers = [];
    for (const [from, to] of this.#ends) {
      for (const point of shortWay(scene, this.crowd.position(from), this.crowd.position(to))) {
        numbers.push(...point, ...COLOUR, opacity);
      }
    }
    return new Float32Array(numbers);
  }
}

/** Across a wrapped edge it is a line from each end to that edge. @param {Scene} scene @param {Vec} from @param {Vec} to */
function shortWay({ period, origin }, from, to) {
  const laps = vec((axis) => (period?.[axis] ? Math.round((to[axis] - from[axis]) / period[axis]) : 0));
  if (!period || !laps.some(Boolean)) return [from, to];
  const toTheEdge = (/** @type {Vec} */ start, /** @type {number} */ sense) => {
    const way = vec((axis) => sense * (to[axis] - from[axis] - laps[axis] * period[axis]));
    const shares = way.map((part, axis) =>
      laps[axis] && part ? ((part > 0 ? period[axis] : 0) - origin[axis] - start[axis]) / part : 1,
    );
    return [start, add(start, way, Math.max(0, Math.min(1, ...shares)))];
  };
  return [...toTheEdge(from, 1), ...toTheEdge(to, -1)];
}
