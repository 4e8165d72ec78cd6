// Draws the whole world, from the floor up.

import { Actors } from "./actors.js";
import { Batch, CUTAWAY, Program } from "./gl.js";
import { LayerCells } from "./layer.js";
import { Scenery } from "./scenery.js";
import { Scent } from "./scent.js";
import { theme } from "./theme.js";
import { vec } from "./vec.js";
import { Sea, WATER, waterUniforms } from "./water.js";

/** @import { Camera } from "./camera.js" */
/** @import { Layout } from "./gl.js" */
/** @import { Layer, Scene, Slice, Vec, Water } from "./types.js" */

const LINES = [
  `uniform mat4 view; uniform float lineLight; in vec3 place; in vec4 colour; out vec4 ink; out vec3 own;
   void main() {
     ink = vec4(colour.rgb * lineLight / 255., colour.a);
     own = place;
     gl_Position = view * vec4(place, 1);
   }`,
  `${CUTAWAY} ${WATER}
   in vec4 ink; in vec3 own; out vec4 pixel;
   void main() {
     if (isCutAway(own)) discard;
     pixel = vec4(throughWater(ink.rgb, own), 1) * ink.a;
   }`,
];

/** @type {Layout} */
const INK = [
  ["place", 3],
  ["colour", 4],
];

/**
 * @typedef {object} Moment
 * @property {number} blend
 * @property {number} beats
 * @property {Vec | undefined} scent
 * @property {Layer | undefined} layer
 * @property {Slice | null} slice
 * @property {{way: Vec, at: number}} cutaway
 * @property {Water | null} water
 * @property {number} waveTime In seconds.
 * @property {boolean} isOverview
 */

export class World {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("This browser has no WebGL2. `sillage render` draws without it.");
    this.canvas = canvas;
    this.gl = gl;
    this.scenery = new Scenery(gl);
    this.sea = new Sea(gl);
    this.actors = new Actors(gl);
    this.scent = new Scent(gl);
    this.layer = new LayerCells(gl);
    this.lines = new Program(gl, LINES);
    this.trails = new Batch(this.lines, [INK], false);
    this.links = new Batch(this.lines, [INK], false);
    this.wind = new Batch(this.lines, [INK], false);
    this.halo = new Batch(this.lines, [INK], false);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
  }

  get aspect() {
    return this.canvas.clientWidth / this.canvas.clientHeight || 1;
  }

  /** @param {Scene} scene @param {Camera} camera @param {Moment} moment */
  draw(scene, camera, { blend, beats, scent, layer, slice, cutaway, water, waveTime, isOverview }) {
    const { gl, scenery, actors } = this;
    this.#begin();
    const shared = {
      view: camera.matrix(),
      ...themeUniforms(),
      ...(water ? waterUniforms(water, waveTime, scene, camera, isOverview) : { hasWater: 0, isSubmerged: 0 }),
      cutWay: cutaway.way,
      cutAt: cutaway.at,
      eye: camera.eye,
      distance: camera.distance,
      pixels: (camera.zoom * this.canvas.height) / 2,
      stage: scene.size,
      voxel: scene.voxel,
      voxelShift: scene.origin.map((part) => part % scene.voxel),
      isPlanar: Number(scene.planar),
      isShadow: 0,
      blend,
      beats,
    };
    gl.disable(gl.DEPTH_TEST);
    if (water) this.sea.draw(shared, camera);
    else scenery.drawFloor(shared, scene, camera.focus);
    if (scene.anchored && !scene.planar) {
      const shadows = { ...shared, isShadow: 1 };
      gl.blendEquation(gl.MIN);
      scenery.drawStone(shadows);
      scenery.drawGlass(shadows);
      actors.draw(shadows);
      gl.blendEquation(gl.FUNC_ADD);
    }
    if (layer && scene.planar) this.layer.drawSlice(shared, layer, scene, { axis: 2, at: 0 });
    if (scent && scene.planar) this.scent.draw(shared, scent, camera.axes[2], { axis: 2, at: 0 });
    gl.enable(gl.DEPTH_TEST);
    scenery.drawStone(shared);
    actors.draw(shared);
    gl.depthMask(false);
    if (layer && !scene.planar) {
      if (slice) this.layer.drawSlice(shared, layer, scene, slice);
      else this.layer.drawVolume(shared, layer, camera.eye);
    }
    if (scent && !scene.planar) this.scent.draw(shared, scent, camera.axes[2], slice);
    this.lines.use(shared);
    this.wind.draw(gl.LINES);
    this.links.draw(gl.LINES);
    this.trails.draw(gl.LINES);
    scenery.drawGlass(shared);
    gl.disable(gl.DEPTH_TEST);
    this.lines.use({ ...shared, cutWay: [0, 0, 0], cutAt: 1, hasWater: 0 });
    this.halo.draw(gl.LINES);
  }

  #begin() {
    const { gl, canvas } = this;
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * density));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clearColor(...shares(theme().sky), 1);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }
}

/** @param {Vec} bytes */
const shares = (bytes) => vec((channel) => bytes[channel] / 255);

function themeUniforms() {
  const { sky, ground, grid, rim, shade, peak, figures, lines } = theme();
  const colours = Object.entries({ sky, ground, grid, rimColour: rim, shade, peak });
  const uniforms = Object.fromEntries(colours.map(([name, colour]) => [name, shares(colour)]));
  return { ...uniforms, figureLight: figures, lineLight: lines };
}
