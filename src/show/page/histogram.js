// Bars for the tick that shows: of a metric that is an array, or of how a value is spread over a kind.

import { enlarger } from "./charts.js";
import { brief, css, make } from "./dom.js";
import { Plot, roundStep } from "./plot.js";
import { PALETTE } from "./theme.js";

/** @import { Frame, Scene } from "./types.js" */

const MOST_BINS = 30;

/** Bin `n` runs from `low + n × width`. With `names`, each bin is one value.
 * @typedef {{low: number, width: number, counts: number[], names?: string[]}} Bins */
/** @typedef {{title: string, bins: (frame: Frame) => Bins | null}} Counter */

export class Histogram {
  /** @type {Bins} */
  #bins = { low: 0, width: 1, counts: [] };

  /** @param {Counter} counter @param {() => void} [enlarge] */
  constructor(counter, enlarge) {
    this.counter = counter;
    this.plot = new Plot({
      series: [{ colour: () => css(PALETTE[0]), isShown: true }],
      span: () => [this.#edge(0), this.#edge(Math.max(1, this.#bins.counts.length))],
      explain: (bin) => `${this.#name(bin)}: ${brief(this.#bins.counts[bin] ?? 0)}`,
      label: (x) => {
        const { names, low } = this.#bins;
        return names ? (names[x - low - 0.5] ?? null) : brief(x);
      },
      hasBars: true,
    });
    const title = make("div", "pair", make("span", "faint", counter.title), ...(enlarge ? [enlarger(enlarge)] : []));
    this.element = make("div", "chart", title, this.plot.element);
  }

  /** @param {Frame} frame */
  show(frame) {
    this.#bins = this.counter.bins(frame) ?? { ...this.#bins, counts: [] };
    const { counts } = this.#bins;
    const middles = counts.map((_, bin) => this.#edge(bin + 0.5));
    this.plot.show(middles, [counts]);
  }

  /** @param {number} bin */
  #edge(bin) {
    return Number((this.#bins.low + bin * this.#bins.width).toPrecision(12));
  }

  /** @param {number} bin */
  #name(bin) {
    return this.#bins.names?.[bin] ?? `${this.#edge(bin)} to ${this.#edge(bin + 1)}`;
  }
}

/** @param {Scene} scene @returns {Counter[]} */
export function metricCounters({ histograms }) {
  return histograms.map(({ name, ends }, at) => ({
    title: name,
    bins: ({ histograms: all }) => {
      const counts = all[at];
      if (!counts) return null;
      if (!ends) return { low: -0.5, width: 1, counts, names: counts.map((_, index) => `[${index}]`) };
      return { low: ends[0], width: (ends[1] - ends[0]) / counts.length, counts };
    },
  }));
}

/** The values and labels of what can be counted. A var is `KIND NAME`, and the speed is `KIND`. @param {Scene} scene */
export function spreads({ kinds }) {
  return kinds.flatMap(({ name: kind, vars }) => [
    [kind, `${kind} · speed`],
    ...vars.filter((each) => each.plottable).map(({ name }) => [`${kind} ${name}`, `${kind} · ${name}`]),
  ]);
}

/** Its axis only widens, so that the bars keep still. @param {Scene} scene @param {string} choice @returns {Counter} */
export function spreadCounter({ kinds }, choice) {
  const [kindName, name] = choice.split(" ");
  const kind = kinds.findIndex((each) => each.name === kindName);
  const names = kinds[kind].vars.find((each) => each.name === name)?.names;
  let [least, most, areWhole] = [Infinity, -Infinity, Boolean(name)];
  const bins = (/** @type {Frame} */ { populations }) => {
    const values = name ? populations[kind].vars.get(name) : populations[kind].speeds;
    if (!values?.length) return null;
    for (const value of values) {
      [least, most] = [Math.min(least, value), Math.max(most, value)];
      areWhole &&= Number.isInteger(value);
    }
    const empty = names ? oneEach(0, names) : emptyBins(least, most, areWhole);
    const last = empty.counts.length - 1;
    // A speed has 32 bits, so one that lies on an edge may fall just short of it.
    const slack = name ? 1e-9 : 1e-4;
    for (const value of values)
      empty.counts[Math.min(Math.floor((value - empty.low) / empty.width + slack), last)] += 1;
    return empty;
  };
  return { title: `${kindName}, by ${name ?? "speed in m/s"}`, bins };
}

/** @param {number} first @param {string[]} names @returns {Bins} */
const oneEach = (first, names) => ({ low: first - 0.5, width: 1, counts: names.map(() => 0), names });

/** @param {number} least @param {number} most @param {boolean} areWhole @returns {Bins} */
function emptyBins(least, most, areWhole) {
  if (areWhole && most - least < MOST_BINS) {
    return oneEach(
      least,
      Array.from({ length: most - least + 1 }, (_, at) => String(least + at)),
    );
  }
  const rough = (most - least > 1e-5 * Math.abs(most) ? most - least : Math.abs(most) || 1) / MOST_BINS;
  const width = roundStep(rough);
  const first = Math.floor(least / width);
  return { low: first * width, width, counts: Array(Math.floor(most / width + 1e-4) - first + 1).fill(0) };
}
