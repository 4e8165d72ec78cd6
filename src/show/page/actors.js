// Draws each kind's figure at each of its bodies. The GPU blends between two frames and two phases.

import { Batch, CUTAWAY, Program } from "./gl.js";
import { SHADOW, SUNLIGHT } from "./shadow.js";
import { WATER } from "./water.js";

/** @import { Crowd } from "./crowd.js" */
/** @import { Layout, Uniforms } from "./gl.js" */
/** @import { Kind } from "./types.js" */

/** A kind that would take more corners than this is drawn as dots. */
const MOST_CORNERS = { builtIn: 1_200_000, mesh: 12_000_000 };
/** The corners of all phases lie in a flat texture of this width. */
const WIDTH = 2048;
const MOST_SHADOWS = 2000;

/** @type {Layout[]} */
const LAYOUTS = [
  [
    ["body", 4],
    ["pose", 4],
    ["beat", 1],
  ],
  [
    ["nextBody", 4],
    ["nextPose", 4],
    ["nextBeat", 1],
  ],
  [["tint", 4]],
];

const FIGURES = [
  `${SUNLIGHT} ${CUTAWAY}
   uniform mat4 view; uniform highp sampler2D figure;
   uniform float blend, beats, isShadow, isPlanar, figureLight, corners, phases, hasOwnColours;
   in vec4 body, pose, nextBody, nextPose, tint; in float beat, nextBeat;
   out vec3 place, fromCentre; flat out vec3 colour;
   vec4 cornerAt(int phase) {
     int index = gl_VertexID + int(corners) * (phase % int(phases));
     return texelFetch(figure, ivec2(index % ${WIDTH}, index / ${WIDTH}), 0);
   }
   void main() {
     float own = beat + (nextBeat > 0. ? blend * fract(nextBeat - beat) : 0.);
     float phase = fract(beat < 0. ? beats + tint.a : own) * phases;
     vec4 first = cornerAt(int(phase)), corner = mix(first, cornerAt(int(phase) + 1), fract(phase));
     vec4 turn = mix(pose, nextPose, blend), centre = mix(body, nextBody, blend);
     vec3 ahead = length(turn.xyz) > 1e-3 ? normalize(turn.xyz) : nextPose.xyz;
     vec3 level = length(ahead.xy) > 1e-6 ? normalize(vec3(-ahead.y, ahead.x, 0)) : vec3(0, 1, 0);
     vec3 left = level * cos(turn.w) + cross(ahead, level) * sin(turn.w);
     fromCentre = mat3(ahead, left, cross(ahead, left)) * corner.xyz;
     place = centre.xyz + centre.w * (fromCentre + vec3(0, 0, 0.5 * isPlanar));
     if (isShadow > 0.) place = shadowOf(place);
     colour = tint.rgb * sqrt(corner.w < 0. ? 1. : corner.w);
     if (corner.w < 0. && hasOwnColours > 0.) {
       int bits = int(-first.w) - 1;
       colour = vec3(bits >> 16, (bits >> 8) & 255, bits & 255) / 255.;
     }
     colour *= figureLight;
     gl_Position = isCutAway(centre.xyz) ? vec4(2, 2, 2, 1) : view * vec4(place, 1);
   }`,
  `${SUNLIGHT} ${SHADOW}
   uniform float isRound;
   in vec3 place, fromCentre; flat in vec3 colour; out vec4 pixel;
   void main() {
     vec3 face = cross(dFdx(fromCentre), dFdy(fromCentre));
     float light = isRound > 0. ? 0.5 + dot(fromCentre, SUN) : abs(dot(face, SUN)) / (length(face) + 1e-30);
     pixel = isShadow > 0. ? shadow(place, 1.) : vec4(throughWater(colour * (0.62 + 0.44 * light), place), 1);
   }`,
];

const DOTS = [
  `${CUTAWAY} ${WATER}
   uniform mat4 view; uniform float blend, distance, figureLight;
   in vec4 body, nextBody, tint; flat out vec3 colour;
   void main() {
     vec3 centre = mix(body, nextBody, blend).xyz;
     gl_Position = isCutAway(centre) ? vec4(2, 2, 2, 1) : view * vec4(centre, 1);
     gl_PointSize = clamp(0.6 * body.w * pixels / gl_Position.w, 1., 48.);
     colour = tint.rgb * figureLight * clamp(2.4 * distance / gl_Position.w - 1.5, 0.35, 1.);
     colour = throughWater(colour, centre);
   }`,
  `flat in vec3 colour; out vec4 pixel;
   void main() {
     if (length(gl_PointCoord - 0.5) > 0.62) discard;
     pixel = vec4(colour, 1);
   }`,
];

export class Actors {
  /** @type {{figure: Kind["figure"], corners: number, texture: WebGLTexture, whole: Batch, dots: Batch}[]} */
  #kinds = [];
  #isByKind = true;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.figures = new Program(gl, FIGURES);
    this.dots = new Program(gl, DOTS);
  }

  /** @param {Kind[]} kinds */
  cast(kinds) {
    const { gl } = this;
    for (const { texture, whole, dots } of this.#kinds) {
      gl.deleteTexture(texture);
      whole.dispose();
      dots.dispose();
    }
    this.#kinds = kinds.map(({ figure }) => {
      const [texture, corners] = [gl.createTexture(), figure.corners.length / 4 / figure.phases];
      gl.bindTexture(gl.TEXTURE_2D, texture);
      const rows = Math.ceil(figure.corners.length / 4 / WIDTH);
      const padded = new Float32Array(4 * WIDTH * rows);
      padded.set(figure.corners);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, WIDTH, rows, 0, gl.RGBA, gl.FLOAT, padded);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
      return {
        figure,
        corners,
        texture,
        whole: new Batch(this.figures, LAYOUTS, true),
        dots: new Batch(this.dots, LAYOUTS, false),
      };
    });
  }

  /** @param {Crowd} crowd @param {Float32Array[]} tints @param {boolean} isByKind A mesh then keeps its own colours. */
  load({ frame, goals, shown }, tints, isByKind) {
    this.#isByKind = isByKind;
    for (const [kind, { figure, corners, whole, dots }] of this.#kinds.entries()) {
      const { ids, bodies } = frame.populations[kind];
      const most = figure.isMesh ? MOST_CORNERS.mesh : MOST_CORNERS.builtIn;
      const [used, idle] = ids.length * corners > most ? [dots, whole] : [whole, dots];
      used.fill(bodies, goals[kind], tints[kind]);
      idle.count = 0;
      if (!shown[kind]) used.count = 0;
    }
  }

  /** @param {Uniforms} shared */
  draw(shared) {
    const { gl } = this;
    for (const { figure, corners, texture, whole, dots } of this.#kinds) {
      if (shared.isShadow && (dots.count || whole.count > MOST_SHADOWS)) continue;
      gl.bindTexture(gl.TEXTURE_2D, texture);
      this.figures.use({
        ...shared,
        corners,
        phases: figure.phases,
        isRound: Number(figure.round),
        hasOwnColours: Number(this.#isByKind),
      });
      whole.draw(gl.TRIANGLES, corners);
      this.dots.use(shared);
      dots.draw(gl.POINTS);
    }
  }
}
