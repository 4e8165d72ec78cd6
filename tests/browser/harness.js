// A scratch folder, the viewer's server and its pages, for one test. .ci/viewer sets the paths.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Browser, Page } from "playwright-core" */

const { SILLAGE = "sillage", CHROMIUM, SCREENSHOTS = tmpdir(), PATIENCE = 120_000 } = process.env;
const ENVIRONMENT = { ...process.env, PATH: `${dirname(SILLAGE)}${delimiter}${process.env.PATH}` };

export const [RED, GREEN, BLUE] = [0, 1, 2];
export const WITHIN = { timeout: 300_000 };

/** One for each file of tests, which it outlasts. @type {Promise<Browser> | undefined} */
let launched;
after(async () => (await launched)?.close());

function theBrowser() {
  const args = [
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--js-flags=--expose-gc",
    "--enable-precise-memory-info",
  ];
  launched ??= chromium.launch({ executablePath: CHROMIUM, args });
  return launched;
}

export class Bench {
  folder = mkdtempSync(join(tmpdir(), "sillage-"));
  /** @type {import("node:child_process").ChildProcess | undefined} */
  server;
  address = "";
  viewport = { width: 1000, height: 500 };
  /** With it, a page starts paused. @type {"reduce" | "no-preference"} */
  motion = "reduce";
  /** What runs once the test is over, the last first. @type {(() => unknown)[]} */
  #endings = [() => rmSync(this.folder, { recursive: true })];
  /** @type {string[]} */
  #complaints = [];

  /** @param {TestContext} test */
  constructor(test) {
    test.after(async () => {
      const seen = [...this.#complaints];
      for (const ending of this.#endings.reverse()) await ending();
      assert.deepEqual(seen, []);
    });
  }

  /** @param {string} name @param {string} text */
  write(name, text) {
    writeFileSync(join(this.folder, name), text);
  }

  /** One of the runs that the first release stored. @param {string} name */
  copyOldRun(name) {
    cpSync(new URL(`../data/format-1/${name}`, import.meta.url), join(this.folder, name), { recursive: true });
  }

  /** @param {string[]} words */
  sillage(...words) {
    return JSON.parse(execFileSync(SILLAGE, [...words, "--json"], { cwd: this.folder, stdio: "pipe" }).toString());
  }

  /** A line for the shell, in which `sillage` is the binary under test. @param {string} line */
  shell(line) {
    return spawnSync("sh", ["-c", line], { cwd: this.folder, env: ENVIRONMENT, encoding: "utf8" });
  }

  /** @param {string[]} words */
  view(...words) {
    return this.#serve(spawn(SILLAGE, ["view", ...words, "--port", "0"], { cwd: this.folder }));
  }

  /** The same from a line for the shell. @param {string} line */
  viewBy(line) {
    return this.#serve(spawn("sh", ["-c", `exec ${line} --port 0`], { cwd: this.folder, env: ENVIRONMENT }));
  }

  /** @param {string} name */
  openFile(name) {
    return this.open(pathToFileURL(join(this.folder, name)).href);
  }

  /** @param {import("node:child_process").ChildProcessWithoutNullStreams} server */
  async #serve(server) {
    this.server = server;
    this.#endings.push(() => server.kill());
    let said = "";
    server.stderr.on("data", (text) => (said += text));
    const [line] = await Promise.race([once(server.stdout, "data"), once(server, "close")]);
    this.address = /http:\S+/.exec(String(line))?.[0] ?? assert.fail(said);
    return this.open(this.address);
  }

  /** The most that the server has held, in megabytes. */
  serverPeak() {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.server?.pid}/status`, "utf8"))?.[1]) / 1000;
  }

  /** The test fails on anything in the console, and on any request that leaves the page's own address.
   * @param {string} address */
  async open(address) {
    const page = await (await theBrowser()).newPage({ viewport: this.viewport, reducedMotion: this.motion });
    const complaints = this.#complaints;
    this.#endings.push(() => page.close());
    page.setDefaultTimeout(Number(PATIENCE));
    page.on("pageerror", (error) => complaints.push(String(error)));
    page.on("console", (message) => {
      // The browser remarks on its own speed when a test reads pixels back.
      if (!/GPU stall|Multiple readback/.test(message.text())) complaints.push(message.text());
    });
    page.on("request", (request) => {
      if (![address, "data:"].some((start) => request.url().startsWith(start))) complaints.push(request.url());
    });
    await page.goto(address);
    await page.locator("#actor > *, #problem:not(:empty)").first().waitFor();
    assert.equal(await page.textContent("#problem"), "");
    return page;
  }
}

/** @param {Page} page @param {string} selector @param {string | RegExp} hasText */
export function shows(page, selector, hasText) {
  return page.locator(selector, { hasText }).first().waitFor();
}

/** @param {Page} page @param {number} tick */
export async function scrub(page, tick) {
  await page.fill("#timeline", String(tick));
  await shows(page, "#clock", new RegExp(`^tick ${tick} of .* s$`));
}

/** @param {Page} page @param {string} selector */
export async function box(page, selector) {
  return (await page.locator(selector).first().boundingBox()) ?? assert.fail(`${selector} does not show`);
}

/** With the mouse, to a share of its length. @param {Page} page @param {string} key @param {number} share */
export async function drag(page, key, share) {
  const { x, y, width, height } = await box(page, `input[aria-label="${key}"]`);
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + share * width, y + height / 2);
  await page.mouse.up();
}

/** Waits until a control has this value. @param {Page} page @param {string} selector @param {string} value */
export function holds(page, selector, value) {
  const isHeld = (/** @type {string[]} */ [control, wanted]) =>
    /** @type {HTMLInputElement | null} */ (document.querySelector(control))?.value === wanted;
  return page.waitForFunction(isHeld, [selector, value]);
}

/** @param {Page} page @param {string} name */
export function screenshot(page, name) {
  return page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
}

/** A PNG of the world with nothing over it, in base64. @param {Page} page */
export async function worldPicture(page) {
  const style = "main > :not(canvas) { display: none !important }";
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const hide = (/** @type {string} */ rule) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rule);
    document.adoptedStyleSheets = [sheet];
  };
  await page.evaluate(hide, style);
  const png = await page.screenshot({ clip: await box(page, "#world") });
  await page.evaluate(hide, "");
  return png.toString("base64");
}

/**
 * The number of the world's pixels in which one of red, green and blue outshines the others, their middle
 * in the page, and the middle of the world.
 * @param {Page} page @param {number} channel
 */
export async function blob(page, channel) {
  return page.evaluate(findBlob, { base64: await worldPicture(page), channel, clip: await box(page, "#world") });
}

/** It runs in the page. @param {{base64: string, channel: number, clip: {x: number, y: number}}} screenshot */
export async function findBlob({ base64, channel, clip }) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true })
  );
  pen.drawImage(image, 0, 0);
  const { data, width } = pen.getImageData(0, 0, image.width, image.height);
  let [x, y, count] = [0, 0, 0];
  for (let at = 0; at < data.length / 4; at += 1) {
    const lead = (/** @type {number} */ turn) => data[4 * at + channel] - data[4 * at + ((channel + turn) % 3)];
    if (lead(1) > 70 && lead(2) > 70) [x, y, count] = [x + (at % width), y + Math.floor(at / width), count + 1];
  }
  return { x: clip.x + x / count, y: clip.y + y / count, count, middle: clip.x + width / 2 };
}
