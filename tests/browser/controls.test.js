// Sliders, keys and the layout.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bench, blob, box, drag, GREEN, holds, RED, screenshot, scrub, shows, WITHIN } from "./harness.js";
import { assertGap, SCENE, SPEC, walkerBench } from "./walker.js";

/** @import { Page } from "playwright-core" */

const PACE = "actors.walker.params.pace";
const [PACE_BOX, PACE_BAR] = [`input[name="${PACE}"]`, `input[aria-label="${PACE}"]`];

/** @param {Page} page @param {string} bar */
const ends = async (page, bar) => [await page.getAttribute(bar, "min"), await page.getAttribute(bar, "max")];

/** @param {Page} page @param {string} selector @param {string} text */
async function enter(page, selector, text) {
  await page.fill(selector, text);
  await page.keyboard.press("Enter");
}

test("a slider has the author's range or a round one, and keeps it through restarts", WITHIN, async (context) => {
  const bench = walkerBench(context);
  const scene = `${SCENE.replace("[40, 20]", '["width", 20]')}params.width = 40\nsliders.params.width = [36, 64]`;
  bench.write("a.toml", scene);
  const page = await bench.view("a.toml");
  const both = async () => [await ends(page, PACE_BAR), await ends(page, 'input[aria-label="params.width"]')].flat();
  assert.deepEqual(await both(), ["0", "5", "36", "64"]);
  await scrub(page, 2);
  await drag(page, PACE, 1);
  await shows(page, "#changed", "pace=5.0 from tick 2");
  await drag(page, "params.width", 1);
  await shows(page, "#changed", "pace=5.0 from the start; params.width=64 from the start");
  await holds(page, PACE_BOX, "5");
  assert.deepEqual(await both(), ["0", "5", "36", "64"]);
  bench.write("walker.act", SPEC.replace("1.0", "4.0"));
  await holds(page, PACE_BOX, "4");
  assert.deepEqual(await both(), ["0", "5", "36", "64"]);
});

test("a slider stays where it was put when a run that has ended is played again", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml");
  await page.selectOption("#speed", "1");
  const playAndExpect = async (/** @type {number} */ pace) => {
    await page.click("#play");
    await shows(page, "#clock", /^tick [1-9] of/);
    await page.click("#play");
    await scrub(page, 4);
    assert.equal(await page.inputValue(PACE_BOX), String(pace));
    await assertGap(page, 29 - 4 * pace);
  };
  await scrub(page, 30);
  await enter(page, PACE_BOX, "2");
  await shows(page, "#changed", "pace=2.0 from the start");
  await playAndExpect(2);

  await scrub(page, 6);
  await enter(page, PACE_BOX, "3");
  await shows(page, "#changed", "pace=3.0 from tick 6");
  await scrub(page, 30);
  await playAndExpect(3);
});

test("a spec's error stays until the file is mended, whatever the sliders do", WITHIN, async (context) => {
  const bench = walkerBench(context);
  const page = await bench.view("a.toml");
  await scrub(page, 3);
  bench.write("walker.act", SPEC.replace("tick.Walk", "tick.Wlak"));
  await shows(page, "#problem", "Wlak");
  await enter(page, PACE_BOX, "2");
  await shows(page, "#changed", "pace=2.0");
  assert.match((await page.textContent("#problem")) ?? "", /Wlak/);
  await page.click("#undo");
  await page.locator("#changed").waitFor({ state: "hidden" });
  assert.ok(await page.isVisible("#problem"));
  bench.write("walker.act", SPEC);
  await page.locator("#problem").waitFor({ state: "hidden" });
});

test("Undo takes back one change, and Reset all", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml");
  for (const tick of [2, 4, 6]) {
    await scrub(page, tick);
    await enter(page, PACE_BOX, String(1 + tick / 4));
    await shows(page, "#changed", `from tick ${tick}`);
  }
  await page.click("#undo");
  await shows(page, "#changed", /=1.5 from tick 2; \S+=2.0 from tick 4\.$/);
  await holds(page, PACE_BOX, "2");
  await scrub(page, 8);
  await assertGap(page, 16);
  await page.click("#reset");
  await holds(page, PACE_BOX, "1");
  await assertGap(page, 21);
});

test("a param that nothing reads has no slider", WITHIN, async (context) => {
  const bench = new Bench(context);
  const page = await bench.view(bench.sillage("new", "p", "--from", "wolf-sheep").scene);
  const animal = (/** @type {string} */ kind) => ["gain", "fertility", "reach"].map((name) => `${kind} · ${name}`);
  const names = await page.locator(".slider .pair").allTextContents();
  assert.deepEqual(names, ["area", "soil · regrowth", ...animal("sheep"), ...animal("wolf")]);
});

test("the keys work after any control has been used, and move no slider", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml");
  await page.selectOption("#speed", "1");
  const uses = [
    () => drag(page, PACE, 0.1),
    () => enter(page, PACE_BOX, "0.25"),
    () => page.focus("#trails").then(() => page.keyboard.press("ArrowDown")),
    () => page.click("#kinds input >> nth=1"),
    () => page.click("#step"),
    () => page.click("#timeline", { position: { x: 60, y: 5 } }),
  ];
  for (const use of uses) {
    await scrub(page, 2);
    await enter(page, "#pick", "0");
    await use();
    await page.waitForTimeout(500);
    const [pace, tick] = [await page.inputValue(PACE_BOX), Number(await page.inputValue("#timeline"))];
    await page.keyboard.press("ArrowRight");
    await shows(page, "#clock", `tick ${tick + 1} of`);
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("f");
    await holds(page, "#follow", "picked");
    await page.keyboard.press("f");
    await page.keyboard.press("Space");
    await shows(page, "#play", "Pause");
    await page.keyboard.press("Space");
    await shows(page, "#play", "Play");
    await page.keyboard.press("Escape");
    await holds(page, "#pick", "");
    assert.equal(await page.inputValue(PACE_BOX), pace);
  }
  // Someone who has no mouse still needs the arrows for a slider.
  await page.focus(PACE_BOX);
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await shows(page, "#changed", "pace=0.3");
});

