// The scene's cameras and its water, against the pictures of `sillage render`, and saved pictures.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Bench, blob, box, findBlob, GREEN, RED, screenshot, scrub, shows, WITHIN, worldPicture } from "./harness.js";

/** @import { Page } from "playwright-core" */

const KITE = `world = { size = [60, 40, 20], dt = 0.5 }
run.ticks = 40
actors.kite = { spec = "kite.act", at = [10, 20, 8], shape = "ball", length = 3, colour = "#ff0000", trails = 0 }
actors.mast = { at = [24, 14, 2], radius = 1.5, colour = "#00ff00" }

[cameras.crane]
towards = [22, 22, 6]
keyframes = [
    { time = 0, at = [10, -20, 12] },
    { time = 8, at = [30, -12, 25], angle = "60deg" },
    { time = 16, at = [50, 0, 10], towards = [26, 24, 6] },
]

[cameras.chase]
follow = "kite"
at = [-4, -36, 6]
angle = "55deg"
max_speed = 1.2
max_acceleration = 0.2
`;

// It has no edges, and lies far from the origin.
const LOCH = `run.ticks = 20
water = { level = 12, colour = "#2e6b3a", visibility = 12, waves = 0.4 }
solids = [{ shape = "box", size = [40, 40, 1], at = [5000, 3000, 0.5], colour = "#806040" }]
actors.near = { at = [4998, 2990, 6], radius = 1, colour = "#ff0000" }
actors.far = { at = [5008, 3018, 6], radius = 3, colour = "#ff0000" }
cameras.diver = { at = [5000, 2982, 6], towards = [5000, 3000, 8], angle = "60deg" }
`;

const TANK = `world.size = [30, 20, 10]
run.ticks = 20
water = { level = 6, visibility = 10, waves = 0.5 }
cameras.above = { at = [25, -22, 26], towards = [15, 10, 3] }
cameras.within = { at = [3, 3, 3], towards = [25, 15, 3], angle = "70deg" }
`;

/** @param {import("node:test").TestContext} context */
function kiteBench(context) {
  const bench = new Bench(context);
  bench.write("a.toml", KITE);
  bench.write("kite.act", "Fly = move!([2 * cos(time / 6), 2 * sin(time / 2), 0]).tick.Fly");
  return bench;
}

/** What `render` draws at the size of the page's world, in base64.
 * @param {Bench} bench @param {Page} page @param {string} camera @param {number} tick */
async function rendered(bench, page, camera, tick) {
  const { width, height } = await box(page, "#world");
  const size = `--width ${Math.round(width)} --height ${Math.round(height)}`;
  bench.sillage(...`render a.toml -o a.png --trail 0 --camera ${camera} --at ${tick} ${size}`.split(" "));
  return readFileSync(join(bench.folder, "a.png"), "base64");
}

/** How many pixels the kite or the mast is from where `render` puts it.
 * @param {Bench} bench @param {Page} page @param {string} camera @param {number} tick */
async function offShot(bench, page, camera, tick) {
  const [base64, clip] = [await rendered(bench, page, camera, tick), await box(page, "#world")];
  const gaps = [];
  for (const channel of [RED, GREEN]) {
    const [seen, drawn] = [await blob(page, channel), await page.evaluate(findBlob, { base64, channel, clip })];
    assert.ok(drawn.count > 20, `${camera} shows both at tick ${tick}`);
    gaps.push(seen.count ? Math.hypot(seen.x - drawn.x, seen.y - drawn.y) : Infinity);
  }
  return Math.max(...gaps);
}

/** The mean colour of each square of 8 by 8 pixels. @param {Page} page @param {string} base64 */
function squares(page, base64) {
  return page.evaluate(async (text) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(text), (it) => it.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
    pen?.drawImage(image, 0, 0);
    const [columns, rows] = [image.width, image.height].map((side) => Math.floor((side - 1) / 8));
    return Array.from({ length: columns * rows }, (_, at) => {
      const bytes = pen?.getImageData(8 * (at % columns), 8 * Math.floor(at / columns), 8, 8).data ?? [];
      return [0, 1, 2].map((channel) => [...bytes].reduce((sum, it, n) => sum + (n % 4 === channel ? it / 64 : 0), 0));
    });
  }, base64);
}

/** For each square, the most that two pictures differ in a channel, from the least to the greatest.
 * @param {Page} page @param {string} one @param {string} other */
async function differences(page, one, other) {
  const [these, those] = [await squares(page, one), await squares(page, other)];
  assert.equal(these.length, those.length);
  const most = these.map((colour, at) => Math.max(...colour.map((it, channel) => Math.abs(it - those[at][channel]))));
  return most.sort((low, high) => low - high);
}

