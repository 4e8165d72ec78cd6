// Which charts and histograms the page has, and the one that is enlarged.

import { Chart } from "./charts.js";
import { page } from "./controls.js";
import { Histogram, metricCounters, spreadCounter } from "./histogram.js";

/** @import { Counter } from "./histogram.js" */
/** @import { Player } from "./player.js" */
/** @import { Frame, Scene, Status } from "./types.js" */

export class Plots {
  /** By the element that holds them. @type {Map<HTMLElement, (Chart | Histogram)[]>} */
  #placed = new Map();
  /** @type {[Player, Frame] | undefined} */
  #shown;

  /** @param {Scene} scene @param {Status} status @param {(tick: number) => void} jump */
  constructor(scene, status, jump) {
    this.scene = scene;
    this.names = status.charts.lines.map(({ name }) => name);
    this.jump = jump;
    this.arrange();
  }

  /** What a frame must hold for the histogram that is chosen. */
  get needs() {
    const [kind, name] = page.histogram.value.split(" ");
    return { vars: name ? [name] : [], speeds: Boolean(kind) && !name };
  }

  /** After a change to the controls or the theme. */
  arrange() {
    const { scene, names, jump } = this;
    const all = names.map((_, line) => line);
    const enlarge = (/** @type {number[]} */ shown) => this.#enlarge(new Chart(names, { lines: all, shown, jump }));
    const groups = page.together.checked && all.length ? [all] : all.map((line) => [line]);
    const charts = groups.map((lines) => new Chart(names, { lines, shown: lines, jump, enlarge }));
    const bars = (/** @type {Counter} */ counter) =>
      new Histogram(counter, () => this.#enlarge(new Histogram(counter)));
    this.#place(page.charts, charts);
    this.#place(page.histograms, metricCounters(scene).map(bars));
    this.#place(page.spread, page.histogram.value ? [bars(spreadCounter(scene, page.histogram.value))] : []);
    this.shrink();
  }

  /** @param {Player} player @param {Frame} frame */
  show(player, frame) {
    this.#shown = [player, frame];
    for (const plot of [...this.#placed.values()].flat()) {
      if (plot instanceof Chart) plot.show(player.status, player, frame.measures);
      else plot.show(frame);
    }
  }

  shrink() {
    this.#place(page.large, []);
    page.enlarged.hidden = true;
  }

  dispose() {
    for (const holder of this.#placed.keys()) this.#place(holder, []);
  }

  /** @param {Chart | Histogram} plot */
  #enlarge(plot) {
    page.enlarged.hidden = false;
    this.#place(page.large, [plot]);
  }

  /** @param {HTMLElement} holder @param {(Chart | Histogram)[]} plots */
  #place(holder, plots) {
    for (const { plot } of this.#placed.get(holder) ?? []) plot.dispose();
    this.#placed.set(holder, plots);
    holder.replaceChildren(...plots.map(({ element }) => element));
    if (this.#shown && plots.length) this.show(...this.#shown);
  }
}
