// A camera that circles a point, and the pointer that moves it.

import { add, clamp, dot, mix, vec } from "./vec.js";

/** @import { Lens, Scene, Vec } from "./types.js" */

const USUAL_ANGLE = 0.6;
/** A pointer that moves fewer pixels than this has clicked. */
const CLICK_PIXELS = 5;

export class Camera {
  /** @type {Vec} */
  target = [0, 0, 0];
  /** Where what it follows was last. The target is an offset from it. @type {Vec} */
  anchor = [0, 0, 0];
  distance = 1;
  /** Of the eye about z from the south, and above the level. */
  yaw = 0;
  pitch = 0;
  angle = USUAL_ANGLE;
  /** It goes where the chosen one of the scene's cameras goes, since the user has not moved it. */
  isDirected = false;
  /** The picture's width over its height. */
  aspect = 1;
  /** The aspect of what it frames. In a narrower picture the angle goes by the width, so that the sides are not cropped. */
  #subject = 1;
  /** The aspect at which the angle is as given. */
  #aimed = 1;

  /** @param {Scene} scene */
  overview({ size, planar }) {
    const { aspect } = this;
    this.#frame(planar ? size[0] / size[1] : 1);
    const half = planar
      ? 0.58 * Math.max(size[1], size[0] / aspect)
      : (0.41 * Math.hypot(...size)) / Math.min(1, aspect);
    this.anchor = [0, 0, 0];
    this.target = [size[0] / 2, size[1] / 2, 0.3 * size[2]];
    this.angle = USUAL_ANGLE;
    this.distance = half / Math.tan(this.angle / 2);
    [this.yaw, this.pitch] = planar ? [0, Math.PI / 2] : [0.45, 0.4];
  }

  /** It keeps its anchor. @param {Lens} lens */
  adopt({ at, towards, angle }) {
    this.#frame(Math.min(this.aspect, 1));
    const [x, y, z] = add(at, towards, -1);
    [this.target, this.angle] = [add(towards, this.anchor, -1), angle];
    this.distance = Math.hypot(x, y, z) || 1;
    [this.yaw, this.pitch] = [x || y ? Math.atan2(x, -y) : 0, Math.atan2(z, Math.hypot(x, y))];
  }

