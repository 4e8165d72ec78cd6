// Charts and histograms.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bench, box, screenshot, scrub, shows, WITHIN } from "./harness.js";

/** @import { Page } from "playwright-core" */

const SCENE = `world.size = [20, 20]
run.ticks = 100
params.gain = 1
actors.ant = { spec = "a.act", count = 10 }

[metrics]
rising = "gain * now"
falling = "100 - now"
wealth = "histogram(0, 20, 4, a.coins for a in ant)"

[[events]]
name = "boom"
at = 20
set = { params.gain = 2 }

[[events]]
when = "falling < 51"
set = { params.gain = 3 }
`;

/** @param {import("node:test").TestContext} context */
function antBench(context) {
  const bench = new Bench(context);
  bench.write("a.act", "var coins = id\nvar rich = id > 6\nvar big = 1320000000 + id\nIdle = tick.Idle");
  bench.write("a.toml", SCENE);
  return bench;
}

/** At a share of a chart's width. @param {Page} page @param {string} chart @param {number} share */
async function point(page, chart, share) {
  await page.locator(`${chart} .area`).first().scrollIntoViewIfNeeded();
  const { x, y, width, height } = await box(page, `${chart} .area`);
  await page.mouse.move(x + share * width, y + height / 2);
}

/** The share of a chart's columns that have any blue, which is the first line's colour. @param {Page} page @param {string} chart */
function inked(page, chart) {
  const canvas = page.locator(`${chart} canvas`).first();
  return canvas.evaluate((/** @type {HTMLCanvasElement} */ own) => {
    const { width, height } = own;
    const bytes = own.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    const columns = new Set();
    for (let at = 0; at < width * height; at += 1) if (bytes[4 * at + 2] - bytes[4 * at] > 100) columns.add(at % width);
    return columns.size / width;
  });
}

/** Waits for a chart's bars. @param {Page} page @param {string} chart */
async function drawn(page, chart) {
  while (!(await inked(page, chart))) await page.waitForTimeout(50);
}

test("charts are whole after a jump to the end of a folder's run", WITHIN, async (context) => {
  const bench = antBench(context);
  bench.sillage("run", "a.toml", "--ticks", "5000", "--out", "run", "--no-picture");
  const page = await bench.view("run");
  await scrub(page, 5000);
  assert.ok((await inked(page, "#charts")) > 0.6);
  await point(page, "#charts", 0.5);
  const [, tick, value] = /tick (\d+)\nrising: (\d+)/.exec((await page.textContent(".tip:not(:empty)")) ?? "") ?? [];
  assert.ok(Math.abs(Number(tick) - 2500) < 50 && Number(value) === 3 * Number(tick), `${tick}: ${value}`);
});

test("charts give values on hover, go together, enlarge, zoom, and mark events and forks", WITHIN, async (context) => {
  const bench = antBench(context);
  bench.sillage("run", "a.toml", "--ticks", "70", "--out", "parent", "--no-picture");
  bench.sillage("fork", "parent", "--ticks", "100", "--set", "params.gain=0", "--out", "run", "--no-picture");
  const page = await bench.view("run");
  await scrub(page, 60);
  await page.check("#together");
  await page.locator('#charts .mark[aria-label="event 1"]').waitFor();
  assert.equal(await page.locator("#charts .chart").count(), 1);
  await page.click("#charts .enlarge");
  const marks = await page
    .locator("#large .mark")
    .evaluateAll((all) => all.map((mark) => `${mark.className}: ${mark.ariaLabel} ${mark.style.left}`));
  assert.deepEqual(marks, ["mark event: boom 20%", "mark event: event 1 50%", "mark fork: params.gain=0 70%"]);
  await point(page, "#large", 0.5);
  await shows(page, "#large .tip", /^tick 50\nrising: \d+\nfalling: 50\nevent 1, at tick 50$/);
  await screenshot(page, "chart");
  await page.locator("#large").getByLabel("rising").uncheck();
  await point(page, "#large", 0.3);
  await shows(page, "#large .tip", /^tick 30\nfalling: 70$/);
  await page.mouse.down();
  await point(page, "#large", 0.4);
  await page.mouse.up();
  await point(page, "#large", 0.5);
  await shows(page, "#large .tip", /^tick 35\n/);
  assert.match((await page.textContent("#clock")) ?? "", /^tick 60 of/, "a drag is not a click");
  await page.mouse.down();
  await page.mouse.up();
  await shows(page, "#clock", "tick 35 of");
  await page.keyboard.press("Escape");
  assert.ok(await page.isHidden("#enlarged"));
});

