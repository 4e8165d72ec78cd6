// Pictures of what an actor's eyes and cameras see.

import { css, make } from "./dom.js";
import { mix } from "./vec.js";

/** @import { Eye, Photograph } from "./types.js" */

/** Ahead is in the middle. What is nearer is brighter. @param {Eye} eye */
export function picture({ range, halfAngle, pitch, cells }) {
  const highest = Math.max(0, ...cells.map(([, up]) => up));
  const scale = 600 / (2 * halfAngle + pitch);
  const [width, height] = [600, Math.max(48, Math.round(scale * (2 * highest + pitch)))];
  const canvas = Object.assign(make("canvas", "eye"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [across, down] = [scale * pitch, highest ? scale * pitch : height].map((side) =>
    Math.max(0.92 * side, side - 2),
  );
  for (const [left, up, hit] of cells) {
    pen.fillStyle = css(hit ? mix(hit[1], [24, 30, 50], (0.75 * hit[0]) / range) : [24, 30, 50]);
    pen.fillRect(width / 2 - scale * left - across / 2, height / 2 - scale * up - down / 2, across, down);
  }
  pen.strokeStyle = "#dde3f2";
  pen.strokeRect(width / 2 - 3, height / 2 - 3, 6, 6);
  return canvas;
}

/** @param {Photograph} photograph @param {HTMLCanvasElement} canvas */
export function develop({ width, colours }, canvas) {
  const bytes = atob(colours);
  const image = new ImageData(width, bytes.length / 3 / width);
  image.data.set(image.data.map((_, at) => (at % 4 === 3 ? 255 : bytes.charCodeAt(at - (at >> 2)))));
  Object.assign(canvas, { width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
