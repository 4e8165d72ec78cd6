// The scale bar, which holds at the point that the camera circles.

import { brief } from "./dom.js";

/** @import { Camera } from "./camera.js" */

const LONGEST_PIXELS = 110;
/** @type {[number, string][]} */
const UNITS = [
  [1e3, "km"],
  [1, "m"],
  [1e-2, "cm"],
  [1e-3, "mm"],
  [1e-6, "µm"],
];

/** A round length, in words and in pixels. @param {Camera} camera @param {number} height Of the picture, in pixels. */
export function scaleBar({ distance, zoom }, height) {
  const metresPerPixel = (2 * distance) / zoom / Math.max(height, 1);
  const longest = LONGEST_PIXELS * metresPerPixel;
  const decade = 10 ** Math.floor(Math.log10(longest));
  const metres = [5, 2].map((factor) => factor * decade).find((length) => length <= longest) ?? decade;
  const [size, unit] = UNITS.find(([each]) => each <= 1.001 * metres) ?? [1, "m"];
  return { label: `${brief(Number((metres / size).toPrecision(1)))} ${unit}`, pixels: metres / metresPerPixel };
}
