// Building the page. Text goes in only as text nodes, so no name in a scene can become markup.

/** @import { Kind, Vec } from "./types.js" */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} sort
 */
export function byId(id, sort) {
  const found = document.getElementById(id);
  if (!(found instanceof sort)) throw new Error(`The page has no #${id}.`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Leaves it alone if it has that text, so that a selection in it lasts. @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Keeps its choice if that is still on offer. @param {HTMLSelectElement} select @param {string[][]} options Values and labels. */
export function offer(select, options) {
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  if (options.some(([value]) => value === chosen)) select.value = chosen;
}

/** @param {Vec} colour */
export const css = (colour) => `rgb(${colour.map(Math.round).join(" ")})`;

/** The process that has no more to do is `0`. @param {string} name @param {Kind} kind */
export function stateName(name, { hasSpec }) {
  if (name !== "0") return name;
  return hasSpec ? "finished" : "without a process";
}

/** An integer in full, and any other number to four significant digits. @param {number} number */
export function brief(number) {
  if (Number.isSafeInteger(number)) return String(number);
  const size = Math.abs(number);
  if (size < 1e-3 || size >= 1e9) return number.toExponential(2);
  return String(Number(number.toPrecision(4)));
}

/** @param {Vec} colour @param {string} label */
export function swatch(colour, label) {
  const dot = make("span", "swatch");
  dot.style.background = css(colour);
  return make("div", "", dot, label);
}

/** @param {string} title @param {(share: number) => Vec} colourAt @param {(Node | string)[][]} marks */
export function ramp(title, colourAt, marks) {
  const bar = make("div", "ramp");
  const stops = Array.from({ length: 11 }, (_, at) => css(colourAt(at / 10)));
  bar.style.background = `linear-gradient(to right, ${stops.join(", ")})`;
  return [make("div", "", title), bar, make("div", "marks", ...marks.map((mark) => make("span", "", ...mark)))];
}
