// Starts the viewer, and ties the controls to it.

import { Camera, steerByPointer } from "./camera.js";
import { complain, page, presentChoices, presentScene, presentStatus } from "./controls.js";
import { Showing } from "./showing.js";
import { Sliders } from "./sliders.js";
import { openSource } from "./source.js";
import { World } from "./world.js";

/** @import { Status } from "./types.js" */

const POLL_MILLISECONDS = 400;

const source = openSource();
const camera = new Camera();
/** @type {World} */
let world;
/** @type {Showing} */
let showing;
/** @type {Sliders} */
let sliders;
/** Statuses are asked for one at a time, so that a restart is met once. */
let queue = Promise.resolve();

/** @param {Status} status */
async function open(status) {
  const [scene, before] = [await source.scene(), showing];
  presentScene(scene, status);
  presentStatus(status);
  showing = new Showing(source, scene, status, world, camera);
  sliders = new Sliders(page.sliders, status.sliders, (key, value) =>
    change({ ask: "set", tick: showing.player.tick, key, value }),
  );
  const outline = (/** @type {Showing} */ { scene: { size, planar, cameras } }) =>
    JSON.stringify([size, planar, cameras]);
  if (!before || outline(before) !== outline(showing)) aim();
  if (!matchMedia("(prefers-reduced-motion)").matches) showing.player.play();
}

/** @param {object} [question] */
function ask(question) {
  const asked = queue.then(async () => {
    const status = await source.status(question);
    if (status.edition !== showing.player.status.edition) return open(status);
    presentStatus(status);
    sliders.update(status.sliders);
    return showing.hear(status);
  });
  queue = asked.catch(complain);
  return asked;
}

/** No frame is fetched meanwhile, as it would be of the run before the change. @param {object} question */
async function change(question) {
  const { player } = showing;
  const { isPlaying, tick } = player;
  player.pause();
  await ask(question).catch(complain);
  player.seek(tick);
  if (isPlaying) player.play();
}

function poll() {
  setTimeout(() => ask().then(poll, complain), POLL_MILLISECONDS);
}

function aim() {
  const { scene } = showing;
  const viewpoint = scene.cameras[Number(page.camera.value)];
  if (viewpoint) camera.adopt(viewpoint);
  else camera.overview(scene, world.aspect);
  page.follow.value = viewpoint?.follow ? "camera" : "none";
  if (!viewpoint && !scene.anchored) follow("all");
  redraw();
}

/** @param {string} what */
function follow(what) {
  page.follow.value = what;
  if (what !== "none") [camera.anchor, camera.target] = [camera.focus, [0, 0, 0]];
  redraw();
}

function redraw() {
  showing.isStale = true;
}

function togglePlay() {
  if (showing.player.isPlaying) showing.player.pause();
  else showing.player.play();
}

/** @param {number | null} id */
function pick(id) {
  page.pick.value = id === null ? "" : String(id);
  showing.refresh();
}

/** @param {KeyboardEvent} event */
function press(event) {
  const action = {
    " ": togglePlay,
    ArrowLeft: () => showing.player.step(-1),
    ArrowRight: () => showing.player.step(1),
    Escape: () => pick(null),
    f: () => follow(page.follow.value === "picked" ? "none" : "picked"),
    r: aim,
  }[event.key];
  const isTyping = event.target instanceof Element && event.target.matches("input:not(#timeline), select");
  if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function listen() {
  page.play.onclick = togglePlay;
  page.back.onclick = () => showing.player.step(-1);
  page.step.onclick = () => showing.player.step(1);
  page.keep.onclick = () => change({ ask: "restart", keep: true });
  page.undo.onclick = () => change({ ask: "restart", keep: false });
  page.timeline.oninput = () => showing.jump(page.timeline.valueAsNumber);
  page.camera.onchange = aim;
  page.follow.onchange = () => follow(page.follow.value);
  page.pick.oninput = page.colour.onchange = page.trails.onchange = page.wind.onchange = () => showing.refresh();
  page.scent.onchange = () => {
    world.scent.top = -Infinity;
    presentChoices(showing.scene);
    showing.refresh();
  };
  page.layer.onchange = page.links.onchange = () => {
    presentChoices(showing.scene);
    showing.refresh();
  };
  page.cut.onchange = page.depth.oninput = () => {
    presentChoices(showing.scene);
    redraw();
  };
  document.onkeydown = press;
  new ResizeObserver(redraw).observe(page.world);
  steerByPointer(page.world, camera, {
    isPlanar: () => showing.scene.planar,
    moved: redraw,
    clicked: (x, y) => pick(showing.crowd?.pick(camera, page.world, x, y) ?? null),
  });
}

/** @param {number} before In milliseconds. */
function animate(before) {
  requestAnimationFrame((now) => {
    showing.advance(Math.max(0, now - before) / 1000);
    animate(now);
  });
}

try {
  world = new World(page.world);
  const status = await source.status();
  await open(status);
  listen();
  animate(performance.now());
  if (status.mode !== "file") poll();
} catch (error) {
  complain(error);
}
