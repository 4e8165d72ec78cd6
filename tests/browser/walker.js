// A scene that many tests use: a red walker, a green post, and a blue solid that moves.

import assert from "node:assert/strict";
import { Bench, BLUE, blob, GREEN, RED } from "./harness.js";

/** @import { Page } from "playwright-core" */

export const SPEC = `param pace = 1.0
var steps = 0
sensor eye = vision(range: 9, angle: 90deg)

Walk = see(eye, post)?posts.Wait
  else set(steps: steps + 1).move!([pace, 0]).tick.Walk

Wait = move!([0, 0]).tick.Wait
`;

export const SCENE = `world = { size = [40, 20] }
run = { ticks = 30 }
metrics = { walked = "sum(w.steps for w in walker)" }
actors.walker = { spec = "walker.act", at = [5, 15], heading = [1, 0], shape = "ball", length = 2, colour = "#ff0000", trails = 0 }
actors.post = { at = [34, 15], radius = 1, colour = "#00ff00" }
solids = [{ shape = "box", size = [2, 2], at = [20, 5], colour = "#0000ff", keyframes = [{ time = 0 }, { time = 10, at = [34, 5] }] }]
`;

/** @param {import("node:test").TestContext} context */
export function walkerBench(context) {
  const bench = new Bench(context);
  bench.write("a.toml", SCENE);
  bench.write("walker.act", SPEC);
  return bench;
}

/** Checks how far the walker is drawn from the post, by the solid that is 10 m south of them.
 * @param {Page} page @param {number} metres */
export async function assertGap(page, metres) {
  const [walker, post, solid] = [await blob(page, RED), await blob(page, GREEN), await blob(page, BLUE)];
  const drawn = (10 * (post.x - walker.x)) / (solid.y - post.y);
  assert.ok(Math.abs(drawn - metres) < 0.5, `${drawn} m, not ${metres}`);
  return { walker, post, solid };
}
