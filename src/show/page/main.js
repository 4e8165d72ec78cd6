// Starts the viewer, and keeps it in step with the server.

import { Camera } from "./camera.js";
import { Commands } from "./commands.js";
import { page, presentScene, presentStatus } from "./controls.js";
import { complain } from "./notices.js";
import { Showing } from "./showing.js";
import { openSource } from "./source.js";
import { World } from "./world.js";

/** @import { Status } from "./types.js" */

const POLL_MILLISECONDS = 400;
const mayMove = !matchMedia("(prefers-reduced-motion)").matches;

const source = openSource();
const camera = new Camera();
/** @type {World} */
let world;
/** @type {Showing} */
let showing;
/** Statuses are asked for one at a time, so that a restart is met once. */
let queue = Promise.resolve();
/** What was wrong with `--show`. @type {string[]} */
let refusals = [];

const commands = new Commands(source, camera, () => showing, change);

/** @param {Status} status */
async function open(status) {
  const [scene, meshes, before] = [await source.scene(), await source.meshes(), showing];
  world.scenery.fixed.load(meshes);
  before?.panels.plots.dispose();
  presentScene(scene, status);
  presentStatus(status, refusals);
  showing = new Showing(source, scene, status, {
    world,
    camera,
    set: (key, value) => change({ ask: "set", tick: showing.player.tick, key, value }),
    lookThrough: (lens) => commands.fill(true, lens),
  });
  const outline = (/** @type {Showing} */ { scene: { size, planar, cameras } }) =>
    JSON.stringify([size, planar, cameras]);
  if (!before || outline(before) !== outline(showing)) commands.aim();
  if (mayMove) showing.player.play();
}

/** @param {object} [question] */
function ask(question) {
  const asked = queue.then(async () => {
    const status = await source.status(question);
    if (status.edition !== showing.player.status.edition) return open(status);
    presentStatus(status, refusals);
    return showing.hear(status);
  });
  queue = asked.catch(complain);
  return asked;
}

/** No frame is fetched meanwhile, as it would be of the run before the change. @param {object} question */
async function change(question) {
  const { player } = showing;
  const { isPlaying, hasEnded, tick } = player;
  player.pause();
  await ask(question).catch(complain);
  const hasRestarted = showing.player !== player;
  if (!hasRestarted) player.seek(tick);
  if (isPlaying || (hasRestarted && hasEnded && mayMove)) showing.player.play();
  else showing.player.pause();
}

function poll() {
  setTimeout(() => ask().then(poll, complain), POLL_MILLISECONDS);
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
  commands.listen();
  refusals = commands.obey(status.opening);
  presentStatus(status, refusals);
  animate(performance.now());
  if (status.mode !== "file") poll();
} catch (error) {
  complain(error);
}
