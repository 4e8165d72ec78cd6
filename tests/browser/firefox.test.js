// The exported page in Firefox. Puppeteer drives it, since Playwright needs a build of its own.

import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { BLUE, findBlob, GREEN, RED, WITHIN } from "./harness.js";
import { walkerBench } from "./walker.js";

const { FIREFOX, SCREENSHOTS = tmpdir() } = process.env;

test("an exported page plays in Firefox", WITHIN, async (context) => {
  const bench = walkerBench(context);
  bench.sillage("export", "a.toml", "-o", "a.html");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: FIREFOX,
    // Without a display it has no WebGL.
    headless: false,
    timeout: 120_000,
    defaultViewport: bench.viewport,
    extraPrefsFirefox: { "ui.prefersReducedMotion": 1, "webgl.force-enabled": true },
  });
  context.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  /** @type {unknown[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));

  const shows = (/** @type {string} */ selector, /** @type {string} */ text) =>
    page.waitForFunction((it, words) => document.querySelector(it)?.textContent?.includes(words), {}, selector, text);
  /** Checks how far the walker is drawn from the post, and gives its place. @param {number} metres */
  const assertGap = async (metres) => {
    const world = (await (await page.$("#world"))?.boundingBox()) ?? assert.fail();
    // The legend, which has the same colours, is at the bottom.
    const clip = { ...world, height: world.height - 70 };
    const base64 = await page.screenshot({ clip, encoding: "base64" });
    const find = (/** @type {number} */ channel) => page.evaluate(findBlob, { base64, channel, clip });
    const [walker, post, solid] = await Promise.all([RED, GREEN, BLUE].map(find));
    const drawn = (10 * (post.x - walker.x)) / (solid.y - post.y);
    assert.ok(Math.abs(drawn - metres) < 0.5, `${drawn} m, not ${metres}`);
    return walker;
  };

  await page.goto(pathToFileURL(join(bench.folder, "a.html")).href);
  await page.waitForSelector("#actor-legend > div, #problem:not(:empty)");
  assert.equal(await page.$eval("#problem", (it) => it.textContent), "");
  const walker = await assertGap(29);
  await page.mouse.click(walker.x, walker.y);
  await shows("#actor dl", "steps0");
  await page.keyboard.press(" ");
  await shows("#clock", "tick 30 of 30");
  await shows("#actor dl", "stateWaitsteps20");
  await assertGap(9);
  await page.hover("#charts .area");
  await shows("#charts .tip", "tick 15\nwalked: 15");
  await page.screenshot({ path: `${SCREENSHOTS}/firefox.png` });
  assert.deepEqual(errors, []);
});
