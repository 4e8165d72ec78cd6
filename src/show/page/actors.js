// Draws each kind's figure at each of its bodies. The GPU blends between two frames and two phases.

import { Batch, Program, SHADOW, SUNLIGHT } from "./gl.js";

/** @import { Crowd } from "./crowd.js" */
/** @import { Layout, Uniforms } from "./gl.js" */
/** @import { Kind } from "./types.js" */

/** A kind that would take more corners than this is drawn as dots. */
const MOST_CORNERS = 1_200_000;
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
  `${SUNLIGHT}
   uniform mat4 view; uniform highp sampler2D figure;
   uniform float blend, beats, isShadow, isPlanar;
   in vec4 body, pose, nextBody, nextPose, tint; in float beat, nextBeat;
   out vec3 place, fromCentre; flat out vec3 colour;
   void main() {
     int phases = textureSize(figure, 0).y;
     float own = beat + (nextBeat > 0. ? blend * fract(nextBeat - beat) : 0.);
     float phase = fract(beat < 0. ? beats + tint.a : own) * float(phases);
     vec4 corner = mix(texelFetch(figure, ivec2(gl_VertexID, int(phase) % phases), 0),
                       texelFetch(figure, ivec2(gl_VertexID, (int(phase) + 1) % phases), 0), fract(phase));
     vec4 turn = mix(pose, nextPose, blend), centre = mix(body, nextBody, blend);
     vec3 ahead = length(turn.xyz) > 1e-3 ? normalize(turn.xyz) : nextPose.xyz;
     vec3 level = length(ahead.xy) > 1e-6 ? normalize(vec3(-ahead.y, ahead.x, 0)) : vec3(0, 1, 0);
     vec3 left = level * cos(turn.w) + cross(ahead, level) * sin(turn.w);
     fromCentre = mat3(ahead, left, cross(ahead, left)) * corner.xyz;
     place = centre.xyz + centre.w * (fromCentre + vec3(0, 0, 0.5 * isPlanar));
     if (isShadow > 0.) place = shadowOf(place);
     colour = tint.rgb * sqrt(corner.w);
     gl_Position = view * vec4(place, 1);
   }`,
  `${SUNLIGHT} ${SHADOW}
   uniform float isRound;
   in vec3 place, fromCentre; flat in vec3 colour; out vec4 pixel;
   void main() {
     vec3 face = cross(dFdx(fromCentre), dFdy(fromCentre));
     float light = isRound > 0. ? 0.5 + dot(fromCentre, SUN) : abs(dot(face, SUN)) / (length(face) + 1e-30);
     pixel = isShadow > 0. ? shadow(place, 1.) : vec4(colour * (0.62 + 0.44 * light), 1);
   }`,
];

const DOTS = [
  `uniform mat4 view; uniform float blend, pixels, distance;
   in vec4 body, nextBody, tint; flat out vec3 colour;
   void main() {
     gl_Position = view * vec4(mix(body, nextBody, blend).xyz, 1);
     gl_PointSize = clamp(0.6 * body.w * pixels / gl_Position.w, 1., 48.);
     colour = tint.rgb * clamp(2.4 * distance / gl_Position.w - 1.5, 0.35, 1.);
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
      gl.texImage2D(
        gl.TEXTURE_2D,
        0,
        gl.RGBA32F,
        corners,
        figure.phases,
        0,
        gl.RGBA,
        gl.FLOAT,
        new Float32Array(figure.corners),
      );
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

  /** @param {Crowd} crowd @param {Float32Array[]} tints */
  load({ frame, goals }, tints) {
    for (const [kind, { corners, whole, dots }] of this.#kinds.entries()) {
      const { ids, bodies } = frame.populations[kind];
      const [used, idle] = ids.length * corners > MOST_CORNERS ? [dots, whole] : [whole, dots];
      used.fill(bodies, goals[kind], tints[kind]);
      idle.count = 0;
    }
  }

  /** @param {Uniforms} shared */
  draw(shared) {
    const { gl } = this;
    for (const { figure, corners, texture, whole, dots } of this.#kinds) {
      if (shared.isShadow && (dots.count || whole.count > MOST_SHADOWS)) continue;
      gl.bindTexture(gl.TEXTURE_2D, texture);
      this.figures.use({ ...shared, isRound: Number(figure.round) });
      whole.draw(gl.TRIANGLES, corners);
      this.dots.use(shared);
      dots.draw(gl.POINTS);
    }
  }
}
