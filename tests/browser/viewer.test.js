import assert from "node:assert/strict";
import { test } from "node:test";
import { Bench, blob, box, GREEN, RED, screenshot, scrub, shows, WITHIN } from "./harness.js";
import { assertGap, SCENE, SPEC, walkerBench } from "./walker.js";

test(
  "a live scene loads, steps, scrubs, explains an actor, and plays to the hash of `run`",
  WITHIN,
  async (context) => {
    const bench = walkerBench(context);
    const page = await bench.view("a.toml");
    const start = await assertGap(page, 29);
    assert.ok(start.solid.x < start.post.x - 100);
    await page.click("#step");
    await shows(page, "#clock", "tick 1 of 30");
    await scrub(page, 20);
    const { walker, post, solid } = await assertGap(page, 9);
    assert.ok(Math.abs(solid.x - post.x) < 4, "the solid has moved");

    await page.mouse.click(walker.x, walker.y);
    await shows(page, "#actor h3", "walker 0 in Walk");
    await shows(page, "#actor dl", /see\(eye, post\)post 1 at 9 m/);
    assert.deepEqual(await page.locator(".spec .take").allTextContents(), [
      "see(eye, post)?posts",
      "move!([0, 0])",
      "tick",
    ]);
    assert.equal(await page.locator("canvas.eye").count(), 1);
    await page.keyboard.press("ArrowLeft");
    await shows(page, ".spec .skip", "see(eye, post)?posts");
    await shows(page, "#actor dl", /^steps19/);
    await page.keyboard.press("Escape");

    await page.click("#play");
    await shows(page, "#mode", bench.sillage("run", "a.toml", "--no-picture").state_hash);
    await shows(page, "#play", "Play");
    await shows(page, ".chart", "walked20");
    await page.selectOption("#colour", "state");
    await shows(page, "#actor-legend", "1 Wait");
    assert.equal((await blob(page, GREEN)).count, 0, "the post has lost its kind's colour");
  },
);

test("the camera pans, zooms, orbits and follows", WITHIN, async (context) => {
  const page = await walkerBench(context).view("a.toml");
  const { x } = await box(page, "#world");
  const drag = async (/** @type {"left" | "right"} */ button, /** @type {number} */ right) => {
    await page.mouse.move(x + 200, 250);
    await page.mouse.down({ button });
    await page.mouse.move(x + 200 + right, 250);
    await page.mouse.up({ button });
    return blob(page, GREEN);
  };
  const [start, panned] = [await blob(page, GREEN), await drag("left", -100)];
  assert.ok(Math.abs(panned.x - start.x + 100) < 3 && Math.abs(panned.y - start.y) < 1);
  await page.mouse.wheel(0, -200);
  assert.ok((await blob(page, GREEN)).count > 1.5 * start.count);
  const turned = await drag("right", 200);
  assert.ok(panned.x > turned.middle && turned.x < turned.middle, "a quarter turn puts north to the left");
  await page.fill("#pick", "0");
  await page.selectOption("#follow", "picked");
  await scrub(page, 10);
  const followed = await blob(page, RED);
  assert.ok(Math.abs(followed.x - followed.middle) < 3);
});

