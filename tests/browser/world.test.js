// What is drawn of the world, and what can be read from it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Bench, BLUE, blob, box, GREEN, RED, screenshot, scrub, shows, WITHIN } from "./harness.js";
import { assertGap, walkerBench } from "./walker.js";

const FIELDS = `world.size = [20, 20]
run = { ticks = 3, warmup = 20 }
scents.ink = { diffusivity = 1, colour = "#4060a0" }
sources = [{ scent = "ink", at = [4.5, 4.5], rate = 1 }]
probes.here = { scent = "ink", at = [7.5, 6.5] }
layers.height = { initial = "100 * floor(position.x) + floor(position.y)", colour = "#404040" }
actors.pin = { at = [7.5, 6.5], radius = 0.4, colour = "#ff0000" }
`;

const HOUSE = `world.size = [20, 20, 12]
run.ticks = 1
solids = [{ shape = "box", size = [14, 14, 10], at = [10, 10, 5], wall = 1, colour = "#b0b0b0" }]
actors.cat = { at = [9, 11, 3], radius = 1, colour = "#ff0000" }
actors.bat = { at = [10, 10, 11], radius = 0.8, colour = "#00ff00" }
cameras.above = { at = [12, -8, 40], towards = [10, 10, 3] }
`;

test("two tabs on one run each draw the moving solids of their own tick", WITHIN, async (context) => {
  const bench = walkerBench(context);
  const [one, other] = [await bench.view("a.toml"), await bench.open(bench.address)];
  const start = (await blob(other, BLUE)).x;
  // Each answer to the first tab is held up until the second has sent the server to another tick.
  let turn = 0;
  await one.route("**/ask", async (route) => {
    const response = await route.fetch();
    if (route.request().postDataJSON().ask === "frame") await scrub(other, ++turn % 2);
    await route.fulfill({ response });
  });
  await scrub(one, 20);
  const { post, solid } = await assertGap(one, 9);
  assert.ok(turn > 0 && Math.abs(solid.x - post.x) < 4);
  await one.unrouteAll({ behavior: "wait" });
  await scrub(other, 0);
  assert.equal((await blob(other, BLUE)).x, start);

  await scrub(other, 4);
  await other.getByRole("slider", { name: "actors.walker.params.pace" }).fill("0.5");
  await shows(one, ".chart", /^walked20$/);
  await shows(one, "#changed", "pace=0.5");
  await one.waitForResponse("**/ask");
  await assertGap(one, 17);
});

test("pointing gives a scent's and a layer's value, exactly if served", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.write("a.toml", FIELDS);
  const { here } = bench.sillage("run", "a.toml", "--no-picture").probes;
  bench.sillage("export", "a.toml", "-o", "a.html");
  for (const isExported of [false, true]) {
    const page = await (isExported ? bench.openFile("a.html") : bench.view("a.toml"));
    await scrub(page, 3);
    const pin = await blob(page, RED);
    await page.mouse.move(pin.x, pin.y);
    await shows(page, "#reading", /^at \[7\.\d, 6\.\d\]/);
    const words = (await page.textContent("#reading")) ?? "";
    const [, ink, height] = /ink: (?:about )?(\S+) mol\/m³\nheight: (.*)/.exec(words) ?? assert.fail(words);
    assert.ok(Math.abs(Number(ink) / here - 1) < (isExported ? 0.06 : 0.001), `${ink} for ${here}`);
    assert.equal(height, isExported ? "about 700" : "706");
    await page.mouse.move(5, 5);
    await page.locator("#reading:empty").waitFor({ state: "attached" });
  }
});

test("in a volume, pointing finds the strongest scent on the way, or reads the slice", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.write(
    "a.toml",
    `world.size = [12, 12, 12]
run = { ticks = 1, warmup = 5 }
scents.ink.colour = "#000080"
sources = [{ scent = "ink", at = [4.5, 7.5, 6.5], concentration = 2 }]
actors.pin = { at = [4.5, 7.5, 6.5], radius = 0.4, colour = "#ff0000" }`,
  );
  const page = await bench.view("a.toml", "--show", "scent=none");
  const pin = await blob(page, RED);
  await page.selectOption("#scent", "ink");
  await shows(page, "#scent-legend", "ink");
  await page.mouse.move(pin.x, pin.y);
  await shows(page, "#reading", /^at \[[45]\.\d, [78]\.\d, [67]\.\d\]\nink: [12](\.\d+)? mol/);
  await page.selectOption("#cut", "2");
  await page.mouse.move(pin.x + 1, pin.y);
  await shows(page, "#reading", /^at \[.*, 6\.0\]\nink: /);
});

test("a cutaway plane opens a building", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.write("a.toml", HOUSE);
  const page = await bench.view("a.toml");
  const seen = async () => [(await blob(page, RED)).count > 50, (await blob(page, GREEN)).count > 50];
  assert.deepEqual(await seen(), [false, true]);
  await page.selectOption("#cutaway", "2");
  assert.deepEqual(await seen(), [true, false]);
  await screenshot(page, "cutaway");
  await page.fill("#opening", "1");
  assert.deepEqual(await seen(), [false, true]);
  await page.selectOption("#camera", "overview");
  await page.selectOption("#cutaway", "1");
  await page.fill("#opening", "0.4");
  assert.deepEqual(await seen(), [true, true]);
});

test("the scale bar is true, at any zoom", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml");
  await page.hover("#world");
  for (const label of ["10 m", "20 m"]) {
    const { walker, post } = await assertGap(page, 29);
    assert.equal(await page.textContent("#scale"), label);
    const metres = (29 * (await box(page, "#scale div")).width) / (post.x - walker.x);
    assert.ok(Math.abs(metres / Number.parseInt(label, 10) - 1) < 0.04, `${metres}`);
    for (const _ of [1, 2, 3]) await page.mouse.wheel(0, 200);
  }
});

test("a saved picture is the world in the theme that shows, and the keys are listed", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml");
  await scrub(page, 7);
  const saved = async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    assert.equal(download.suggestedFilename(), "a-7.png");
    const { x, y } = await blob(page, RED);
    const world = await box(page, "#world");
    const look = async (/** @type {{base64: string, x: number, y: number}} */ { base64, x, y }) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
      pen?.drawImage(image, 0, 0);
      return [pen?.getImageData(1, 1, 1, 1), pen?.getImageData(x, y, 1, 1)].map((it) => [...(it?.data ?? [])]);
    };
    const base64 = readFileSync(await download.path(), "base64");
    const [corner, walker] = await page.evaluate(look, { base64, x: x - world.x, y: y - world.y });
    assert.ok(walker[RED] > 150 && walker[GREEN] < 20);
    return corner;
  };
  assert.deepEqual(await saved(), [11, 14, 26, 255]);
  await page.keyboard.press("t");
  assert.deepEqual(await saved(), [255, 255, 255, 255]);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
  await page.keyboard.press("?");
  await shows(page, "#keys", /Space.*play or pause/);
  await page.keyboard.press("Escape");
  assert.ok(await page.isHidden("#keys"));
});
