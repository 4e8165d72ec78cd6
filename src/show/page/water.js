// Water, as src/show/picture/water.rs draws it: a haze, a rippled surface, and a sandy bed.
//
// Each shader looks at its own point through the water, so nothing has to be drawn in order of depth.

import { CUTAWAY, Program } from "./gl.js";

/** @import { Camera } from "./camera.js" */
/** @import { Uniforms } from "./gl.js" */
/** @import { Scene, Water } from "./types.js" */

/** For any shader. Colours are squared before they are mixed, which makes them amounts of light. */
export const WATER = `${CUTAWAY}
  uniform float hasWater, isSubmerged, visibility, pixels;
  uniform vec3 eye, seaLow, seaHigh, seaColour;
  // A column for each train of waves: its radians a metre along x and y, its phase, and its share.
  uniform mat4 swell, ripples;
  const vec3 SAND = vec3(168, 152, 116) / 255., DAYLIGHT = vec3(190, 228, 245) / 255.;
  const float FAR = 1e18;

  float heightOf(mat4 trains, vec3 place) {
    return dot(vec4(0, 0, 0, 1) * trains, sin(vec4(place.xy, 1, 0) * trains));
  }
  // Waves that are too fine for the pixels at a place fade out, or they would sparkle.
  float sharpnessOf(mat4 trains, vec3 place) {
    vec3 way = place - eye;
    float metresInAPixel = dot(way, way) / (pixels * max(abs(way.z), 1e-9));
    return 1. - smoothstep(0.4, 2.5, length(trains[0].xy) * metresInAPixel);
  }
  // What the waves make of the brightness of something that faces up.
  float ripple(vec3 place) {
    if (hasWater == 0. || place.z >= seaHigh.z || ripples[0].w == 0.) return 1.;
    float focus = pow(max(1. - abs(heightOf(ripples, place)), 0.), 6.);
    return sqrt(0.85 + 0.5 * mix(0.25, focus, sharpnessOf(ripples, place)));
  }
  bool isOverTheBed(vec3 place) {
    return isSubmerged > 0. || place.xy == clamp(place.xy, seaLow.xy, seaHigh.xy);
  }
  vec3 seenAlong(vec3 colour, vec3 way, float reach) {
    way += vec3(equal(way, vec3(0))) * 1e-12;
    vec3 toLow = (seaLow - eye) / way, toHigh = (seaHigh - eye) / way;
    vec3 enters = min(toLow, toHigh), leaves = max(toLow, toHigh);
    vec2 wet = vec2(max(max(enters.x, enters.y), max(enters.z, 0.)), min(min(leaves.x, leaves.y), leaves.z));
    if (isSubmerged > 0.) wet = vec2(0, way.z > 0. ? toHigh.z : FAR);
    vec3 sea = seaColour * seaColour, haze = sea * exp2(2. * way.z * isSubmerged);
    vec3 light = mix(haze, colour * colour, exp2(-max(min(reach, wet.y) - wet.x, 0.) / visibility));
    vec3 crossing = eye + way * toHigh.z;
    if (toHigh.z > 0. && toHigh.z < reach && isOverTheBed(crossing) && !isCutAway(crossing)) {
      float height = 0.5 + 0.5 * heightOf(swell, crossing) * sharpnessOf(swell, crossing);
      vec3 surface = mix(sea, DAYLIGHT * DAYLIGHT, isSubmerged > 0. ? 0.15 + 0.85 * height * height : 0.2 * height);
      surface = mix(haze, surface, exp2(-max(toHigh.z - wet.x, 0.) / visibility));
      light = mix(light, surface, isSubmerged > 0. ? mix(0.25, 0.9, height) : mix(0.15, 0.4, height));
    }
    return sqrt(light);
  }
  vec3 throughWater(vec3 colour, vec3 place) {
    return hasWater > 0. ? seenAlong(colour, normalize(place - eye), length(place - eye)) : colour;
  }`;

const BACKDROP = [
  `uniform vec3 right, up, back; out vec3 ray;
   void main() {
     vec2 corner = 2. * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.;
     ray = right * corner.x + up * corner.y - back;
     gl_Position = vec4(corner, 0, 1);
   }`,
  `${WATER}
   uniform vec3 sky; in vec3 ray; out vec4 pixel;
   void main() {
     vec3 way = normalize(ray);
     float reach = (seaLow.z - eye.z) / way.z;
     vec3 place = eye + way * reach;
     bool isBed = reach > 0. && reach < FAR && isOverTheBed(place);
     // The night sky stays behind the surface in the light theme too, or the water would wash out from within.
     vec3 behind = isSubmerged > 0. ? vec3(11, 14, 26) / 255. : sky;
     pixel = vec4(seenAlong(isBed ? SAND * ripple(place) : behind, way, isBed ? reach : FAR), 1);
   }`,
];

/**
 * From outside, the water is a block over the stage. From within, or from any of the scene's cameras
 * that is below its level, it has no end.
 * @param {Water} water @param {number} time @param {Scene} scene @param {Camera} camera @param {boolean} isOverview
 * @returns {Uniforms}
 */
export function waterUniforms({ level, colour, visibility, trains }, time, scene, { eye, focus }, isOverview) {
  const { size, origin, anchored } = scene;
  // Where nothing holds the actors to the stage, the block goes with the view.
  const low = size.map((side, axis) => (anchored ? 0 : focus[axis] - side / 2));
  const [seaLow, seaHigh] = [low.with(2, Math.min(low[2], 0)), [low[0] + size[0], low[1] + size[1], level]];
  const isOverTheBed = [0, 1].every((axis) => eye[axis] > seaLow[axis] && eye[axis] < seaHigh[axis]);
  // Phases are taken at the stage's corner here, where numbers have 64 bits.
  const columns = (/** @type {number} */ fineness) => {
    const numbers = trains.flatMap(({ way, number, pace, share }) => {
      const [x, y] = way.map((part) => part * number * fineness);
      return [x, y, (x * origin[0] + y * origin[1] - pace * time) % (2 * Math.PI), share];
    });
    return Array.from({ length: 16 }, (_, at) => numbers[at] ?? 0);
  };
  return {
    hasWater: 1,
    isSubmerged: Number(eye[2] < level && (isOverTheBed || !isOverview)),
    visibility,
    seaLow,
    seaHigh,
    seaColour: colour.map((byte) => byte / 255),
    swell: columns(1),
    ripples: columns(2),
  };
}

/** What is seen where nothing else is: the bed or the sky, through the water. */
export class Sea {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, BACKDROP);
  }

  /** @param {Uniforms} shared @param {Camera} camera */
  draw(shared, { axes: [right, up, back], zoom, aspect }) {
    const edges = { right: right.map((part) => (part * aspect) / zoom), up: up.map((part) => part / zoom) };
    this.program.use({ ...shared, ...edges, back });
    this.gl.bindVertexArray(null);
    this.gl.drawArrays(this.gl.TRIANGLE_STRIP, 0, 4);
  }
}
