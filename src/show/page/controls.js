// The page's own elements, and what they offer for a scene.

import { byId, make, offer, setText } from "./dom.js";
import { spreads } from "./histogram.js";
import { complain, remark } from "./notices.js";

/** @import { Player } from "./player.js" */
/** @import { Scene, Status } from "./types.js" */

const part = (/** @type {string} */ id) => byId(id, HTMLElement);
const select = (/** @type {string} */ id) => byId(id, HTMLSelectElement);
const input = (/** @type {string} */ id) => byId(id, HTMLInputElement);

export const page = {
  world: byId("world", HTMLCanvasElement),
  lens: byId("lens", HTMLCanvasElement),
  keys: byId("keys", HTMLDialogElement),
  undo: byId("undo", HTMLButtonElement),
  reset: byId("reset", HTMLButtonElement),
  restart: byId("restart", HTMLButtonElement),
  scale: part("scale"),
  reading: part("reading"),
  show: part("show"),
  actor: part("actor"),
  actorLegend: part("actor-legend"),
  scentLegend: part("scent-legend"),
  layerLegend: part("layer-legend"),
  charts: part("charts"),
  histograms: part("histograms"),
  spread: part("spread"),
  enlarged: part("enlarged"),
  large: part("large"),
  shrink: part("shrink"),
  sliders: part("sliders"),
  play: part("play"),
  back: part("back"),
  step: part("step"),
  copy: part("copy"),
  save: part("save"),
  fill: part("fill"),
  unfill: part("unfill"),
  theme: part("theme"),
  help: part("help"),
  camera: select("camera"),
  follow: select("follow"),
  colour: select("colour"),
  trails: select("trails"),
  wind: select("wind"),
  water: select("water"),
  scent: select("scent"),
  layer: select("layer"),
  links: select("links"),
  cut: select("cut"),
  cutaway: select("cutaway"),
  histogram: select("histogram"),
  speed: select("speed"),
  depth: input("depth"),
  opening: input("opening"),
  together: input("together"),
  seed: input("seed"),
  pick: input("pick"),
  timeline: input("timeline"),
};

/** One for each kind, which is ticked if the kind is shown. */
export const kindBoxes = () => [...part("kinds").querySelectorAll("input")];

/** @param {Scene} scene @param {Status} status */
export function presentScene(scene, { mode, charts }) {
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
  offer(page.histogram, [["", "none"], ...spreads(scene)]);
  const hidden = kindBoxes().flatMap(({ name, checked }) => (checked ? [] : [name]));
  const box = (/** @type {string} */ name) =>
    Object.assign(make("input"), { type: "checkbox", name, checked: !hidden.includes(name) });
  part("kinds").replaceChildren(...scene.kinds.map(({ name }) => make("label", "", box(name), name)));
  part("params").hidden = mode !== "live";
  page.copy.hidden = mode === "file";
  show(page.together, charts.lines.length > 1);
  presentChoices(scene);
}

/** With its label. @param {HTMLElement} control @param {boolean} isShown */
const show = (control, isShown) => control.parentElement?.toggleAttribute("hidden", !isShown);

/** @param {Scene} scene */
export function presentChoices({ kinds, scents, layers, linked, planar, windy, watery }) {
  const hasCut = !planar && (scents[Number(page.scent.value)] ?? layers[Number(page.layer.value)]) !== undefined;
  show(page.wind, windy);
  show(page.water, watery);
  show(page.scent, scents.length > 0);
  show(page.layer, layers.length > 0);
  show(page.links, linked);
  show(page.cut, hasCut);
  show(page.depth, hasCut && page.cut.value !== "volume");
  show(page.cutaway, !planar);
  show(page.opening, !planar && page.cutaway.value !== "none");
  show(part("kinds"), kinds.length > 0);
  show(page.histogram, kinds.length > 0);
}

/** @param {Status} status @param {string[]} moreNotes */
export function presentStatus({ mode, problem, notes, changes, canUndo, canRestart }, moreNotes) {
  complain(problem);
  remark([...notes, ...moreNotes]);
  const cause = mode === "live" ? "This run is no longer the scene's own" : "This run is a fork";
  setText(part("changed"), `${cause}: ${changes.join("; ")}.`);
  part("changed").hidden = !changes.length;
  page.undo.disabled = !canUndo;
  page.reset.disabled = !changes.length;
  page.restart.disabled = page.seed.disabled = !canRestart;
}

/** @param {{label: string, pixels: number}} bar */
export function presentScale({ label, pixels }) {
  const rule = make("div");
  rule.style.width = `${pixels}px`;
  page.scale.replaceChildren(label, rule);
}

/** @param {{view: string, run: string | null}} commands @param {boolean} isCopied */
export function presentCommands({ view, run }, isCopied) {
  setText(part("copied"), isCopied ? "This is now on your clipboard." : "Copy this.");
  setText(part("view-command"), view);
  setText(part("run-command"), run ?? "");
  show(part("run-command"), run !== null);
  byId("commands", HTMLDialogElement).showModal();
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
