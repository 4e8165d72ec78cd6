// Saves the world as a PNG, with the scale bar and the legends that lie over it.

import { make } from "./dom.js";

/** @param {HTMLCanvasElement} drawn It must have been drawn just now, as WebGL keeps no picture.
 * @param {HTMLElement[]} overlays @param {string} name */
export function savePicture(drawn, overlays, name) {
  const { width, height } = drawn;
  const canvas = Object.assign(make("canvas"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(drawn, 0, 0);
  const onScreen = drawn.getBoundingClientRect();
  pen.scale(width / onScreen.width, height / onScreen.height);
  pen.translate(-onScreen.x, -onScreen.y);
  for (const overlay of overlays) copy(overlay, pen);
  Object.assign(make("a"), { href: canvas.toDataURL(), download: `${name}.png` }).click();
}

/** Draws it where the browser has laid it out. It knows only the styles that the overlays use.
 * @param {Element} element @param {CanvasRenderingContext2D} pen */
function copy(element, pen) {
  const [style, { x, y, width, height }] = [getComputedStyle(element), element.getBoundingClientRect()];
  const stops = style.backgroundImage.match(/rgba?\([^)]*\)/g) ?? [];
  const gradient = pen.createLinearGradient(x, y, x + width, y);
  for (const [at, colour] of stops.entries()) gradient.addColorStop(at / (stops.length - 1), colour);
  pen.fillStyle = stops.length ? gradient : style.backgroundColor;
  pen.beginPath();
  // A radius in percent makes a disc.
  pen.roundRect(x, y, width, height, Number.parseFloat(style.borderTopLeftRadius));
  pen.fill();
  pen.strokeStyle = style.outlineColor;
  if (style.outlineStyle !== "none") pen.stroke();
  const [side, bottom] = [style.borderLeftWidth, style.borderBottomWidth].map(Number.parseFloat);
  pen.fillStyle = style.borderBottomColor;
  pen.fillRect(x, y + height - bottom, width, bottom);
  for (const left of [x, x + width - side]) pen.fillRect(left, y, side, height);
  for (const child of element.childNodes) {
    if (child instanceof Element) copy(child, pen);
    else copyWords(child, style, pen);
  }
}

/** One by one, since a line may break between any two.
 * @param {Node} text @param {CSSStyleDeclaration} style @param {CanvasRenderingContext2D} pen */
function copyWords(text, { color, fontSize, fontFamily }, pen) {
  Object.assign(pen, { fillStyle: color, font: `${fontSize} ${fontFamily}` });
  const range = new Range();
  for (const { 0: word, index } of text.textContent?.matchAll(/[^\s-]*-|[^\s-]+/g) ?? []) {
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    const { x, y } = range.getBoundingClientRect();
    pen.fillText(word, x, y + pen.measureText(word).fontBoundingBoxAscent);
  }
}
