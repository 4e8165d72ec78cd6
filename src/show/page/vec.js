/** @import { Vec } from "./types.js" */

/** @param {(axis: number) => number} part @returns {Vec} */
export const vec = (part) => [part(0), part(1), part(2)];

/** `a + b × scale`. @param {Vec} a @param {Vec} b */
export const add = (a, b, scale = 1) => vec((axis) => a[axis] + b[axis] * scale);

/** @param {Vec} a @param {Vec} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @param {Vec} a @param {Vec} b @param {number} share */
export const mix = (a, b, share) => add(a, add(b, a, -1), share);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
