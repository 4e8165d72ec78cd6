// A small chart of each metric, with a line at the tick that shows and the value there.

import { brief, make, setText } from "./dom.js";

/** @import { Series } from "./types.js" */

export class Charts {
  /** @type {{value: HTMLElement, canvas: HTMLCanvasElement}[]} */
  #charts = [];

  /** @param {HTMLElement} panel @param {Series} series @param {(share: number) => void} jump */
  constructor(panel, { lines }, jump) {
    const parts = lines.map(({ name }) => {
      const [value, canvas] = [make("span"), make("canvas")];
      canvas.addEventListener("click", (event) => jump(event.offsetX / canvas.clientWidth));
      this.#charts.push({ value, canvas });
      return make("div", "chart", make("div", "pair", make("span", "faint", name), value), canvas);
    });
    panel.replaceChildren(...parts);
  }

  /** Values are exact unless they change too fast to be read.
   * @param {(number | null)[]} measures @param {boolean} isPlaying */
  read(measures, isPlaying) {
    for (const [index, number] of measures.entries()) {
      setText(this.#charts[index].value, number === null ? "no value" : isPlaying ? brief(number) : String(number));
    }
  }

  /** @param {Series} series @param {number} first @param {number} last @param {number} tick */
  draw({ every, ticks, lines }, first, last, tick) {
    for (const [index, { canvas }] of this.#charts.entries()) {
      const { values } = lines[index];
      const [width, height] = [canvas.clientWidth, canvas.clientHeight];
      Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
      pen.scale(devicePixelRatio, devicePixelRatio);
      const known = values.filter((number) => number !== null);
      const [low, high] = [Math.min(...known), Math.max(...known)];
      const x = (/** @type {number} */ at) => 1 + ((width - 2) * (at - first)) / (last - first || 1);
      pen.fillStyle = "#919cba";
      pen.fillRect(x(tick) - 0.5, 0, 1, height);
      pen.textAlign = "right";
      if (high > low) {
        pen.fillText(brief(high), width - 4, 11);
        pen.fillText(brief(low), width - 4, height - 4);
      }
      for (const [at, number] of values.entries()) {
        if (number === null) continue;
        const y = height - 4 - (height - 8) * (high > low ? (number - low) / (high - low) : 0.5);
        if (ticks[at] - ticks[at - 1] <= every && values[at - 1] !== null) pen.lineTo(x(ticks[at]), y);
        else pen.moveTo(x(ticks[at]), y);
      }
      Object.assign(pen, { strokeStyle: "#7cc4ff", lineWidth: 1.5, lineJoin: "round" }).stroke();
    }
  }
}