test("a slider says that it changed the run, and a save restarts it or shows its error", WITHIN, async (context) => {
  const bench = walkerBench(context);
  const page = await bench.view("a.toml");
  await scrub(page, 4);
  await page.getByRole("slider", { name: "actors.walker.params.pace" }).fill("2");
  await shows(page, "#changed", /no longer the scene's own: actors.walker.params.pace=2.0 from tick 4/);
  await scrub(page, 9);
  await assertGap(page, 15);

  bench.write("walker.act", SPEC.replace("tick.Walk", "tick.Wlak"));
  await shows(page, "#problem", /walker.act:6:\d+/);
  await screenshot(page, "error");
  bench.write("walker.act", SPEC.replace("1.0", "0.5"));
  await shows(page, "#clock", "tick 0 of 30");
  assert.ok((await page.isHidden("#problem")) && (await page.isHidden("#changed")));
  await scrub(page, 10);
  await assertGap(page, 24);
});

test("names that hold HTML show as text, served and exported", WITHIN, async (context) => {
  const markup = "<b id=markup>bold & <!--";
  const closing = `</script></pre>${markup}</b>`;
  for (const isExported of [false, true]) {
    const bench = new Bench(context);
    bench.write(
      `${markup}.toml`,
      `${SCENE.replace("walker.act", `${markup}.act`)}cameras."${closing}".at = [20, -9, 40]`,
    );
    bench.write(`${markup}.act`, `${SPEC}# ${closing}`);
    if (isExported) bench.sillage("export", `${markup}.toml`, "-o", "a.html");
    const page = await (isExported ? bench.openFile("a.html") : bench.view(`${markup}.toml`));
    assert.equal(await page.textContent("h1"), markup);
    assert.equal(await page.textContent("#camera option"), closing);
    if (!isExported) {
      await page.fill("#pick", "0");
      await shows(page, "#actor h4", `${markup}.act`);
      await shows(page, ".spec", closing);
      bench.write(`${markup}.toml`, `actors."${closing}" = {}`);
      await shows(page, "#problem", `\`${closing}\` cannot be a name`);
    }
    assert.equal(await page.locator("#markup, b").count(), 0);
  }
});

test("an exported page replays with no server", WITHIN, async (context) => {
  const bench = walkerBench(context);
  bench.sillage("run", "a.toml", "--out", "run", "--no-picture");
  bench.sillage("export", "run", "-o", "run.html", "--from", "2", "--every", "4");
  const page = await bench.openFile("run.html");
  await assertGap(page, 27);
  await scrub(page, 14);
  const { walker } = await assertGap(page, 15);
  await page.mouse.click(walker.x, walker.y);
  await shows(page, "#actor dl", "stateWalksteps14position[19, 15, 0]");
  await page.click("#play");
  await shows(page, "#clock", "tick 30 of 30");
  await shows(page, ".chart", "walked20");
});

test("the numbers are those of the tick that shows, to the last, served and exported", WITHIN, async (context) => {
  for (const isExported of [false, true]) {
    const bench = walkerBench(context);
    bench.sillage("run", "a.toml", "--set", 'metrics.walked="now + 0.0625"', "--out", "parent", "--no-picture");
    bench.sillage("fork", "parent", "--ticks", "1511", "--seed", "5", "--out", "run", "--no-picture");
    if (isExported) bench.sillage("export", "run", "-o", "a.html", "--every", "500");
    const page = await (isExported ? bench.openFile("a.html") : bench.view("run"));
    await shows(page, "#changed", "This run is a fork: run.seed=5 from tick 30.");
    await shows(page, "#mode", "seed 1");
    await scrub(page, 1511);
    await shows(page, ".chart", /^walked1511.0625$/);
    await shows(page, "#mode", "seed 5");
    await page.click("#back");
    await shows(page, ".chart", isExported ? /^walked1500.0625$/ : /^walked1510.0625$/);
  }
});

test("a run of other semantics plays from its tables, and says what it cannot show", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.copyOldRun("forked");
  const page = await bench.view("forked");
  await shows(page, "#notes", /has semantics 1.* no tick before 8.* senses/);
  await shows(page, "#clock", "tick 8 of 12");
  await page.click("#step");
  await shows(page, "#clock", "tick 9 of 12");
  await page.fill("#pick", "3");
  await shows(page, "#actor dl", /^stateFly\|Count.*drift\[.*mood(wary|bold).*position\[/);
  await shows(page, "#actor", "Its senses were not recorded.");
  await page.selectOption("#colour", "var mood");
  await shows(page, "#actor-legend", "wary");
  await screenshot(page, "recorded");
  await page.click("#play");
  await shows(page, "#clock", "tick 12 of 12");
  await shows(page, "#actor h3", "starling 3 in Fly");
  await page.click("#back");
  await shows(page, "#clock", "tick 9 of 12");
});

test("the digiflies replay with their glass, and their scent as a volume or a slice", WITHIN, async (context) => {
  const bench = new Bench(context);
  const { scene } = bench.sillage("new", "p", "--from", "digiflies");
  bench.sillage("run", scene, "--ticks", "30", "--set", "run.warmup=500", "--out", "run", "--no-picture");
  const page = await bench.view("run", "--set", 'scents.nectar.colour="#00ff00"');
  await scrub(page, 25);
  await shows(page, "#scent-legend", "nectar, mol/m³");
  assert.deepEqual(await page.locator("#scent-legend sup").allTextContents(), ["-5", "-4", "-3", "-2", "-1", "0"]);
  const volume = await blob(page, GREEN);
  await page.selectOption("#cut", "2");
  await page.fill("#depth", "0.08");
  const slice = await blob(page, GREEN);
  await screenshot(page, "slice");
  await page.selectOption("#scent", "none");
  const stem = await blob(page, GREEN);
  assert.ok(stem.count < 100 && volume.count > 500 && slice.count > 500, `${[stem.count, volume.count, slice.count]}`);
  await page.selectOption("#colour", "var energy");
  await shows(page, "#actor-legend", "energy");
  await page.fill("#pick", "7");
  await shows(page, "#actor h3", /digifly 7 in (Stomach|Empty)\|/);
  await screenshot(page, "picked");
});

test("a picked actor shows the frame of its camera", WITHIN, async (context) => {
  const bench = walkerBench(context);
  bench.write("walker.act", "sensor lens = camera(range: 35, width: 65)\nStare = frame(lens)?pixels.tick.Stare");
  const page = await bench.view("a.toml", "--set", 'metrics.walked="now"');
  await page.fill("#pick", "0");
  const middle = await page
    .locator("canvas.photograph")
    .evaluate((/** @type {HTMLCanvasElement} */ canvas) => [
      ...(canvas.getContext("2d")?.getImageData(32, 0, 1, 1).data ?? []),
    ]);
  assert.deepEqual(middle, [0, 255, 0, 255], "the post is straight ahead");
});

test("a replay of 100,000 actors streams in bounded memory", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.write("a.act", "Fly = tick.Fly");
  bench.write(
    "a.toml",
    'world = { size = [900, 900], boundary = "wrap" }\nactors.bird = { spec = "a.act", count = 100000, speed = 1 }',
  );
  bench.sillage("run", "a.toml", "--ticks", "1000", "--set", "record=false", "--out", "run", "--no-picture");
  const page = await bench.view("run");
  await shows(page, "#actor-legend", "100000 bird");
  let [received, most] = [0, 0];
  page.on("response", (response) => {
    received += Number(response.headers()["content-length"]) / 1e6;
  });
  await page.selectOption("#speed", "10");
  await page.click("#play");
  while (received < 120) {
    await page.waitForTimeout(1000);
    most = Math.max(most, Number(await page.evaluate("gc(), gc(), performance.memory.usedJSHeapSize / 1e6")));
  }
  await page.click("#play");
  await screenshot(page, "crowd");
  // The last tick would come straight from the checkpoint, so this stops just short of it.
  await scrub(page, 600);
  const midway = bench.serverPeak();
  await scrub(page, 999);
  await page.click("#step");
  await shows(page, "#mode", "state hash");
  await scrub(page, 7);
  const [sent, held, half, whole] = [received, most, midway, bench.serverPeak()].map(Math.round);
  context.diagnostic(
    `MB sent: ${sent}; held by the page: ${held}; by the server, by tick 600: ${half}, in all: ${whole}`,
  );
  assert.ok(held > 4, "the measure takes in the frames");
  assert.ok(held < 50 && whole < 300);
});

const LAYERED = `world = { size = [20, 20], boundary = "wrap" }
run = { ticks = 3 }
layers.lit = { initial = "position.x < 5 and position.y < 5", next = "lit or around(lit) > 0", colour = "#ff0000" }
layers.tilt = { initial = "floor(position.x) - 10", colour = "#00ff00" }
layers.flat = { initial = "2.5" }
`;

test("a layer shows voxel by voxel, with a legend, in a scene with no actors", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.write("a.toml", LAYERED);
  const page = await bench.view("a.toml");
  await shows(page, "#layer-legend", "lit: true");
  const first = await blob(page, RED);
  await scrub(page, 1);
  const grown = (await blob(page, RED)).count / first.count;
  assert.ok(Math.abs(grown - 49 / 25) < 0.1, `${grown}`);
  await page.selectOption("#layer", "tilt");
  await shows(page, "#layer-legend", "tilt-109");
  assert.ok((await blob(page, GREEN)).x > first.middle);
  await screenshot(page, "layer");
  await page.selectOption("#layer", "flat");
  await shows(page, "#layer-legend", "flat: 2.5 everywhere");
});

