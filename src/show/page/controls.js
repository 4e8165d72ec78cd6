// The page's own elements, and what they offer for a scene.

import { byId, offer, setText } from "./dom.js";

/** @import { Player } from "./player.js" */
/** @import { Scene, Status } from "./types.js" */

const part = (/** @type {string} */ id) => byId(id, HTMLElement);
const select = (/** @type {string} */ id) => byId(id, HTMLSelectElement);
const input = (/** @type {string} */ id) => byId(id, HTMLInputElement);

export const page = {
  world: byId("world", HTMLCanvasElement),
  actor: part("actor"),
  actorLegend: part("actor-legend"),
  scentLegend: part("scent-legend"),
  layerLegend: part("layer-legend"),
  charts: part("charts"),
  sliders: part("sliders"),
  play: part("play"),
  back: part("back"),
  step: part("step"),
  keep: part("keep"),
  undo: part("undo"),
  camera: select("camera"),
  follow: select("follow"),
  colour: select("colour"),
  trails: select("trails"),
  wind: select("wind"),
  scent: select("scent"),
  layer: select("layer"),
  links: select("links"),
  cut: select("cut"),
  speed: select("speed"),
  depth: input("depth"),
  pick: input("pick"),
  timeline: input("timeline"),
};

/** @param {Scene} scene @param {Status} status */
export function presentScene(scene, { sliders, charts }) {
  document.title = `${scene.title} · Sillage`;
  setText(part("title"), scene.title);
  const plottable = scene.kinds.flatMap((kind) => kind.vars).filter((each) => each.plottable);
  const vars = new Set(plottable.map(({ name }) => name));
  offer(page.colour, [
    ["kind", "by kind"],
    ["state", "by state"],
    ...[...vars].map((name) => [`var ${name}`, `by ${name}`]),
  ]);
  offer(page.camera, [...scene.cameras.map(({ name }, at) => [`${at}`, name]), ["overview", "overview"]]);
  const oneOrNone = (/** @type {{name: string}[]} */ all) =>
    all.length ? [...all.map(({ name }, at) => [`${at}`, name]), ["none", "none"]] : [];
  offer(page.scent, oneOrNone(scene.scents));
  offer(page.layer, oneOrNone(scene.layers));
  part("params").hidden = !sliders.length;
  part("metrics").hidden = !charts.lines.length;
  presentChoices(scene);
}

/** @param {Scene} scene */
export function presentChoices({ scents, layers, linked, planar, windy }) {
  const hasCut = !planar && (scents[Number(page.scent.value)] ?? layers[Number(page.layer.value)]) !== undefined;
  const show = (/** @type {HTMLElement} */ control, /** @type {boolean} */ isShown) =>
    control.parentElement?.toggleAttribute("hidden", !isShown);
  show(page.wind, windy);
  show(page.scent, scents.length > 0);
  show(page.layer, layers.length > 0);
  show(page.links, linked);
  show(page.cut, hasCut);
  show(page.depth, hasCut && page.cut.value !== "volume");
}

/** @param {Status} status */
export function presentStatus({ mode, problem, notes, changes }) {
  complain(problem);
  setText(part("notes"), notes.map((note) => `${note[0].toUpperCase()}${note.slice(1)}.`).join("\n"));
  part("notes").hidden = !notes.length;
  const cause =
    mode === "live" ? "Sliders have changed this run, so it is no longer the scene's own" : "This run is a fork";
  setText(part("changes"), `${cause}: ${changes.join("; ")}.`);
  part("changed").hidden = !changes.length;
  page.keep.hidden = page.undo.hidden = mode !== "live";
}

/** @param {Scene} scene @param {Player} player */
export function presentTime({ dt }, { status, tick, target, last, isPlaying, held }) {
  const { oneIn = 1, hash = "", seed = "" } = held[0]?.frame ?? {};
  const facts = [status.mode === "live" ? "live" : "replay"];
  if (seed) facts.push(`seed ${seed}`);
  if (oneIn > 1) facts.push(`one actor in ${oneIn} is shown`);
  if (hash) facts.push(`state hash ${hash}`);
  setText(part("mode"), facts.join(" · "));
  setText(page.play, isPlaying ? "Pause" : "Play");
  const rest = target !== null && target !== tick ? `going to ${target}` : `${Number((tick * dt).toPrecision(12))} s`;
  setText(part("clock"), `tick ${tick} of ${last} · ${rest}`);
  Object.assign(page.timeline, { min: status.first, max: last, value: target ?? tick });
}

/** An empty text takes the last complaint away. @param {unknown} problem */
export function complain(problem) {
  setText(part("problem"), problem instanceof Error ? problem.message : String(problem));
  part("problem").hidden = !problem;
}