test("an event that repeats is marked at each firing, served and exported", WITHIN, async (context) => {
  const bench = antBench(context);
  const when = "now == 10 or now == 35 or (now >= 60 and now <= 75)";
  bench.write("a.toml", `${SCENE}\n[[events]]\nname = "gust"\nwhen = "${when}"\nrepeat = true\nset.params.gain = 4`);
  bench.sillage("export", "a.toml", "-o", "a.html", "--every", "20");
  for (const page of [await bench.view("a.toml"), await bench.openFile("a.html")]) {
    for (const tick of [100, 20, 80]) await scrub(page, tick);
    await page.click("#charts .enlarge");
    const gusts = page.locator('#large .mark[aria-label="gust"]');
    await gusts.nth(2).waitFor();
    const places = await gusts.evaluateAll((all) => all.map(({ style }) => `${style.left} + ${style.width}`));
    assert.deepEqual(places, ["10% + 0%", "35% + 0%", "60% + 15%"]);
    await point(page, "#large", 0.35);
    await shows(page, "#large .tip", /gust, at tick 35$/);
    await point(page, "#large", 0.7);
    await shows(page, "#large .tip", /gust, at each tick from 60 to 75$/);
    await screenshot(page, "firings");
  }
});

test("histograms count a metric's bins or a var's values, served and exported", WITHIN, async (context) => {
  const bench = antBench(context);
  bench.sillage("export", "a.toml", "-o", "a.html", "--to", "3");
  for (const page of [await bench.view("a.toml"), await bench.openFile("a.html")]) {
    await point(page, "#histograms", 0.4);
    await shows(page, "#histograms .tip", /^5 to 10: 5$/);
    await page.selectOption("#histogram", "ant rich");
    await drawn(page, "#spread");
    await point(page, "#spread", 0.75);
    await shows(page, "#spread .tip", /^true: 3$/);
    await page.selectOption("#histogram", "ant");
    await drawn(page, "#spread");
    await point(page, "#spread", 0.4);
    await shows(page, "#spread .tip", /^0 to [\d.]+: 10$/);
    await page.selectOption("#histogram", "ant coins");
    await page.click("#spread .enlarge");
    await drawn(page, "#large");
    await point(page, "#large", 0.35);
    await shows(page, "#large .tip", /^3: 1$/);
    await screenshot(page, "histogram");
  }
});

test("a var that is the same for all has one colour in its legend", WITHIN, async (context) => {
  const page = await antBench(context).view("a.toml", "--set", "actors.ant.vars.coins=7", "--show", "colour=var coins");
  await shows(page, "#actor-legend", /^coins: 7$/);
});

test("integers print in full, while it plays too", WITHIN, async (context) => {
  const page = await antBench(context).view("a.toml", "--set", 'metrics.rising="1320000000 + now"');
  await page.selectOption("#colour", "var big");
  await shows(page, "#actor-legend", "13200000001320000009");
  await page.selectOption("#speed", "3");
  await page.click("#play");
  await shows(page, "#clock", /^tick ([2-9]|\d\d) of/);
  assert.match((await page.textContent("#charts .key")) ?? "", /^rising13200000\d\d$/);
});