test("a layer in a volume shows as cubes or as a slice", WITHIN, async (context) => {
  const bench = new Bench(context);
  const ball = `{ initial = "length(position - [10, 10, 5]) < 4", colour = "#ff0000" }`;
  bench.write("a.toml", `world.size = [20, 20, 20]\nlayers.ball = ${ball}`);
  const page = await bench.view("a.toml");
  assert.ok((await blob(page, RED)).count > 500);
  await screenshot(page, "layer-volume");
  await page.selectOption("#cut", "2");
  assert.equal((await blob(page, RED)).count, 0);
  await page.fill("#depth", "0.25");
  assert.ok((await blob(page, RED)).count > 100);
});

test("an exported page has links, actors on the lattice, and the start of each array", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.write("a.act", "var genes = array(i * id for i in 0..9)\nIdle = tick.Idle");
  bench.write("people.csv", "x,y\n1.5,5.5\n8.5,5.5\n5.5,1.5\n");
  bench.write("pairs.csv", "source,target\n0,1\n1,2\n");
  bench.write(
    "a.toml",
    `world = { size = [10, 10], boundary = "wrap" }
run.ticks = 2
actors.person = { spec = "a.act", from = "people.csv", lattice = true, colour = "#ff0000" }
links.friend = { from = "pairs.csv" }`,
  );
  bench.sillage("export", "a.toml", "-o", "a.html");
  const page = await bench.openFile("a.html");
  assert.ok((await blob(page, RED)).count > 1000);
  const linked = await page.locator("#world").screenshot();
  await screenshot(page, "links");
  await page.selectOption("#links", "none");
  await blob(page, RED);
  assert.notDeepEqual(await page.locator("#world").screenshot(), linked);
  await page.fill("#pick", "2");
  await shows(page, "#actor", "array(0, 2, 4, 6, 8, 10, 12, 14, … of 10)");
});
