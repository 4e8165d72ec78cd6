// Lines or bars on two axes, in the page's colours. It fills its holder, and says what is under the pointer.

import { brief, make, setText } from "./dom.js";
import { styled } from "./theme.js";

const FONT = "10px system-ui, sans-serif";
const MARGIN = { top: 6, right: 14, bottom: 20 };
/** A shorter drag is a click. */
const DRAG_PIXELS = 5;

/** @typedef {[number, number]} Span */
/** @typedef {{colour: () => string, isShown: boolean}} Look */

/**
 * @typedef {object} Wishes
 * @property {Look[]} series
 * @property {() => Span} span Of the x axis.
 * @property {(index: number, pointed: number) => string} explain Says what the data has at its nearest place to an x.
 * @property {(x: number) => string | null} [label] For the x axis.
 * @property {boolean} [hasBars] They stand side by side, and fill the span.
 * @property {(x: number) => void} [clicked]
 * @property {(from: number, to: number) => void} [selected] A drag along the x axis.
 */

export class Plot {
  /** @type {number[]} */
  xs = [];
  /** For each series, a value at each x. @type {(number | null)[][]} */
  ys = [];
  #canvas = document.createElement("canvas");
  #tip = make("div", "tip");
  #cursor = make("div", "cursor");
  /** What lies within the axes. */
  area = make("div", "area", this.#cursor, this.#tip);
  element = make("div", "plot", this.#canvas, this.area);
  #observer = new ResizeObserver(() => this.draw());
  /** These two are shares of the area's width. @type {number | null} */
  #pointer = null;
  /** @type {number | null} */
  #pressed = null;

  /** @param {Wishes} wishes */
  constructor(wishes) {
    this.wishes = wishes;
    this.area.addEventListener("pointermove", (event) => this.#point(this.#shareAt(event)));
    this.area.addEventListener("pointerleave", () => this.#point(null));
    this.area.addEventListener("pointerdown", (event) => {
      this.#pressed = this.#shareAt(event);
      this.area.setPointerCapture(event.pointerId);
    });
    this.area.addEventListener("pointerup", (event) => this.#release(this.#shareAt(event)));
    this.#point(null);
    this.#observer.observe(this.element);
  }

  dispose() {
    this.#observer.disconnect();
  }

  /** @param {number[]} xs @param {(number | null)[][]} ys */
  show(xs, ys) {
    [this.xs, this.ys] = [xs, ys];
    this.draw();
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const pen = this.#canvas.getContext("2d");
    if (!width || !height || !pen) return;
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = FONT;
    const [[from, to], [low, high]] = [this.wishes.span(), this.#heights()];
    const [top, right, bottom] = [MARGIN.top, width - MARGIN.right, height - MARGIN.bottom];
    const levels = roundNumbers(low, high, (bottom - top) / 22);
    const left = Math.ceil(8 + Math.max(12, ...levels.map((y) => pen.measureText(onAxis(y)).width)));
    this.area.style.inset = `${top}px ${MARGIN.right}px ${MARGIN.bottom}px ${left}px`;
    const across = (/** @type {number} */ x) => left + ((x - from) / (to - from)) * (right - left);
    const down = (/** @type {number} */ y) => bottom - ((y - low) / (high - low)) * (bottom - top);

    /** @param {string} colour @param {number} x @param {number} y @param {number} wide @param {number} tall */
    const fill = (colour, x, y, wide, tall) => {
      pen.fillStyle = styled(colour);
      pen.fillRect(Math.round(x), Math.round(y), wide, tall);
      pen.fillStyle = styled("faint");
    };
    fill("sky", left, top, right - left, bottom - top);
    Object.assign(pen, { textAlign: "right", textBaseline: "middle" });
    for (const y of levels) {
      fill("line", left - 3, down(y), right - left + 3, 1);
      pen.fillText(onAxis(y), left - 5, down(y));
    }
    Object.assign(pen, { textAlign: "center", textBaseline: "top" });
    const { label = brief } = this.wishes;
    for (const x of roundNumbers(from, to, (right - left) / Math.max(36, 9 * brief(to).length))) {
      fill("line", across(x), top, 1, bottom - top + 3);
      pen.fillText(label(x) ?? "", across(x), bottom + 5);
    }

    pen.rect(left, top - 1, right - left, bottom - top + 2);
    pen.clip();
    for (const [at, { colour, isShown }] of this.wishes.series.entries()) {
      if (!isShown) continue;
      Object.assign(pen, { fillStyle: colour(), strokeStyle: colour(), lineWidth: 1.5, lineCap: "round" });
      const points = (this.ys[at] ?? []).map((y, index) => (y === null ? null : [across(this.xs[index]), down(y)]));
      if (this.wishes.hasBars) drawBars(pen, points, (0.9 * (right - left)) / points.length, down(0));
      else drawLine(pen, points);
    }
    this.#point(this.#pointer);
  }

  /** The ends of the y axis, with room above and below what shows. @returns {Span} */
  #heights() {
    const [from, to] = this.wishes.span();
    const shown = this.ys.filter((_, at) => this.wishes.series[at].isShown);
    let [low, high] = this.wishes.hasBars ? [0, 0] : [Infinity, -Infinity];
    for (const ys of shown) {
      for (const [index, y] of ys.entries()) {
        if (y === null || this.xs[index] < from || this.xs[index] > to) continue;
        [low, high] = [Math.min(low, y), Math.max(high, y)];
      }
    }
    if (low > high || (low === 0 && high === 0)) return [0, 1];
    const room = 0.1 * (high - low > 1e-11 * Math.abs(high) ? high - low : Math.abs(high));
    return [low >= 0 ? Math.max(0, low - room) : low - room, high + room];
  }

  /** @param {PointerEvent} event */
  #shareAt({ clientX }) {
    const { left, width } = this.area.getBoundingClientRect();
    return Math.min(Math.max((clientX - left) / width, 0), 1);
  }

  /** @param {number} share */
  #xAt(share) {
    const [from, to] = this.wishes.span();
    return from + share * (to - from);
  }

  /** The words keep to the side that the pointer is not on. @param {number | null} share */
  #point(share) {
    this.#pointer = share;
    this.#cursor.hidden = share === null;
    if (share === null || !this.xs.length) return setText(this.#tip, "");
    const x = this.#xAt(share);
    const nearest = this.xs.reduce((best, own, at) => (Math.abs(own - x) < Math.abs(this.xs[best] - x) ? at : best), 0);
    setText(this.#tip, this.wishes.explain(nearest, x));
    Object.assign(this.#tip.style, { left: share < 0.5 ? "" : "0", right: share < 0.5 ? "0" : "" });
    const other = this.wishes.selected ? (this.#pressed ?? share) : share;
    const [left, width] = [Math.min(share, other), Math.abs(share - other)].map((part) => `${100 * part}%`);
    Object.assign(this.#cursor.style, { left, width });
  }

  /** @param {number} share */
  #release(share) {
    const start = this.#pressed;
    this.#pressed = null;
    if (start === null) return;
    if (Math.abs(share - start) * this.area.clientWidth < DRAG_PIXELS) this.wishes.clicked?.(this.#xAt(share));
    else this.wishes.selected?.(this.#xAt(Math.min(start, share)), this.#xAt(Math.max(start, share)));
  }
}

/** It breaks where there is no point. @param {CanvasRenderingContext2D} pen @param {(number[] | null)[]} points */
function drawLine(pen, points) {
  pen.beginPath();
  for (const [at, point] of points.entries()) {
    if (!point) continue;
    if (!points[at - 1]) pen.moveTo(point[0], point[1]);
    pen.lineTo(point[0], point[1]);
  }
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {(number[] | null)[]} tops @param {number} width @param {number} base */
function drawBars(pen, tops, width, base) {
  for (const top of tops) if (top) pen.fillRect(top[0] - width / 2, top[1], width, base - top[1]);
}

/** The least of 1, 2 or 5 times a power of ten that is at least so large. @param {number} rough */
export function roundStep(rough) {
  const decade = 10 ** Math.floor(Math.log10(rough));
  return [1, 2, 5].map((factor) => factor * decade).find((step) => step >= rough) ?? 10 * decade;
}

/** For an axis. @param {number} low @param {number} high @param {number} most */
function roundNumbers(low, high, most) {
  const step = roundStep((high - low) / Math.max(2, most));
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(14)));
}

/** With as many digits as tell it from its neighbours. @param {number} number */
function onAxis(number) {
  const short = brief(number);
  return Math.abs(Number(short) - number) <= 1e-12 * Math.abs(number) ? short : String(Number(number.toPrecision(12)));
}
