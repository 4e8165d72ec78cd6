// Picking an actor, and what is said of it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bench, blob, box, RED, screenshot, scrub, shows, WITHIN } from "./harness.js";
import { walkerBench } from "./walker.js";

const LIVES = `Hunt = when (now == 4) near(hen, 9)?hens.take!(nearest(hens)).tick.Hunt else tick.Hunt
Peck = when (now == 7) die!.0 else tick.Peck
Lay = tick.Count(8)
Count(left) = when (left > 0) tick.Count(left - 1) else spawn!(egg).tick.0
`;

/** The fox is 0, the hens 1 and 2, the duck 3 and its egg 4. @param {import("node:test").TestContext} context */
function farm(context) {
  const bench = new Bench(context);
  bench.write("lives.act", LIVES);
  bench.write("hens.csv", "x,y\n3,2\n18,18\n");
  bench.write(
    "a.toml",
    `world = { size = [20, 20], dt = 0.5 }
run.ticks = 12
actors.fox = { spec = "lives.act", process = "Hunt", at = [2, 2] }
actors.hen = { spec = "lives.act", process = "Peck", from = "hens.csv" }
actors.duck = { spec = "lives.act", process = "Lay", at = [9, 9] }
actors.egg = { count = 0 }`,
  );
  return bench;
}

test("a click on a wolf picks the wolf, and not the soil under it", WITHIN, async (context) => {
  const bench = new Bench(context);
  const { scene } = bench.sillage("new", "p", "--from", "wolf-sheep");
  const changes = ["count=1", 'colour="#ff0000"', "at=[12, 30]"].flatMap((it) => ["--set", `actors.wolf.${it}`]);
  const page = await bench.view(scene, ...changes, "--set", "actors.soil.count=9000", "--set", "actors.sheep.count=0");
  const wolf = await blob(page, RED);
  for (const [right, down] of [0, 2, -2].flatMap((across) => [0, 2, -2].map((along) => [across, along]))) {
    await page.mouse.click(wolf.x + right, wolf.y + down);
    assert.equal(await page.inputValue("#pick"), "9000", `${right}, ${down}`);
  }
  await page.mouse.click(wolf.x + 60, wolf.y);
  await shows(page, "#actor h3", "soil");
  await page.getByLabel("wolf", { exact: true }).uncheck();
  await page.locator("#actor-legend", { hasNotText: "wolf" }).waitFor();
  assert.equal((await blob(page, RED)).count, 0, "a kind can be hidden");
  await page.mouse.click(wolf.x, wolf.y);
  assert.notEqual(await page.inputValue("#pick"), "9000");
});

test("a death has its time and its cause, live, replayed and exported", WITHIN, async (context) => {
  const bench = farm(context);
  bench.sillage("run", "a.toml", "--out", "run", "--no-picture");
  bench.sillage("export", "run", "-o", "a.html", "--every", "3");
  for (const open of [() => bench.openFile("a.html"), () => bench.view("a.toml"), () => bench.view("run")]) {
    const page = await open();
    await page.fill("#pick", "4");
    await shows(page, "#actor", "It has not been born by this tick.");
    await scrub(page, 12);
    await page.fill("#pick", "1");
    await shows(page, "#actor", "hen 1 deadIt was taken by fox 0 at tick 5, after 2.5 s");
    await page.fill("#pick", "2");
    await shows(page, "#actor", "It died at tick 8, after 4 s of the run, by a “die!” in its own spec.");
    await shows(page, "#clock", "tick 12 of");
    if (!bench.server) continue;
    await page.getByRole("button", { name: "Go to its last tick" }).click();
    await shows(page, ".spec .take", "die!");
  }
});

test("a process shows its arguments, and one that has finished says so", WITHIN, async (context) => {
  const page = await farm(context).view("a.toml");
  await page.fill("#pick", "3");
  await scrub(page, 4);
  await shows(page, "#actor dl", /^Count · left5/);
  await scrub(page, 12);
  await shows(page, "#actor h3", /^duck 3 finished$/);
  await page.selectOption("#colour", "state");
  await shows(page, "#actor-legend", /^1 Hunt1 finished1 without a process$/);
});

test("with --one-in, a living actor is said to be left out", WITHIN, async (context) => {
  const bench = farm(context);
  bench.sillage("export", "a.toml", "-o", "a.html", "--one-in", "2");
  const page = await bench.openFile("a.html");
  await page.fill("#pick", "3");
  await shows(page, "#actor", "It is left out: this page has only the ids that are multiples of 2.");
});

test("a camera's view fills the window, and follows the run", WITHIN, async (context) => {
  const bench = walkerBench(context);
  bench.write("walker.act", "sensor lens = camera(range: 35, width: 65)\nGo = frame(lens)?.move!([1, 0]).tick.Go");
  const page = await bench.view("a.toml", "--set", 'metrics.walked="now"', "--ticks", "24");
  await page.fill("#pick", "0");
  await page.getByRole("button", { name: "Fill the window with it" }).click();
  await page.locator("#lens").waitFor();
  assert.deepEqual(await box(page, "#lens"), { x: 0, y: 0, ...bench.viewport });
  const green = () =>
    page.locator("#lens").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
      const bytes = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, 1).data ?? [];
      return [...bytes].filter((byte, at) => at % 4 === 1 && byte === 255).length;
    });
  const far = await green();
  await page.keyboard.press("Space");
  await page.locator("#clock", { hasText: "tick 24 of" }).waitFor({ state: "attached" });
  assert.ok(far > 0 && (await green()) > 2 * far);
  await screenshot(page, "lens");
  await page.keyboard.press("Escape");
  await page.locator("#lens").waitFor({ state: "hidden" });
  assert.equal(await page.inputValue("#pick"), "0");

  await page.click("#fill");
  assert.deepEqual(await box(page, "#world"), { x: 0, y: 0, ...bench.viewport });
  await page.click("#unfill");
  assert.ok(await page.isVisible("#timeline"));
});
