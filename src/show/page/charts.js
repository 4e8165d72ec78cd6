// The metrics over time, apart or together, with the tick that shows and the marks of events and forks.

import { brief, css, make, setText, swatch } from "./dom.js";
import { Plot } from "./plot.js";
import { PALETTE, theme } from "./theme.js";
import { vec } from "./vec.js";

/** @import { Mark, Series, Status } from "./types.js" */

/** A mark that is this near the pointer is named. */
const MARK_PIXELS = 6;

/** @param {number} line */
const colourOf = (line) => vec((channel) => PALETTE[line % PALETTE.length][channel] * theme().figures);

/** @param {Mark} mark */
const lastOf = ({ tick, stretch }) => stretch?.last ?? tick;

/** @param {Mark} mark */
function inWords({ tick, label, stretch }) {
  if (!stretch) return `${label}, at tick ${tick}`;
  return `${label}, ${stretch.isUnbroken ? "at each tick from" : "on and off from tick"} ${tick} to ${stretch.last}`;
}

/**
 * @typedef {object} Wishes
 * @property {number[]} lines By their places among the metrics.
 * @property {number[]} shown Those of them that it starts with.
 * @property {(tick: number) => void} jump
 * @property {(shown: number[]) => void} [enlarge] Without it, the chart is the large one, and a drag zooms in.
 */

export class Chart {
  /** @type {[number, number]} */
  #whole = [0, 1];
  /** @type {[number, number] | null} */
  #zoomed = null;
  /** @type {Status | undefined} */
  #status;
  #tick = 0;
  #rules = make("div");

  /** @param {string[]} names Of all the metrics. @param {Wishes} wishes */
  constructor(names, { lines, shown, jump, enlarge }) {
    this.names = names;
    this.lines = lines;
    this.series = lines.map((line) => ({ isShown: shown.includes(line), colour: () => css(colourOf(line)) }));
    /** @type {Plot} */
    this.plot = new Plot({
      series: this.series,
      span: () => this.#span,
      explain: (index, pointed) => this.#explain(index, pointed),
      clicked: (tick) => jump(Math.round(tick)),
      label: (tick) => (Number.isInteger(tick) ? String(tick) : null),
      selected: enlarge ? undefined : (from, to) => this.#zoom([from, Math.max(to, from + 1)]),
    });
    this.plot.area.prepend(this.#rules);
    this.plot.area.addEventListener("dblclick", () => this.#zoom(null));

    this.values = lines.map(() => make("span"));
    const key = make("div", "key", ...lines.map((line, at) => this.#row(line, at, shown.includes(line))));
    const top = make("div", "pair", key);
    if (enlarge) top.append(enlarger(() => enlarge(this.#shown)));
    this.element = make("div", "chart", top, this.plot.element);
    if (!enlarge) this.element.append(make("p", "faint", "Ticks. Drag to zoom in, and double-click to zoom out."));
  }

  /** Values are exact unless they change too fast to be read.
   * @param {Status} status @param {{tick: number, last: number, isPlaying: boolean}} player @param {(number | null)[]} measures */
  show(status, { tick, last, isPlaying }, measures) {
    for (const [at, line] of this.lines.entries()) {
      const number = measures[line];
      setText(this.values[at], number === null ? "no value" : isPlaying ? brief(number) : String(number));
    }
    [this.#tick, this.#whole] = [tick, [status.first, Math.max(last, status.first + 1)]];
    if (status !== this.#status) this.plot.show(...withGaps(status.charts, this.lines));
    this.#status = status;
    this.#drawRules();
  }

  get #span() {
    return this.#zoomed ?? this.#whole;
  }

  get #shown() {
    return this.lines.filter((_, at) => this.series[at].isShown);
  }

  /** @param {number} line @param {number} at @param {boolean} checked */
  #row(line, at, checked) {
    const name = this.names[line];
    if (this.lines.length === 1) return make("div", "pair", make("span", "faint", name), this.values[at]);
    const [box, label] = [Object.assign(make("input"), { type: "checkbox", checked }), swatch(colourOf(line), name)];
    box.addEventListener("change", () => {
      this.series[at].isShown = box.checked;
      this.plot.draw();
    });
    label.prepend(box);
    return make("label", "pair", label, this.values[at]);
  }

  /** @param {[number, number] | null} span */
  #zoom(span) {
    this.#zoomed = span;
    this.plot.draw();
    this.#drawRules();
  }

  #drawRules() {
    const [from, to] = this.#span;
    const along = (/** @type {number} */ ticks) => `${(100 * ticks) / (to - from)}%`;
    const rule = (/** @type {string} */ sort, /** @type {number} */ first, last = first) => {
      const [line, start] = [make("div", sort), Math.max(first, from)];
      Object.assign(line.style, { left: along(start - from), width: along(Math.min(last, to) - start) });
      return line;
    };
    const marks = (this.#status?.marks ?? []).filter((mark) => mark.tick <= to && lastOf(mark) >= from);
    const rules = marks.map((mark, at) => {
      const isAgain = mark.sort === "event" && mark.label === marks[at - 1]?.label;
      const line = rule(`mark ${mark.sort}${isAgain ? " again" : ""}`, mark.tick, lastOf(mark));
      line.ariaLabel = mark.label;
      return line;
    });
    if (this.#tick >= from && this.#tick <= to) rules.push(rule("playhead", this.#tick));
    this.#rules.replaceChildren(...rules);
  }

  /** @param {number} index @param {number} pointed */
  #explain(index, pointed) {
    const { xs, ys, area } = this.plot;
    const values = this.#shown.map((line) => {
      const value = ys[this.lines.indexOf(line)][index];
      return `${this.names[line]}: ${typeof value === "number" ? Number(value.toPrecision(12)) : "no value"}`;
    });
    const ticksNear = (MARK_PIXELS * (this.#span[1] - this.#span[0])) / area.clientWidth;
    const isNear = (/** @type {Mark} */ mark) => mark.tick - ticksNear < pointed && pointed < lastOf(mark) + ticksNear;
    const marks = (this.#status?.marks ?? []).filter(isNear).map(inWords);
    return [`tick ${xs[index]}`, ...values, ...marks].join("\n");
  }
}

/** @param {() => void} enlarge */
export function enlarger(enlarge) {
  return Object.assign(make("button", "enlarge"), { ariaLabel: "Enlarge", title: "Enlarge", onclick: enlarge });
}

/** No line crosses ticks that have not been passed. @param {Series} series @param {number[]} lines
 * @returns {[number[], (number | null)[][]]} */
function withGaps({ every, ticks, lines: all }, lines) {
  const isAfterGap = (/** @type {number} */ at) => ticks[at] - ticks[at - 1] > every;
  return [
    ticks.flatMap((tick, at) => (isAfterGap(at) ? [ticks[at - 1] + 1, tick] : [tick])),
    lines.map((line) => all[line].values.flatMap((value, at) => (isAfterGap(at) ? [null, value] : [value]))),
  ];
}
