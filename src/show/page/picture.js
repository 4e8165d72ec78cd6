// Saves the world as a PNG, with its scale bar.

import { make } from "./dom.js";
import { styled } from "./theme.js";

/** @param {HTMLCanvasElement} drawn It must have been drawn just now, as WebGL keeps no picture.
 * @param {{label: string, pixels: number} | null} bar @param {string} name */
export function savePicture(drawn, bar, name) {
  const { width, height, clientWidth } = drawn;
  const canvas = Object.assign(make("canvas"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(drawn, 0, 0);
  if (bar) {
    pen.scale(width / clientWidth, width / clientWidth);
    Object.assign(pen, { fillStyle: styled("veil"), font: "11px system-ui, sans-serif" });
    pen.fillRect(8, 8, bar.pixels + 16, 28);
    pen.fillStyle = styled("ink");
    pen.fillText(bar.label, 16, 23);
    pen.fillRect(16, 29, bar.pixels, 2);
  }
  Object.assign(make("a"), { href: canvas.toDataURL(), download: `${name}.png` }).click();
}
