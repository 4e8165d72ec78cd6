// A scratch folder, the viewer's server and a page of Chromium, for one test. .ci/viewer sets the paths.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

const { SILLAGE = "sillage", CHROMIUM, SCREENSHOTS = tmpdir() } = process.env;

export const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: ["--enable-unsafe-swiftshader", "--disable-quic", "--js-flags=--expose-gc", "--enable-precise-memory-info"],
});

export class Bench {
  folder = mkdtempSync(join(tmpdir(), "sillage-"));
  /** @type {import("node:child_process").ChildProcess | undefined} */
  server;

  /** @param {TestContext} test */
  constructor(test) {
    this.test = test;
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

  /** @param {string[]} words */
  async view(...words) {
    const server = spawn(SILLAGE, ["view", ...words, "--port", "0", "--json"], { cwd: this.folder });
    this.server = server;
    this.test.signal.addEventListener("abort", () => server.kill());
    const [line] = await once(server.stdout, "data");
    const { address } = JSON.parse(line);
    assert.ok(address, String(line));
    return this.#open(address);
  }

  /** @param {string} name */
  openFile(name) {
    return this.#open(pathToFileURL(join(this.folder, name)).href);
  }

  /** The most that the server has held, in megabytes. */
  serverPeak() {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.server?.pid}/status`, "utf8"))?.[1]) / 1000;
  }

  /** It starts paused. The test fails on anything in the console, and on any request that leaves the page's own address.
   * @param {string} address */
  async #open(address) {
    const page = await browser.newPage({ viewport: { width: 800, height: 500 }, reducedMotion: "reduce" });
    /** @type {string[]} */
    const complaints = [];
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => complaints.push(String(error)));
    page.on("console", (message) => {
      // Software rendering remarks on its own speed when a screenshot is taken.
      if (!message.text().includes("GPU stall")) complaints.push(message.text());
    });
    page.on("request", (request) => {
      if (![address, "data:"].some((start) => request.url().startsWith(start))) complaints.push(request.url());
    });
    this.test.after(async () => {
      const seen = [...complaints];
      await page.close();
      this.server?.kill();
      rmSync(this.folder, { recursive: true });
      assert.deepEqual(seen, []);
    });
    await page.goto(address);
    await page.locator("#legends > * > div, #problem:not([hidden])").first().waitFor();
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

/** @param {Page} page @param {string} name */
export function screenshot(page, name) {
  return page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
}

/**
 * The middle and the number of the world's pixels in which one of red, green and blue outshines the others.
 * @param {Page} page @param {number} channel
 */
export async function blob(page, channel) {
  const style = "main > :not(canvas) { display: none !important }";
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const hide = (/** @type {string} */ rule) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rule);
    document.adoptedStyleSheets = [sheet];
  };
  await page.evaluate(hide, style);
  const png = await page.screenshot({ clip: (await page.locator("#world").boundingBox()) ?? undefined });
  await page.evaluate(hide, "");
  return page.evaluate(
    async ({ base64, channel }) => {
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
      return { x: x / count, y: y / count, count, width };
    },
    { base64: png.toString("base64"), channel },
  );
}
