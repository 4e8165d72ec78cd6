// The tutorial, as a reader follows it: in an empty folder, with a shell and a browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Bench, box, drag, holds, screenshot, shows, WITHIN } from "./harness.js";

/** @import { Page } from "playwright-core" */

const TUTORIAL = readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");
const DAWDLE = "actors.louse.params.dawdle";

/** Waits until the number beside the chart passes a test, which it must before the run ends.
 * @param {Page} page @param {(share: number) => boolean} passes */
async function sheltered(page, passes) {
  const share = async () => Number((await page.textContent("#charts .key"))?.replace("sheltered", ""));
  while (!passes(await share())) {
    assert.doesNotMatch((await page.textContent("#clock")) ?? "", /^tick 600 of/);
    await page.waitForTimeout(100);
  }
}

/** By the words of each numbered step, so that a change to them fails here. @type {Record<string, (page: Page) => Promise<unknown>>} */
const STEPS = {
  "Watch the crowd gather, and press <kbd>Space</kbd> to pause.": async (page) => {
    await sheltered(page, (share) => share > 0.4);
    await page.keyboard.press("Space");
    await shows(page, "#play", "Play");
  },
  "Click a louse. Its spec shows the branch that it takes in green, and its sensor says what it feels.": async (
    page,
  ) => {
    const { x, y, width, height } = await box(page, "#world");
    for (let right = 0; !(await page.inputValue("#pick")); right += 8) {
      assert.ok(right < width / 2, "there is a louse to click");
      await page.mouse.click(x + width / 2 + right, y + height / 2);
    }
    await shows(page, ".spec .take", "move!(");
    await shows(page, "#actor dl", "smell(skin)");
  },
  "Point at the wet spot to read how damp it is.": async (page) => {
    await page.hover("#world");
    await shows(page, "#reading", /damp: [1-9][\d.]* mol/);
    await screenshot(page, "tutorial");
  },
  "Drag the slider of `dawdle` to 1, and press <kbd>Space</kbd>. The crowd melts away, and the chart of `sheltered` falls.":
    async (page) => {
      await drag(page, DAWDLE, 1);
      await shows(page, "#changed", `${DAWDLE}=1.0 from tick`);
      await page.keyboard.press("Space");
      await sheltered(page, (share) => share < 0.2);
    },
  "Press **Undo** to take that back.": async (page) => {
    await page.getByRole("button", { name: "Undo" }).click();
    await holds(page, `input[name="${DAWDLE}"]`, "0.1");
    await sheltered(page, (share) => share > 0.35);
  },
};

/** @param {Bench} bench @param {string} line @param {string} prose What the tutorial says after it. */
async function watch(bench, line, prose) {
  const page = await bench.viewBy(line);
  const steps = [...prose.matchAll(/^\d\. (.*)$/gm)].map(([, words]) => words);
  assert.deepEqual(steps, Object.keys(STEPS));
  for (const step of steps) await STEPS[step](page);

  assert.match(prose, /If you save either file, the run starts again\. Ctrl-C stops the viewer\./);
  for (const name of ["louse.act", "yard.toml"]) {
    await shows(page, "#clock", /^tick \d\d+ of/);
    await page.keyboard.press("Space");
    await shows(page, "#play", "Play");
    const paused = Number(await page.inputValue("#timeline"));
    bench.write(name, readFileSync(join(bench.folder, name), "utf8"));
    await shows(page, "#play", "Pause");
    assert.ok(Number(await page.inputValue("#timeline")) < paused);
    await shows(page, "#clock", /^tick \d{3} of/);
  }
  await page.close();
  const server = bench.server ?? assert.fail();
  server.kill("SIGINT");
  await once(server, "exit");
}

test("the tutorial works word for word", WITHIN, async (context) => {
  const bench = new Bench(context);
  bench.motion = "no-preference";
  let printed = "";
  for (const [, sort, text, prose] of TUTORIAL.matchAll(/```(\w+)\n(.*?)```(.*?)(?=```|$)/gs)) {
    if (sort === "act" || sort === "toml") bench.write(text.slice(2, text.indexOf("\n")), text);
    if (sort === "text") assert.ok(printed.includes(text.trim()), printed);
    for (const line of sort === "sh" ? text.trim().split("\n") : []) {
      if (line.startsWith("sillage view")) {
        await watch(bench, line, prose);
        continue;
      }
      const { status, stdout, stderr } = bench.shell(line);
      printed = stderr + stdout;
      assert.equal(status, Number(line.includes("# this fails")), `${line}: ${printed}`);
    }
  }
  for (const made of ["runs/yard/picture.png", "yard.gif"]) assert.ok(statSync(join(bench.folder, made)).size > 1000);
  const [header, ...rows] = readFileSync(join(bench.folder, "runs/dawdle/results.csv"), "utf8").trim().split("\n");
  assert.equal(rows.length, 25);
  for (const column of [DAWDLE, "sheltered"]) {
    assert.ok(header.split(",").includes(column) && TUTORIAL.includes(`"${column}"`), "the plot names a column");
  }
});
