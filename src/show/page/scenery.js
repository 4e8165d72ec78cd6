// Draws the floor, and solids of stone and of glass.

import { Batch, Program, SHADOW, SUNLIGHT } from "./gl.js";

/** @import { Layout, Uniforms } from "./gl.js" */
/** @import { Scene, Solids, Vec } from "./types.js" */

const FLOOR = [
  `uniform mat4 view; uniform vec3 low, size;
   out vec2 place;
   void main() {
     place = low.xy + size.xy * vec2(gl_VertexID & 1, gl_VertexID >> 1);
     gl_Position = view * vec4(place, 0, 1);
   }`,
  `uniform vec3 low, size, gridShift; uniform float spacing, hasRim;
   in vec2 place; out vec4 pixel;
   void main() {
     vec2 width = fwidth(place), lines = (place + gridShift.xy) / spacing;
     vec2 fromLine = abs(lines - round(lines)) * spacing / width;
     vec2 fromRim = min(place - low.xy, low.xy + size.xy - place) / width;
     vec3 ground = mix(vec3(0.18, 0.224, 0.337), vec3(0.118, 0.149, 0.235), min(min(fromLine.x, fromLine.y), 1.));
     float rim = hasRim * clamp(2. - min(fromRim.x, fromRim.y), 0., 1.);
     float fade = max(hasRim, 1. - smoothstep(0.1, 0.5, length((place - low.xy) / size.xy - 0.5)));
     pixel = vec4(mix(ground, vec3(0.33, 0.4, 0.57), rim), 1) * fade;
   }`,
];

const FACETS = [
  `${SUNLIGHT}
   uniform mat4 view; uniform float isShadow;
   in vec3 corner, across, along, colour;
   out vec3 place; flat out vec3 lit, normal;
   void main() {
     normal = abs(normalize(cross(across, along)));
     lit = colour * dot(normal, vec3(0.58, 0.76, 1));
     place = corner + across * float(gl_VertexID & 1) + along * float(gl_VertexID >> 1);
     if (isShadow > 0.) place = shadowOf(place);
     gl_Position = view * vec4(place, 1);
   }`,
  `${SHADOW}
   uniform float opacity, voxel; uniform vec3 voxelShift;
   in vec3 place; flat in vec3 lit, normal; out vec4 pixel;
   void main() {
     vec3 cells = (place + voxelShift) / voxel, width = fwidth(cells) + 1e-6;
     vec3 lines = (1. - min(abs(cells - round(cells)) / width, 1.)) * (1. - smoothstep(0.05, 0.25, width));
     lines *= 1. - normal;
     pixel = vec4(lit * (1. - 0.1 * max(lines.x, max(lines.y, lines.z))), 1) * opacity;
     if (isShadow > 0.) pixel = shadow(place, 0.45 + 0.4 * opacity);
   }`,
];

const EDGES = [
  `uniform mat4 view; in vec3 start, end, colour; flat out vec3 lit;
   void main() {
     lit = mix(colour, vec3(1), 0.2);
     gl_Position = view * vec4(gl_VertexID == 0 ? start : end, 1);
   }`,
  "flat in vec3 lit; out vec4 pixel; void main() { pixel = vec4(lit, 1) * 0.2; }",
];

/** @param {string[]} names @returns {Layout[]} */
const vectors = (...names) => [names.map((name) => [name, 3])];

export class Scenery {
  /** @type {Solids | undefined} */
  #solids;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.floor = new Program(gl, FLOOR);
    this.facets = new Program(gl, FACETS);
    this.lines = new Program(gl, EDGES);
    this.stone = new Batch(this.facets, vectors("corner", "across", "along", "colour"), true);
    this.glass = new Batch(this.facets, vectors("corner", "across", "along", "colour"), true);
    this.edges = new Batch(this.lines, vectors("start", "end", "colour"), true);
  }

  /** @param {Solids} solids */
  load(solids) {
    if (solids === this.#solids) return;
    this.#solids = solids;
    this.stone.fill(solids.stone);
    this.glass.fill(solids.glass);
    this.edges.fill(solids.edges);
  }

  /** Without edges, the floor fades away around the focus.
   * @param {Uniforms} shared @param {Scene} scene @param {Vec} focus */
  drawFloor(shared, { size, origin, anchored }, focus) {
    const widest = Math.max(size[0], size[1]);
    const decade = 10 ** Math.floor(Math.log10(widest / 10));
    const spacing = [5, 2, 1].map((factor) => factor * decade).find((step) => step <= widest / 10) ?? decade;
    const patch = { low: [focus[0] - 2 * widest, focus[1] - 2 * widest, 0], size: [4 * widest, 4 * widest, 0] };
    const gridShift = origin.map((part) => part % spacing);
    this.floor.use({
      ...shared,
      ...(anchored ? { low: [0, 0, 0], size } : patch),
      spacing,
      gridShift,
      hasRim: Number(anchored),
    });
    this.gl.bindVertexArray(null);
    this.gl.drawArrays(this.gl.TRIANGLE_STRIP, 0, 4);
  }

  /** @param {Uniforms} shared */
  drawStone(shared) {
    this.facets.use({ ...shared, opacity: 1 });
    this.stone.draw(this.gl.TRIANGLE_STRIP, 4);
  }

  /** @param {Uniforms} shared */
  drawGlass(shared) {
    this.gl.enable(this.gl.CULL_FACE);
    this.facets.use({ ...shared, opacity: 0.17 });
    this.glass.draw(this.gl.TRIANGLE_STRIP, 4);
    this.gl.disable(this.gl.CULL_FACE);
    if (shared.isShadow) return;
    this.lines.use(shared);
    this.edges.draw(this.gl.LINES, 2);
  }
}
