// Users' meshes, as figures and as the set.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bench, BLUE, blob, GREEN, RED, screenshot, scrub, shows, WITHIN } from "./harness.js";

/** A flat kite of 1,500 triangles, which points along z. Its nose is red and its tail is green. */
function kite() {
  const lines = ["mtllib paints.mtl"];
  for (const [paint, tip] of [
    ["red", 2],
    ["green", -2],
  ]) {
    lines.push(`usemtl ${paint}`);
    for (let at = 0; at < 750; at += 1) {
      lines.push(`v 0 0 ${tip}`, `v ${at / 375 - 1} 0 0`, `v ${(at + 1) / 375 - 1} 0 0`, "f -3 -2 -1");
    }
  }
  return `${lines.join("\n")}\n`;
}

/** @param {string} scene @param {import("node:test").TestContext} context */
function meshBench(scene, context) {
  const bench = new Bench(context);
  bench.write("paints.mtl", "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\nnewmtl blue\nKd 0 0 1\n");
  bench.write("kite.obj", kite());
  bench.write("sail.obj", "mtllib paints.mtl\nusemtl blue\nv 0 0 0\nv 6 0 0\nv 0 0 -6\nf 1 2 3\n");
  const camera = "cameras.above = { at = [10, 9.99, 36], towards = [10, 10, 4] }";
  bench.write("a.toml", `world = { size = [20, 20, 8], voxel = 2 }\nrun.ticks = 4\n${camera}\n${scene}`);
  bench.sillage("export", "a.toml", "-o", "a.html");
  return bench;
}

test("a kind is drawn as its own mesh, in that mesh's colours", WITHIN, async (context) => {
  const bench = meshBench('actors.kite = { shape = "kite.obj", at = [10, 10, 4], heading = [1, 0, 0] }', context);
  for (const page of [await bench.view("a.toml"), await bench.openFile("a.html")]) {
    const [nose, tail] = [await blob(page, RED), await blob(page, GREEN)];
    assert.ok(nose.count > 300 && Math.abs(nose.count / tail.count - 1) < 0.15, `${[nose.count, tail.count]}`);
    assert.ok(nose.x > tail.x + 15 && Math.abs(nose.y - tail.y) < 2, "it faces east");
    await page.selectOption("#colour", "state");
    await shows(page, "#actor-legend", "without a process");
    assert.equal((await blob(page, RED)).count, 0);
  }
});

test("an imported set is drawn as its triangles, and moves with its keyframes", WITHIN, async (context) => {
  const keyframes = "keyframes = [{ time = 0 }, { time = 4, at = [12, 12, 4] }]";
  const bench = meshBench(
    `solids = [{ mesh = "kite.obj", at = [5, 5, 4], scale = 1.5 }, { mesh = "sail.obj", at = [4, 12, 4], ${keyframes} }]`,
    context,
  );
  for (const page of [await bench.view("a.toml"), await bench.openFile("a.html")]) {
    const [nose, before] = [await blob(page, RED), await blob(page, BLUE)];
    await screenshot(page, "set");
    await scrub(page, 4);
    const after = await blob(page, BLUE);
    const pixelsPerMetre = (after.x - before.x) / 8;
    const [sail, half] = [after, nose].map(({ count }) => count / pixelsPerMetre ** 2);
    assert.ok(Math.abs(sail - 18) < 1 && Math.abs(half - 4.5) < 0.5, `${[sail, half]} m²`);
    assert.deepEqual(await blob(page, RED), nose);
  }
});
