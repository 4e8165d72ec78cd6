// Which actor a click means.

import { add, dot } from "./vec.js";

/** @import { Camera } from "./camera.js" */
/** @import { Crowd } from "./crowd.js" */
/** @import { Vec } from "./types.js" */

/** A click may miss a figure by this many pixels and still be on it, and by this many and still be near it. */
const ON_PIXELS = 2;
const NEAR_PIXELS = 14;

/** @typedef {{id: number, miss: number, gap: number, depth: number, length: number}} Candidate */

/**
 * Of the figures under a pixel, the id of the one in front. If there is none, that of the nearest.
 * @param {Crowd} crowd @param {Camera} camera @param {HTMLElement} canvas @param {[number, number]} pixel
 * @param {{isPlanar: boolean, isCutAway: (place: Vec) => boolean}} world
 */
export function actorAt(crowd, camera, { clientWidth, clientHeight }, [x, y], { isPlanar, isCutAway }) {
  const { axes, eye, zoom } = camera;
  const [right, up, back] = axes;
  /** @type {Candidate | undefined} */
  let best;
  for (const [kind, { ids }] of crowd.frame.populations.entries()) {
    for (let row = 0; crowd.shown[kind] && row < ids.length; row += 1) {
      const [place, length] = [crowd.position({ kind, row }), crowd.length({ kind, row })];
      // In a plane a figure rests on the floor, so the larger of two is drawn over the smaller.
      const way = add(add(place, eye, -1), [0, 0, 1], isPlanar ? length / 2 : 0);
      const pixels = (zoom * clientHeight) / (-2 * dot(way, back));
      const across = clientWidth / 2 + dot(way, right) * pixels - x;
      const gap = Math.hypot(across, clientHeight / 2 - dot(way, up) * pixels - y);
      const miss = Math.max(0, gap - 0.5 * length * pixels - ON_PIXELS);
      if (pixels <= 0 || miss > NEAR_PIXELS || isCutAway(place)) continue;
      const candidate = { id: ids[row], miss, gap, depth: -dot(way, back) - length / 2, length };
      if (!best || beats(candidate, best)) best = candidate;
    }
  }
  return best?.id ?? null;
}

/** Of two that are about as far off, the one whose middle is nearer. @param {Candidate} one @param {Candidate} other */
function beats(one, other) {
  if (one.miss !== other.miss) return one.miss < other.miss;
  const areLevel = Math.abs(one.depth - other.depth) < 0.1 * Math.min(one.length, other.length);
  return areLevel ? one.gap <= other.gap : one.depth < other.depth;
}
