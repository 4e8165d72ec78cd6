// Draws a scent on a log scale: as a stack of glowing sheets, or as one slice with a line at each power of ten.

import { Program } from "./gl.js";
import { isLight, theme } from "./theme.js";
import { mix, vec } from "./vec.js";

/** @import { Uniforms } from "./gl.js" */
/** @import { Plume, Vec } from "./types.js" */

/** Powers of ten that the server sends, and that are shown. */
export const SENT_DECADES = 6;
export const SHOWN_DECADES = 5;
const MOST_SHEETS = 32;

const VERTEX = `
  uniform mat4 view; uniform vec3 low, size, axis; uniform float first, step;
  out vec3 within, place;
  void main() {
    float along = first + step * float(gl_InstanceID);
    within = axis * along + axis.zxy * float(gl_VertexID & 1) + axis.yzx * float(gl_VertexID >> 1);
    place = low + size * within;
    gl_Position = view * vec4(place, 1);
  }`;

const FRAGMENT = `
  uniform sampler3D levels; uniform vec3 colour, peak, axis, eye; uniform float isLight, shift, thickness, step;
  in vec3 within, place; out vec4 pixel;
  void main() {
    float noise = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584)) + 7.3 * dot(within, axis)));
    float level = texture(levels, within + axis * step * (noise - 0.5)).r;
    float decades = level * ${SENT_DECADES}. - shift, share = clamp(decades / ${SHOWN_DECADES}., 0., 1.);
    vec3 light = mix(colour, peak, 0.6 * smoothstep(0.8, 1., share));
    float fromLine = abs(decades - round(decades)) / (fwidth(decades) + 1e-6);
    if (thickness > 0.) {
      float amount = thickness * share * share * share / max(abs(dot(normalize(place - eye), axis)), 0.4);
      // On a light ground it takes away the light that its colour lacks.
      if (isLight > 0.) light = 1. - 0.85 * light;
      pixel = vec4(floor(255. * light * min(amount, 1.) + noise) / 255., 0);
    } else {
      pixel = vec4(light, 1) * 0.8 * share * share * (1. + 0.3 * max(1. - fromLine, 0.));
    }
  }`;

/** The colour of a slice over the floor, a share of the way up the scale. @param {Vec} colour @param {number} share */
export function sliceColour(colour, share) {
  return mix(theme().ground, mix(colour, theme().peak, Math.max(0, 3 * share - 2.4)), 0.8 * share * share);
}

export class Scent {
  /** The power of ten at the top of the scale. It lags on the way down, so that puffs do not make it flicker. */
  top = -Infinity;
  /** @type {Plume | null} */
  plume = null;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, [VERTEX, FRAGMENT]);
    gl.bindTexture(gl.TEXTURE_3D, gl.createTexture());
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    gl.texParameteri(gl.TEXTURE_3D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    for (const side of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) {
      gl.texParameteri(gl.TEXTURE_3D, side, gl.CLAMP_TO_EDGE);
    }
  }

  /** @param {Plume | null} plume */
  load(plume) {
    if (plume === this.plume) return;
    const { gl } = this;
    this.plume = plume;
    if (!plume) return;
    // The scale ends at the power of ten nearest the peak, or a source's own voxel could dim all the rest.
    const isNearTheTop = plume.levels.some((level) => level > 255 * (1 - 0.5 / SENT_DECADES));
    const nearest = isNearTheTop ? plume.top : plume.top - 1;
    this.top = Math.max(nearest, Math.min(this.top, nearest + 1));
    gl.texImage3D(gl.TEXTURE_3D, 0, gl.R8, ...plume.counts, 0, gl.RED, gl.UNSIGNED_BYTE, plume.levels);
  }

  /**
   * @param {Uniforms} shared
   * @param {Vec} colour
   * @param {Vec} toEye
   * @param {{axis: number, at: number} | null} slice
   */
  draw(shared, colour, toEye, slice) {
    const { gl, plume } = this;
    if (!plume) return;
    const { low, size, counts } = plume;
    const facing = toEye.map(Math.abs);
    const axis = slice?.axis ?? facing.indexOf(Math.max(...facing));
    const sheets = slice ? 1 : Math.min(counts[axis], MOST_SHEETS);
    const first = slice ? (slice.at - low[axis]) / size[axis] : 0.5 / sheets;
    if (first < 0 || first > 1) return;
    this.program.use({
      ...shared,
      low,
      size,
      first,
      isLight: Number(isLight()),
      axis: vec((at) => Number(at === axis)),
      step: slice ? 0 : 1 / sheets,
      thickness: slice ? 0 : (14 * size[axis]) / sheets / Math.hypot(...size),
      colour: colour.map((byte) => byte / 255),
      shift: SENT_DECADES - SHOWN_DECADES + this.top - plume.top,
    });
    // Light that is screened or filtered adds up in any order.
    if (!slice) gl.blendFunc(isLight() ? gl.ZERO : gl.ONE, gl.ONE_MINUS_SRC_COLOR);
    gl.bindVertexArray(null);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, sheets);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }
}
