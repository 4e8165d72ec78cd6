// The sun, and the shadows that it casts on the floor, for shaders.

import { WATER } from "./water.js";

/** Where the light comes from, and a point as its shadow falls on the floor. */
export const SUNLIGHT = `
  const vec3 SUN = vec3(-0.42, -0.33, 0.85);
  vec3 shadowOf(vec3 point) { return point - SUN * point.z / SUN.z; }`;

/** For a fragment shader, to which it also gives the water. Shadows are blended by their minimum, so they do not add up. */
export const SHADOW = `${WATER}
  uniform float isShadow;
  uniform vec3 stage, ground, shade;
  vec4 shadow(vec3 place, float depth) {
    if (isSubmerged == 0. && (any(lessThan(place.xy, vec2(0))) || any(greaterThan(place.xy, stage.xy)))) discard;
    if (hasWater > 0.) return vec4(throughWater(SAND * (1. - 0.3 * depth), place), 1);
    return vec4(mix(ground, shade, depth), 1);
  }`;