test("a scene's camera shows what `render` does at any tick, served and exported", WITHIN, async (context) => {
  const bench = kiteBench(context);
  bench.sillage("export", "a.toml", "-o", "a.html", "--from", "4", "--every", "2");
  for (const page of [await bench.view("a.toml"), await bench.openFile("a.html")]) {
    for (const camera of ["crane", "chase"]) {
      await page.selectOption("#camera", camera);
      for (const tick of [30, 10, 22]) {
        await scrub(page, tick);
        const gap = await offShot(bench, page, camera, tick);
        assert.ok(gap < 2, `${camera} is ${gap} pixels off at tick ${tick}`);
      }
    }
    await page.click("#play");
    await shows(page, "#clock", "tick 40 of");
    assert.ok((await offShot(bench, page, "chase", 40)) < 2);
  }
});

test("a drag frees the view, a click does not, and R and a copied command go back", WITHIN, async (context) => {
  const bench = kiteBench(context);
  const page = await bench.view("a.toml");
  const { x, y } = await box(page, "#world");
  const drag = async (/** @type {number} */ pixels) => {
    await page.mouse.move(x + 200, y + 30);
    await page.mouse.down();
    await page.mouse.move(x + 200 + pixels, y + 30);
    await page.mouse.up();
  };
  const copied = async () => {
    await page.click("#copy");
    await page.locator("#commands[open]").waitFor();
    await page.keyboard.press("Escape");
    const again = await bench.viewBy((await page.textContent("#view-command")) ?? "");
    await shows(again, "#clock", /^tick 30 of .* s$/);
    return again;
  };
  await drag(2);
  await scrub(page, 16);
  assert.ok((await offShot(bench, page, "crane", 16)) < 2);
  await drag(40);
  const mast = await blob(page, GREEN);
  await scrub(page, 30);
  assert.deepEqual(await blob(page, GREEN), mast);
  const freed = await blob(await copied(), GREEN);
  assert.ok(Math.hypot(freed.x - mast.x, freed.y - mast.y) < 1 && Math.abs(freed.count / mast.count - 1) < 0.1);
  await page.keyboard.press("r");
  assert.ok((await offShot(bench, page, "crane", 30)) < 2);
  const again = await copied();
  await scrub(again, 8);
  assert.ok((await offShot(bench, again, "crane", 8)) < 2);
});

test("water looks as `render` draws it, from above and from within, and can be hidden", WITHIN, async (context) => {
  const bench = new Bench(context);
  for (const [scene, camera, isExported] of /** @type {const} */ ([
    [TANK, "above", false],
    [TANK, "within", true],
    [LOCH, "diver", false],
  ])) {
    bench.write("a.toml", scene);
    if (isExported) bench.sillage("export", "a.toml", "-o", "a.html");
    const page = await (isExported ? bench.openFile("a.html") : bench.view("a.toml"));
    await page.selectOption("#camera", camera);
    await scrub(page, 13);
    const drawn = await rendered(bench, page, camera, 13);
    // Nine squares in ten differ by less than this.
    const difference = async () => {
      const all = await differences(page, await worldPicture(page), drawn);
      return all[Math.floor(0.9 * all.length)];
    };
    await screenshot(page, `water-${camera}`);
    const wet = await difference();
    await scrub(page, 14);
    const later = await difference();
    await page.selectOption("#water", "none");
    const dry = await difference();
    assert.ok(wet < 6 && later > 1.5 * wet && dry > 40, `${camera}: ${wet}, a tick later ${later}, and dry ${dry}`);
  }
});

test("a saved picture has the legends that are on the screen", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.write("a.act", "var load = 1.5 * id\nvar full = id > 3\nIdle = tick.Idle");
  bench.write(
    "a.toml",
    `world.size = [30, 20]
run = { ticks = 3, warmup = 20 }
scents.smoke = { diffusivity = 1, colour = "#e08030" }
sources = [{ scent = "smoke", at = [9.5, 12.5], rate = 1 }]
layers.damp = { initial = "position.x - 10", colour = "#30c060" }
actors.porter = { spec = "a.act", count = 8 }`,
  );
  // With whole pixels on each side of the world, a screenshot lies exactly over a saved picture.
  const page = await bench.view("a.toml");
  await page.keyboard.press("w");
  await page.locator("#unfill").evaluate((button) => button.remove());
  for (const [colour, words] of [
    ["var load", "10.5"],
    ["var full", "4 true"],
  ]) {
    await page.locator("#colour").selectOption(colour, { force: true });
    await shows(page, "#actor-legend", words);
    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("s")]);
    const saved = readFileSync(await download.path(), "base64");
    const unlike = async (/** @type {string} */ other) =>
      (await differences(page, saved, other)).filter((it) => it > 25).length;
    assert.equal(await unlike((await screenshot(page, "legends")).toString("base64")), 0);
    assert.ok((await unlike(await worldPicture(page))) > 60, "the legends show in the comparison");
    await page.keyboard.press("t");
  }
});
