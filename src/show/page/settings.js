// The page's controls and its camera as one text, which `sillage view --show` takes.

import { kindBoxes, page } from "./controls.js";
import { isLight, setLight } from "./theme.js";

/** @import { Camera } from "./camera.js" */

const { camera, follow, colour, trails, wind, water, links, layer, scent, cut, depth, cutaway, opening } = page;
/** The camera is first, since choosing one sets what is followed. */
const CONTROLS = [camera, follow, colour, trails, wind, water, links, layer, scent, cut, depth, cutaway, opening];
CONTROLS.push(page.histogram, page.pick);

/** Only what is not as it starts. @param {Camera} view */
export function writeSettings(view) {
  const settings = new URLSearchParams();
  for (const control of CONTROLS) {
    const isMoved = "options" in control ? control.selectedIndex > 0 : control.value !== control.defaultValue;
    if (control === follow ? !view.isDirected : isMoved) settings.set(control.id, control.value);
  }
  const hidden = kindBoxes().filter((box) => !box.checked);
  if (hidden.length) settings.set("hide", hidden.map(({ name }) => name).join(" "));
  if (page.together.checked) settings.set("charts", "together");
  if (isLight()) settings.set("theme", "light");
  if (!view.isDirected) settings.set("eye", view.numbers.map((number) => Number(number.toPrecision(6))).join(" "));
  return String(settings);
}

/** Gives a complaint for each part that it cannot follow.
 * @param {string} text @param {Camera} view @param {(control: HTMLElement) => void} changed */
export function readSettings(text, view, changed) {
  const order = (/** @type {string[]} */ [name]) => Number(name !== "camera") + Number(name === "eye");
  const settings = [...new URLSearchParams(text)].sort((one, other) => order(one) - order(other));
  const refused = settings.filter(([name, value]) => !apply(name, value, view, changed));
  return refused.map(([name, value]) => `this page cannot show \`${name}=${value}\`, which --show asked for`);
}

/** @param {string} name @param {string} value @param {Camera} view @param {(control: HTMLElement) => void} changed */
function apply(name, value, view, changed) {
  const words = value.split(" ");
  const control = CONTROLS.find(({ id }) => id === name);
  if (control) {
    const isOffered =
      "options" in control ? [...control.options].some((it) => it.value === value) : /^\d*\.?\d+$/.test(value);
    if (isOffered) changed(Object.assign(control, { value }));
    return isOffered;
  }
  if (name === "hide") {
    const boxes = kindBoxes().filter((box) => words.includes(box.name));
    for (const box of boxes) box.checked = false;
    return boxes.length === words.length;
  }
  if (name === "eye" && words.length === view.numbers.length && words.map(Number).every(Number.isFinite)) {
    view.numbers = words.map(Number);
  } else if (name === "charts" && value === "together") changed(Object.assign(page.together, { checked: true }));
  else if (name === "theme" && ["light", "dark"].includes(value)) setLight(value === "light");
  else return false;
  return true;
}
