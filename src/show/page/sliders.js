// A slider and a box for each param.

import { brief, make } from "./dom.js";
import { clamp } from "./vec.js";

/** @import { Slider } from "./types.js" */

export class Sliders {
  /** @type {{box: HTMLInputElement, bar: HTMLInputElement}[]} */
  #inputs = [];
  /** Changes that the server has not answered yet. */
  #pending = 0;

  /** @param {HTMLElement} panel @param {Slider[]} sliders @param {(key: string, value: number) => Promise<void>} set */
  constructor(panel, sliders, set) {
    const parts = sliders.map(({ key, sort, ends: [min, max] }) => {
      const [box, bar] = [make("input"), make("input")];
      const step = sort === "integer" ? 1 : "any";
      const ends = sort === "integer" ? { min: Math.ceil(min), max: Math.floor(max) } : { min, max };
      Object.assign(box, { type: sort === "boolean" ? "checkbox" : "number", step, name: key });
      Object.assign(bar, { type: "range", ...ends, step, ariaLabel: key });
      bar.addEventListener("input", () => {
        box.value = sort === "integer" ? bar.value : String(rounded(bar.valueAsNumber, min, max));
      });
      for (const input of [box, bar]) {
        input.addEventListener("change", async () => {
          const chosen = sort === "boolean" ? Number(box.checked) : box.valueAsNumber;
          if (!Number.isFinite(chosen)) return;
          this.#pending += 1;
          await set(key, chosen);
          this.#pending -= 1;
        });
      }
      this.#inputs.push({ box, bar });
      const name = key.replace(/^params\.|^actors\./, "").replace(".params.", " · ");
      const track = sort === "boolean" ? [] : [make("div", "marks", brief(ends.min), bar, brief(ends.max))];
      return make("div", "slider", make("label", "pair", make("span", "faint", name), box), ...track);
    });
    panel.replaceChildren(...parts);
  }

  /** Events and other params change them too. One that is in the user's hands is left alone.
   * @param {(number | null)[]} values */
  update(values) {
    for (const [at, { box, bar }] of this.#inputs.entries()) {
      const value = values[at];
      if (value === null || this.#pending || bar.matches(":active") || box.matches("[type=number]:focus")) continue;
      box.checked = value !== 0;
      box.value = bar.value = String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
    }
  }
}

/** To a power of ten that is about a hundredth of the range. @param {number} value @param {number} min @param {number} max */
function rounded(value, min, max) {
  const step = 10 ** Math.floor(Math.log10((max - min) / 100) + 1e-9);
  if (value === min || value === max) return value;
  return clamp(Number((Math.round(value / step) * step).toPrecision(12)), min, max);
}
