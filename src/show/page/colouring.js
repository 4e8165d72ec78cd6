// Colours actors by kind, by state or by a var, and says what the colours mean.

import { brief, make, ramp, stateName, swatch } from "./dom.js";
import { PALETTE } from "./theme.js";
import { mix, vec } from "./vec.js";

/** @import { Crowd } from "./crowd.js" */
/** @import { Population, Scene, Vec } from "./types.js" */

/** For numbers, from low to high. @type {Vec[]} */
const SCALE = [
  [88, 84, 220],
  [40, 170, 200],
  [110, 215, 110],
  [255, 235, 70],
];
/** For a kind that lacks the var. @type {Vec} */
const GREY = [90, 96, 112];
const MOST_SWATCHES = 12;

/** @param {number} share */
function onScale(share) {
  const step = Math.min(Math.floor(share * (SCALE.length - 1)), SCALE.length - 2);
  return mix(SCALE[step], SCALE[step + 1], share * (SCALE.length - 1) - step);
}

const SHADES = Array.from({ length: 256 }, (_, at) => onScale(at / 255));

export class Colouring {
  /** A name keeps its colour, and the scale only widens, so that colours mean one thing throughout.
   * @type {Map<string, Vec>} */
  #named = new Map();
  #low = Infinity;
  #high = -Infinity;

  /** @param {Scene} scene @param {string} by `kind`, `state`, or `var NAME`. */
  constructor(scene, by) {
    this.scene = scene;
    this.by = by;
    this.vars = by.startsWith("var ") ? [by.slice(4)] : [];
  }

  /** For each kind, each actor's colour and where it starts in its beat, and then the legend. @param {Crowd} crowd */
  paint({ frame: { populations }, shown }) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    const columns = populations.map((population, kind) => (shown[kind] ? this.#column(population, kind) : {}));
    for (const { numbers, names } of columns) {
      for (const number of names ? [] : (numbers ?? [])) {
        [this.#low, this.#high] = [Math.min(this.#low, number), Math.max(this.#high, number)];
      }
    }
    const tints = populations.map(({ ids }, kind) => {
      const [{ numbers, names }, tint] = [columns[kind], new Float32Array(4 * ids.length)];
      let colour = this.by === "kind" ? this.scene.kinds[kind].colour : GREY;
      for (let row = 0; row < ids.length; row += 1) {
        if (numbers && names) {
          const name = names[numbers[row]];
          counts.set(name, (counts.get(name) ?? 0) + 1);
          colour = this.#colourOf(name);
        } else if (numbers) {
          colour = SHADES[Math.round((255 * (numbers[row] - this.#low)) / (this.#high - this.#low || 1))];
        }
        for (let channel = 0; channel < 3; channel += 1) tint[4 * row + channel] = colour[channel] / 255;
        tint[4 * row + 3] = (ids[row] * 0.618034) % 1;
      }
      return tint;
    });
    return { tints, legend: this.#legend(populations, shown, counts) };
  }

  /** @param {Population} population @param {number} kind @returns {{numbers?: Float32Array | Float64Array, names?: string[] | null}} */
  #column(population, kind) {
    if (this.by === "state") {
      const { numbers, names } = population.states ?? {};
      return { numbers, names: names?.map((name) => stateName(name, this.scene.kinds[kind])) };
    }
    const own = this.scene.kinds[kind].vars.find(({ name, plottable }) => plottable && name === this.vars[0]);
    return own ? { numbers: population.vars.get(own.name), names: own.names } : {};
  }

  /** @param {string} name */
  #colourOf(name) {
    const [known, turn] = [this.#named.get(name), this.#named.size];
    if (known) return known;
    const colour = vec(
      (channel) => PALETTE[turn % PALETTE.length][channel] * 0.7 ** (Math.floor(turn / PALETTE.length) % 3),
    );
    this.#named.set(name, colour);
    return colour;
  }

  /** @param {Population[]} populations @param {boolean[]} shown @param {Map<string, number>} counts */
  #legend(populations, shown, counts) {
    const swatches =
      this.by === "kind"
        ? this.scene.kinds
            .map(({ name, colour }, kind) => swatch(colour, `${populations[kind].living} ${name}`))
            .filter((_, kind) => shown[kind])
        : [...this.#named]
            .filter(([name]) => counts.has(name))
            .map(([name, colour]) => swatch(colour, `${counts.get(name)} ${name}`));
    const more = swatches.splice(MOST_SWATCHES).length;
    return [...swatches, ...(more ? [make("div", "faint", `and ${more} more`)] : []), ...this.#scale()];
  }

  #scale() {
    const [name, low, high] = [this.vars[0], this.#low, this.#high];
    if (low === high) return [swatch(onScale(0), `${name}: ${brief(low)}`)];
    return low > high ? [] : ramp(name, onScale, [[brief(low)], [brief(high)]]);
  }
}
