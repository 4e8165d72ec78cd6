// A slider and a box for each param.

import { make } from "./dom.js";

/** @import { Slider } from "./types.js" */

export class Sliders {
  /** By key. @type {Map<string, {box: HTMLInputElement, bar: HTMLInputElement}>} */
  #inputs = new Map();

  /** @param {HTMLElement} panel @param {Slider[]} sliders @param {(key: string, value: number) => void} set */
  constructor(panel, sliders, set) {
    const parts = sliders.map(({ key, sort, value }) => {
      const [box, bar] = [make("input"), make("input")];
      const reach = 3 * Math.abs(value) || (sort === "integer" ? 10 : 1);
      const step = sort === "integer" ? 1 : 10 ** Math.floor(Math.log10(reach / 100));
      Object.assign(box, {
        type: sort === "boolean" ? "checkbox" : "number",
        step: sort === "integer" ? 1 : "any",
        name: key,
      });
      Object.assign(bar, {
        type: "range",
        min: value < 0 ? -reach : 0,
        max: reach,
        step,
        ariaLabel: key,
        hidden: sort === "boolean",
      });
      bar.addEventListener("input", () => (box.value = bar.value));
      for (const input of [box, bar]) {
        input.addEventListener("change", () => {
          const chosen = sort === "boolean" ? Number(box.checked) : input.valueAsNumber;
          if (Number.isFinite(chosen)) set(key, chosen);
        });
      }
      this.#inputs.set(key, { box, bar });
      const name = key.replace(/^params\.|^actors\./, "").replace(".params.", " · ");
      return make("div", "slider", make("label", "pair", make("span", "faint", name), box), bar);
    });
    panel.replaceChildren(...parts);
    this.update(sliders);
  }

  /** Events and other params change them too. One that is in the user's hands is left alone. @param {Slider[]} sliders */
  update(sliders) {
    for (const { key, value } of sliders) {
      const { box, bar } = this.#inputs.get(key) ?? {};
      if (!box || !bar || bar.matches(":active") || box.matches("[type=number]:focus")) continue;
      box.checked = value !== 0;
      box.value = bar.value = String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
    }
  }
}
