// Draws a layer voxel by voxel: as one slice, or as the faces of its cells along all three axes.

import { brief, ramp, swatch } from "./dom.js";
import { Program } from "./gl.js";
import { theme } from "./theme.js";
import { mix, vec } from "./vec.js";
import { WATER } from "./water.js";

/** @import { Uniforms } from "./gl.js" */
/** @import { Cells, Layer, Vec } from "./types.js" */

/** The cells lie in a flat texture of this width. */
const WIDTH = 1024;
/** How much of the floor the strongest shade covers. */
const COVER = 0.9;

const VERTEX = `
  uniform mat4 view; uniform vec3 corner, span, axis; uniform float first, step;
  out vec3 place;
  void main() {
    vec3 across = axis.zxy * float(gl_VertexID & 1) + axis.yzx * float(gl_VertexID >> 1);
    place = axis * (first + step * float(gl_InstanceID)) + (1. - axis) * (corner + span * across);
    gl_Position = view * vec4(place, 1);
  }`;

const FRAGMENT = `${WATER}
  uniform highp isampler2D shades;
  uniform vec3 low, size, counts, axis, above, below; uniform float background, density;
  in vec3 place; out vec4 pixel;
  void main() {
    // A face shows the cell that is behind it.
    vec3 at = floor((place - low) / size * counts + axis * (density > 0. ? 0.5 * sign(place - eye) : vec3(1e-3)));
    float shade = background;
    if (all(greaterThanEqual(at, vec3(0))) && all(lessThan(at, counts))) {
      int index = int(at.x + counts.x * (at.y + counts.y * at.z));
      shade = float(texelFetch(shades, ivec2(index % ${WIDTH}, index / ${WIDTH}), 0).r);
    }
    if (density > 0.) shade -= background;
    if (shade == 0.) discard;
    float light = density > 0. ? dot(axis, vec3(0.6, 0.78, 1)) : 1.;
    vec3 colour = throughWater(light * (shade > 0. ? above : below), place);
    pixel = vec4(colour, 1) * abs(shade) * (density > 0. ? density : ${COVER} / 127.);
  }`;

export class LayerCells {
  /** @type {Cells | null} */
  cells = null;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, [VERTEX, FRAGMENT]);
    this.texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  }

  /** @param {Cells | null} cells */
  load(cells) {
    if (cells === this.cells) return;
    const { gl } = this;
    this.cells = cells;
    if (!cells) return;
    const rows = Math.floor(cells.shades.length / WIDTH) + 1;
    const padded = new Int8Array(WIDTH * rows);
    padded.set(cells.shades);
    gl.bindTexture(gl.TEXTURE_2D, this.texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8I, WIDTH, rows, 0, gl.RED_INTEGER, gl.BYTE, padded);
  }

  /** Across the stage. Beyond one that has no edges, it goes on as far as the cells do.
   * @param {Uniforms} shared @param {Layer} layer @param {{size: Vec, anchored: boolean}} stage
   * @param {{axis: number, at: number}} slice */
  drawSlice(shared, layer, stage, { axis, at }) {
    if (!this.cells) return;
    const { low, size } = this.cells;
    const corner = vec((side) => (stage.anchored ? 0 : Math.min(0, low[side])));
    const span = vec((side) => Math.max(stage.size[side], stage.anchored ? 0 : low[side] + size[side]) - corner[side]);
    this.#sheets({ ...shared, corner, span, first: at, step: 0, density: 0 }, layer, axis, 1);
  }

  /** Only what differs from the background. @param {Uniforms} shared @param {Layer} layer @param {Vec} eye */
  drawVolume(shared, layer, eye) {
    if (!this.cells?.density) return;
    const { gl } = this;
    const { low, size, counts, density } = this.cells;
    // Cubes that are nearly opaque must hide those behind them. Faint ones blend in any order.
    gl.depthMask(density * 127 > 0.5);
    for (let axis = 0; axis < 3; axis += 1) {
      const isAbove = eye[axis] > low[axis] + size[axis] / 2;
      const first = isAbove ? low[axis] : low[axis] + size[axis];
      const step = ((isAbove ? 1 : -1) * size[axis]) / counts[axis];
      this.#sheets({ ...shared, corner: low, span: size, first, step, density }, layer, axis, counts[axis] + 1);
    }
    gl.depthMask(false);
  }

  /** @param {Uniforms} uniforms @param {Layer} layer @param {number} axis @param {number} count */
  #sheets(uniforms, { colours }, axis, count) {
    const { gl } = this;
    const { low, size, counts, background } = /** @type {Cells} */ (this.cells);
    const [above, below] = colours.map((colour) => colour.map((byte) => byte / 255));
    const along = vec((at) => Number(at === axis));
    this.program.use({ ...uniforms, low, size, counts, background, above, below, axis: along });
    gl.bindTexture(gl.TEXTURE_2D, this.texture);
    gl.bindVertexArray(null);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, count);
  }
}

/** What the colours of a slice mean. @param {Layer} layer @param {Cells} cells @returns {Node[]} */
export function layerLegend({ name, colours, boolean }, { ends }) {
  const colourOf = (/** @type {number} */ shade) =>
    mix(theme().ground, colours[Number(shade < 0)], (COVER * Math.abs(shade)) / 127);
  const isTruth = boolean && ends.every(([value]) => Number.isInteger(value));
  const word = (/** @type {number} */ value) => (isTruth ? String(value > 0) : brief(value));
  const [[low, faintest], [high, strongest]] = ends;
  if (low === high) return [swatch(colourOf(faintest), `${name}: ${word(low)} everywhere`)];
  if (isTruth) return ends.map(([value, shade]) => swatch(colourOf(shade), `${name}: ${word(value)}`));
  return ramp(name, (share) => colourOf(faintest + share * (strongest - faintest)), [[word(low)], [word(high)]]);
}
