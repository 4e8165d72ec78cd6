// Draws the floor, and solids of stone and of glass.

import { Batch, CUTAWAY, Program } from "./gl.js";
import { SHADOW, SUNLIGHT } from "./shadow.js";
import { WATER } from "./water.js";

/** @import { Layout, Uniforms } from "./gl.js" */
/** @import { Meshes, Scene, Solids, Vec } from "./types.js" */

const FLOOR = [
  `uniform mat4 view; uniform vec3 low, size;
   out vec2 place;
   void main() {
     place = low.xy + size.xy * vec2(gl_VertexID & 1, gl_VertexID >> 1);
     gl_Position = view * vec4(place, 0, 1);
   }`,
  `uniform vec3 low, size, gridShift, ground, grid, rimColour; uniform float spacing, hasRim;
   in vec2 place; out vec4 pixel;
   void main() {
     vec2 width = fwidth(place), lines = (place + gridShift.xy) / spacing;
     vec2 fromLine = abs(lines - round(lines)) * spacing / width;
     vec2 fromRim = min(place - low.xy, low.xy + size.xy - place) / width;
     vec3 ruled = mix(grid, ground, min(min(fromLine.x, fromLine.y), 1.));
     float rim = hasRim * clamp(2. - min(fromRim.x, fromRim.y), 0., 1.);
     float fade = max(hasRim, 1. - smoothstep(0.1, 0.5, length((place - low.xy) / size.xy - 0.5)));
     pixel = vec4(mix(ruled, rimColour, rim), 1) * fade;
   }`,
];

const FACETS = [
  `${SUNLIGHT}
   uniform mat4 view; uniform float isShadow;
   in vec3 corner, across, along, colour;
   out vec3 place, own; flat out vec3 lit, normal, section;
   void main() {
     normal = abs(normalize(cross(across, along)));
     lit = colour * dot(normal * normal, vec3(0.58, 0.76, 1));
     section = 0.3 * colour;
     own = place = corner + across * float(gl_VertexID & 1) + along * float(gl_VertexID >> 1);
     if (isShadow > 0.) place = shadowOf(place);
     gl_Position = view * vec4(place, 1);
   }`,
  `${SHADOW} ${CUTAWAY}
   uniform float opacity, voxel, isMesh; uniform vec3 voxelShift;
   in vec3 place, own; flat in vec3 lit, normal, section; out vec4 pixel;
   void main() {
     vec3 cells = (place + voxelShift) / voxel, width = fwidth(cells) + 1e-6;
     vec3 lines = (1. - min(abs(cells - round(cells)) / width, 1.)) * (1. - smoothstep(0.05, 0.25, width));
     lines *= (1. - normal) * (1. - isMesh);
     vec3 colour = lit * (1. - 0.1 * max(lines.x, max(lines.y, lines.z))) * mix(1., ripple(place), normal.z);
     if (isCutAway(own)) discard;
     // The inside of a solid shows only through a cut, and in one flat colour it looks like the cut's face.
     if (!gl_FrontFacing && cutWay != vec3(0) && isMesh == 0.) colour = section;
     pixel = isShadow > 0. ? shadow(place, 0.45 + 0.4 * opacity) : vec4(throughWater(colour, place), 1) * opacity;
   }`,
];

const EDGES = [
  `uniform mat4 view; uniform vec3 peak; in vec3 start, end, colour; flat out vec3 lit; out vec3 place;
   void main() {
     lit = mix(colour, peak, 0.2);
     place = gl_VertexID == 0 ? start : end;
     gl_Position = view * vec4(place, 1);
   }`,
  `${CUTAWAY} ${WATER}
   flat in vec3 lit; in vec3 place; out vec4 pixel;
   void main() {
     if (isCutAway(place)) discard;
     pixel = vec4(throughWater(lit, place), 1) * 0.2;
   }`,
];

/** @param {string[]} names @returns {Layout[]} */
const vectors = (...names) => [names.map((name) => [name, 3])];

const FACET = vectors("corner", "across", "along", "colour");

/** A triangle is drawn as the first half of a facet. Either side of one may be seen. */
class Triangles {
  /** @param {Program} facets */
  constructor(facets) {
    this.stone = new Batch(facets, FACET, true);
    this.glass = new Batch(facets, FACET, true);
  }

  /** @param {Meshes} meshes */
  load({ stone, glass }) {
    this.stone.fill(stone);
    this.glass.fill(glass);
  }
}

export class Scenery {
  /** @type {Solids | undefined} */
  #solids;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.floor = new Program(gl, FLOOR);
    this.facets = new Program(gl, FACETS);
    this.lines = new Program(gl, EDGES);
    this.stone = new Batch(this.facets, FACET, true);
    this.glass = new Batch(this.facets, FACET, true);
    this.fixed = new Triangles(this.facets);
    this.moving = new Triangles(this.facets);
    this.edges = new Batch(this.lines, vectors("start", "end", "colour"), true);
  }

  /** @param {Solids} solids */
  load(solids) {
    if (solids === this.#solids) return;
    this.#solids = solids;
    this.stone.fill(solids.stone);
    this.glass.fill(solids.glass);
    this.edges.fill(solids.edges);
    this.moving.load(solids.meshes);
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
    this.facets.use({ ...shared, opacity: 1, isMesh: 0 });
    this.stone.draw(this.gl.TRIANGLE_STRIP, 4);
    this.facets.use({ isMesh: 1 });
    for (const { stone } of [this.fixed, this.moving]) stone.draw(this.gl.TRIANGLES, 3);
  }

  /** @param {Uniforms} shared */
  drawGlass(shared) {
    this.gl.enable(this.gl.CULL_FACE);
    this.facets.use({ ...shared, opacity: 0.17, isMesh: 0 });
    this.glass.draw(this.gl.TRIANGLE_STRIP, 4);
    this.gl.disable(this.gl.CULL_FACE);
    this.facets.use({ opacity: 0.1, isMesh: 1 });
    for (const { glass } of [this.fixed, this.moving]) glass.draw(this.gl.TRIANGLES, 3);
    if (shared.isShadow) return;
    this.lines.use(shared);
    this.edges.draw(this.gl.LINES, 2);
  }
}
