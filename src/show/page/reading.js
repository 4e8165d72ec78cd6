// The place in the world that the pointer means, and what the scent and the layer are there.

import { brief } from "./dom.js";
import { SENT_DECADES } from "./scent.js";
import { add, vec } from "./vec.js";

/** @import { Cells, Frame, Layer, Plume, Scene, Slice, Vec } from "./types.js" */

/** @typedef {{from: Vec, way: Vec}} Ray */
/** @typedef {{low: Vec, size: Vec, counts: Vec}} Box */

/**
 * Where a ray meets the plane or the slice. In a volume it is the strongest scent on the way, or
 * else the first cell of the layer that is drawn.
 * @param {Ray} ray @param {Scene} scene @param {Slice | null} slice @param {Plume | null} plume @param {Cells | null} cells
 */
export function pointedAt(ray, { planar, anchored, size }, slice, plume, cells) {
  const plane = planar ? { axis: 2, at: 0 } : slice;
  if (plane) {
    const distance = (plane.at - ray.from[plane.axis]) / ray.way[plane.axis];
    const point = add(ray.from, ray.way, distance);
    point[plane.axis] = plane.at;
    const isOnStage = point.every((part, axis) => part >= 0 && part <= size[axis]);
    return distance > 0 && Number.isFinite(distance) && (isOnStage || !anchored) ? point : null;
  }
  let [best, strongest] = [/** @type {Vec | null} */ (null), 0];
  for (const point of plume ? pointsAlong(ray, plume) : []) {
    const level = plume?.levels[indexOf(point, plume)] ?? 0;
    if (level > strongest) [best, strongest] = [point, level];
  }
  if (best || !cells) return best;
  const isDrawn = (/** @type {Vec} */ point) =>
    (cells.shades[indexOf(point, cells)] ?? cells.background) !== cells.background;
  return pointsAlong(ray, cells).find(isDrawn) ?? null;
}

/**
 * The server's exact values if the frame has them, and otherwise those that the colours stand for.
 * @param {Scene} scene @param {Frame} frame @param {Vec} point @param {number} scent @param {number} layer -1 for none.
 */
export function readingAt(scene, frame, point, scent, layer) {
  const { reading, plumes, layers } = frame;
  const at = reading?.at ?? add(point, scene.origin);
  const digits = Math.max(0, Math.ceil(-Math.log10(scene.voxel)) + 1);
  const lines = [
    `at [${at
      .slice(0, scene.planar ? 2 : 3)
      .map((part) => part.toFixed(digits))
      .join(", ")}]`,
  ];
  if (scene.scents[scent]) {
    const exact = reading?.scents[scent];
    const amount = reading ? (typeof exact === "number" ? brief(exact) : null) : roughScent(plumes[scent], point);
    lines.push(`${scene.scents[scent].name}: ${amount === null ? "not recorded" : `${amount} mol/m³`}`);
  }
  if (scene.layers[layer]) {
    const value = reading ? reading.layers[layer] : roughLayer(scene.layers[layer], layers[layer], point);
    lines.push(`${scene.layers[layer].name}: ${value ?? "not recorded"}`);
  }
  return lines.join("\n");
}

/** @param {number} number */
const about = (number) => `about ${brief(Number(number.toPrecision(2)))}`;

/** @param {Plume | null} plume @param {Vec} point */
function roughScent(plume, point) {
  const level = plume?.levels[indexOf(point, plume)];
  return about(plume && level ? 10 ** (plume.top - SENT_DECADES * (1 - level / 255)) : 0);
}

/** @param {Layer} layer @param {Cells | null} cells @param {Vec} point */
function roughLayer({ boolean }, cells, point) {
  if (!cells) return null;
  const shade = cells.shades[indexOf(point, cells)] ?? cells.background;
  const [[low, faintest], [high, strongest]] = cells.ends;
  const value = low + ((high - low) * (shade - faintest)) / (strongest - faintest || 1);
  if (boolean && (value === 0 || value === 1)) return String(value > 0);
  const grain = 10 ** Math.floor(Math.log10((high - low) / 10));
  return grain ? `about ${brief(Number((Math.round(value / grain) * grain).toPrecision(12)))}` : brief(low);
}

/** Of the cell that holds a point, or -1. @param {Vec} point @param {Box} box */
function indexOf(point, { low, size, counts }) {
  const cell = vec((axis) => Math.floor(((point[axis] - low[axis]) / size[axis]) * counts[axis]));
  if (!cell.every((part, axis) => part >= 0 && part < counts[axis])) return -1;
  return cell[0] + counts[0] * (cell[1] + counts[1] * cell[2]);
}

/** Half a cell apart, within a box. @param {Ray} ray @param {Box} box */
function pointsAlong({ from, way }, { low, size, counts }) {
  const crossings = low.map((side, axis) => [side, side + size[axis]].map((at) => (at - from[axis]) / way[axis]));
  const enters = Math.max(0, ...crossings.map((pair) => Math.min(...pair)));
  const leaves = Math.min(...crossings.map((pair) => Math.max(...pair)));
  const step = Math.min(...size.map((side, axis) => side / counts[axis])) / 2;
  const length = Math.max(0, Math.ceil((leaves - enters) / step)) || 0;
  return Array.from({ length }, (_, at) => add(from, way, enters + (at + 0.5) * step));
}