  /** All that says where it is and how it looks. */
  get numbers() {
    return [...this.anchor, ...this.target, this.distance, this.yaw, this.pitch, this.#aimed, this.angle];
  }

  set numbers(numbers) {
    [this.anchor, this.target] = [vec((axis) => numbers[axis]), vec((axis) => numbers[3 + axis])];
    [this.distance, this.yaw, this.pitch, this.#aimed] = numbers.slice(6);
    this.angle = clamp(numbers[10], 1e-6, 3);
    this.isDirected = false;
    this.dolly(1);
  }

  get focus() {
    return add(this.anchor, this.target);
  }

  /** To the right, up, and back toward the eye. @returns {[Vec, Vec, Vec]} */
  get axes() {
    const [sinYaw, cosYaw] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const [sinPitch, cosPitch] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    return [
      [cosYaw, sinYaw, 0],
      [-sinYaw * sinPitch, cosYaw * sinPitch, cosPitch],
      [sinYaw * cosPitch, -cosYaw * cosPitch, sinPitch],
    ];
  }

  get eye() {
    return add(this.focus, this.axes[2], this.distance);
  }

  /** Half heights of the picture to a metre, at a depth of 1. */
  get zoom() {
    return Math.min(this.aspect, this.#subject) / this.#aimed / Math.tan(this.angle / 2);
  }

  /** From the eye through a pixel. @param {HTMLElement} canvas @param {[number, number]} pixel */
  ray({ clientWidth, clientHeight }, [x, y]) {
    const [[right, up, back], scale] = [this.axes, 2 / (clientHeight * this.zoom)];
    const [across, down] = [(x - clientWidth / 2) * scale, (y - clientHeight / 2) * scale];
    const way = vec((axis) => right[axis] * across - up[axis] * down - back[axis]);
    return { from: this.eye, way: vec((axis) => way[axis] / Math.hypot(...way)) };
  }

  /** To clip space, by columns, with no far plane. */
  matrix() {
    const [[right, up, back], eye] = [this.axes, this.eye];
    const row = (/** @type {Vec} */ axis, /** @type {number} */ scale, shift = 0) => [
      ...vec((at) => axis[at] * scale),
      shift - dot(axis, eye) * scale,
    ];
    const near = 0.01 * this.distance;
    const rows = [row(right, this.zoom / this.aspect), row(up, this.zoom), row(back, -1, -2 * near), row(back, -1)];
    return [0, 1, 2, 3].flatMap((column) => rows.map((numbers) => numbers[column]));
  }

  /** By so many heights of the picture. @param {number} right @param {number} down */
  pan(right, down) {
    const metres = (2 * this.distance) / this.zoom;
    this.target = add(add(this.target, this.axes[0], -right * metres), this.axes[1], down * metres);
  }

  /** @param {number} right @param {number} down */
  orbit(right, down) {
    this.yaw -= 3.5 * right;
    this.pitch = clamp(this.pitch + 3.5 * down, -Math.PI / 2, Math.PI / 2);
  }

  /** @param {number} factor */
  dolly(factor) {
    this.distance = clamp(this.distance * factor, 1e-4, 1e12);
  }

  /** @param {number} subject */
  #frame(subject) {
    [this.#subject, this.#aimed] = [subject, Math.min(this.aspect, subject)];
  }
}

/**
 * A share of the way from one frame's lens to the next's. With a period, it crosses a wrapped edge as its subject does.
 * @param {Lens} from @param {Lens} to @param {number} share @param {Vec | null} period
 * @returns {Lens}
 */
export function lensBetween(from, to, share, period) {
  const between = (/** @type {Vec} */ start, /** @type {Vec} */ end) => {
    const laps = vec((axis) =>
      period?.[axis] ? Math.round((end[axis] - start[axis]) / period[axis]) * period[axis] : 0,
    );
    return mix(start, add(end, laps, -1), share);
  };
  const angle = from.angle + (to.angle - from.angle) * share;
  return { at: between(from.at, to.at), towards: between(from.towards, to.towards), angle };
}

/**
 * A drag orbits, or in a plane pans. With Shift or the right button it does the other.
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {{isPlanar: () => boolean, moved: () => void, clicked: () => void}} page
 */
export function steerByPointer(canvas, camera, { isPlanar, moved, clicked }) {
  /** @type {Map<number, PointerEvent>} */
  const pressed = new Map();
  let travelled = 0;
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, event);
    travelled = pressed.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", (event) => {
    const before = pressed.get(event.pointerId);
    if (!before) return;
    pressed.set(event.pointerId, event);
    const gap = (/** @type {PointerEvent} */ a, /** @type {PointerEvent} */ b) => Math.hypot(a.x - b.x, a.y - b.y);
    const other = [...pressed.values()].find((finger) => finger !== event);
    const [right, down] = [event.x - before.x, event.y - before.y].map((pixels) => pixels / canvas.clientHeight);
    travelled += gap(event, before);
    if (travelled >= CLICK_PIXELS) camera.isDirected = false;
    if (other) {
      camera.dolly((gap(before, other) + 1) / (gap(event, other) + 1));
      camera.pan(right / 2, down / 2);
    } else if (isPlanar() === (event.shiftKey || event.buttons > 1)) camera.orbit(right, down);
    else camera.pan(right, down);
    moved();
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerup", (event) => {
    const wasPressed = pressed.delete(event.pointerId);
    if (wasPressed && event.button === 0 && travelled < CLICK_PIXELS) clicked();
  });
  const wheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    camera.isDirected = false;
    camera.dolly(Math.exp(clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 700));
    moved();
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
}