test("picking an actor moves neither the charts, the sliders nor the world", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml");
  for (const viewport of [1280, 800].map((width) => ({ width, height: 600 }))) {
    await page.setViewportSize(viewport);
    await page.keyboard.press("Escape");
    await shows(page, "#actor", "Click one");
    const places = () => Promise.all(["#world", ".slider", ".chart"].map((part) => box(page, part)));
    const [before, { walker }] = [await places(), await assertGap(page, 29)];
    await page.mouse.click(walker.x, walker.y);
    await shows(page, "#actor h3", "walker 0");
    assert.deepEqual(await places(), before);
    const footer = await box(page, "footer");
    assert.ok(before.every(({ y, height }) => y + height <= footer.y + 1));
  }
});

test("a notice stands beside the world, closes, and can be opened again", WITHIN, async (context) => {
  const bench = walkerBench(context);
  const page = await bench.view("a.toml");
  const whole = await box(page, "#world");
  bench.write("a.toml", `${SCENE}nonsense = 1`);
  await shows(page, "#problem", "nonsense");
  const [notice, world] = [await box(page, "#notices"), await box(page, "#world")];
  assert.ok(notice.y + notice.height <= world.y + 1 && world.height > whole.height / 2);
  await assertGap(page, 29);
  await page.getByRole("button", { name: "Close the error" }).click();
  await page.waitForResponse("**/ask");
  await page.waitForResponse("**/ask");
  assert.deepEqual(await box(page, "#world"), whole);
  await page.click("#reopen");
  assert.ok(await page.isVisible("#problem"));
});

test("at a phone's width the timeline is long, and all of the world shows", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml", "--ticks", "100000");
  for (const width of [320, 390, 430, 630]) {
    await page.setViewportSize({ width, height: 760 });
    assert.ok((await box(page, "#timeline")).width > 0.85 * width);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    assert.ok((await blob(page, RED)).count > 50 && (await blob(page, GREEN)).count > 50);
    if (width === 390) await screenshot(page, "phone");
  }
});

test("Restart keeps the sliders, and a seed gives the run of that seed", WITHIN, async (context) => {
  const bench = walkerBench(context);
  bench.write("walker.act", SPEC.replace("[pace, 0]", "[pace * uniform(0, 1), 0]"));
  const page = await bench.view("a.toml");
  await scrub(page, 5);
  await enter(page, PACE_BOX, "0.5");
  await page.click("#restart");
  await shows(page, "#clock", "tick 0 of");
  await enter(page, "#seed", "12");
  await shows(page, "#mode", "seed 12");
  await scrub(page, 30);
  const run = bench.sillage("run", "a.toml", "--seed", "12", "--set", `${PACE}=0.5`, "--no-picture");
  await shows(page, "#mode", run.state_hash);
});

test("the copied command shows the same again, and its twin records it", WITHIN, async (context) => {
  const bench = walkerBench(context);
  bench.write("it's here.toml", `${SCENE}events = [{ name = "slider1", at = 7, set = { ${PACE} = 0.75 } }]`);
  bench.write("walker.act", SPEC.replace("[pace, 0]", "[pace * uniform(0, 1), 0]"));
  const page = await bench.view("it's here.toml", "--ticks", "25", "--seed", "3", "--set", "actors.post.radius=1.5");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await enter(page, "#seed", "12");
  await shows(page, "#mode", "seed 12");
  for (const tick of [4, 7]) {
    await scrub(page, tick);
    await enter(page, PACE_BOX, String(tick / 10));
    await shows(page, "#changed", `from tick ${tick}`);
  }
  await page.selectOption("#trails", "none");
  await page.getByRole("checkbox", { name: "post" }).uncheck();
  await enter(page, "#pick", "0");
  await page.hover("#world");
  await page.mouse.wheel(0, 150);
  await scrub(page, 25);
  await shows(page, "#mode", "state hash");
  const hash = (await page.textContent("#mode"))?.split(" ").at(-1);
  await page.click("#theme");
  await scrub(page, 18);
  const seen = async (/** @type {Page} */ tab) => {
    const { x, y, count } = await blob(tab, RED);
    return [[x, y, count, (await blob(tab, GREEN)).count].map(Math.round), await tab.textContent("#actor")];
  };
  const first = await seen(page);
  await page.click("#copy");
  await shows(page, "#copied", "clipboard");
  await screenshot(page, "command");

  const again = await bench.viewBy(await page.evaluate(() => navigator.clipboard.readText()));
  await shows(again, "#clock", "tick 18 of 25");
  assert.deepEqual(await seen(again), first);
  const recorded = bench.shell(`${await page.textContent("#run-command")} --no-picture --json`);
  assert.equal(JSON.parse(recorded.stdout).state_hash, hash);
});

test("the page says what it cannot follow of --show", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml", "--show", "colour=state&hide=ghost&eye=1");
  await shows(page, "#notes", /`hide=ghost`.*`eye=1`/s);
  await shows(page, "#actor-legend", "1 Walk");
});
