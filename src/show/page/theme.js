// The dark theme and the light one. style.css has the panels' colours, and this has the world's.

/** @import { Vec } from "./types.js" */

/**
 * @typedef {object} Theme
 * @property {Vec} sky
 * @property {Vec} ground
 * @property {Vec} grid
 * @property {Vec} rim
 * @property {Vec} shade The deepest shadow.
 * @property {Vec} peak What the strongest scent turns to.
 * @property {number} figures Their brightness, which keeps a white one apart from the ground.
 * @property {number} lines Likewise.
 */

/** @type {Theme} */
const DARK = {
  sky: [11, 14, 26],
  ground: [30, 38, 60],
  grid: [46, 57, 86],
  rim: [84, 102, 145],
  shade: [15, 19, 33],
  peak: [255, 255, 255],
  figures: 1,
  lines: 1,
};
/** @type {Theme} */
const LIGHT = {
  sky: [255, 255, 255],
  ground: [236, 239, 245],
  grid: [212, 217, 229],
  rim: [140, 150, 178],
  shade: [190, 196, 212],
  peak: [20, 24, 40],
  figures: 0.78,
  lines: 0.55,
};

export const isLight = () => document.documentElement.classList.contains("light");
export const theme = () => (isLight() ? LIGHT : DARK);

/** @param {boolean} light */
export const setLight = (light) => document.documentElement.classList.toggle("light", light);

/** One of style.css's colours. @param {string} name */
export const styled = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** For names and for lines, in turn. They differ to colour-blind eyes too. @type {Vec[]} */
export const PALETTE = [
  [86, 180, 233],
  [230, 159, 0],
  [0, 178, 130],
  [214, 131, 177],
  [240, 228, 66],
  [213, 94, 0],
  [235, 235, 235],
  [130, 120, 255],
  [150, 110, 70],
  [170, 230, 170],
];
