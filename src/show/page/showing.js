// One reading of a scene on show: it turns the player's frames into the picture and the panels.

import { Charts } from "./charts.js";
import { Colouring } from "./colouring.js";
import { complain, page, presentTime } from "./controls.js";
import { Crowd } from "./crowd.js";
import { make, ramp } from "./dom.js";
import { Inspector } from "./inspector.js";
import { layerLegend } from "./layer.js";
import { Links } from "./links.js";
import { Player } from "./player.js";
import { SHOWN_DECADES, sliceColour } from "./scent.js";
import { halo, streaks, Trails } from "./trails.js";

/** @import { Camera } from "./camera.js" */
/** @import { Source } from "./source.js" */
/** @import { Followed, Scene, Status } from "./types.js" */
/** @import { World } from "./world.js" */

const BEATS_A_SECOND = 3.3;
/** While it plays, text changes only as often as it can be read. */
const PANEL_SECONDS = 0.2;

export class Showing {
  /** @type {Crowd | undefined} */
  crowd;
  /** @type {Links | undefined} */
  #links;
  #trails = new Trails();
  /** The frames on the way to a far tick leave no trail. */
  #isJumping = false;
  /** The picture is out of date. */
  isStale = true;
  #arePanelsStale = true;
  #sincePanels = 0;
  #wasPlaying = false;
  #beats = 0;
  /** @type {Node[]} */
  #legend = [];
  #inspector = new Inspector(page.actor);

  /** @param {Source} source @param {Scene} scene @param {Status} status @param {World} world @param {Camera} camera */
  constructor(source, scene, status, world, camera) {
    this.scene = scene;
    this.world = world;
    this.camera = camera;
    this.colouring = new Colouring(scene, page.colour.value);
    this.player = new Player(source, status, () => this.#needs(), complain);
    this.charts = new Charts(page.charts, status.charts, (share) => {
      this.jump(Math.round(status.first + share * (this.player.last - status.first)));
    });
    world.actors.cast(scene.kinds);
    world.scent.top = -Infinity;
    this.player.seek(status.first);
  }

  get picked() {
    const id = page.pick.valueAsNumber;
    return Number.isInteger(id) && id >= 0 && id < 2 ** 31 ? id : null;
  }

  /** @param {number} tick */
  jump(tick) {
    this.#isJumping = true;
    this.player.seek(tick);
  }

  /** After a change to what is shown of each frame. */
  refresh() {
    if (page.colour.value !== this.colouring.by) this.colouring = new Colouring(this.scene, page.colour.value);
    this.player.refresh();
  }

  /** @param {Status} status */
  hear(status) {
    this.#arePanelsStale ||= status.charts.ticks.length !== this.player.status.charts.ticks.length;
    this.player.status = status;
    this.player.last = status.last;
  }

  /** @param {number} seconds Since the last call. */
  advance(seconds) {
    const { player } = this;
    player.speed = Number(page.speed.value);
    player.advance(seconds);
    presentTime(this.scene, player);
    const [now, next] = player.held;
    if (!now) return;
    const crowd = this.crowd?.frame === now.frame && this.crowd.next === next?.frame ? this.crowd : this.#load();
    if (player.blend !== crowd.blend || this.isStale) {
      if (player.isPlaying) this.#beats = (this.#beats + Math.min(seconds, 0.07) * BEATS_A_SECOND) % 1;
      crowd.blend = player.blend;
      this.#draw(crowd);
    }
    this.#sincePanels += seconds;
    this.#arePanelsStale ||= player.isPlaying !== this.#wasPlaying;
    this.#wasPlaying = player.isPlaying;
    if (this.#arePanelsStale && (!player.isPlaying || this.#sincePanels > PANEL_SECONDS)) this.#fillPanels(crowd);
  }

  get #scent() {
    return page.scent.value === "none" ? -1 : page.scent.selectedIndex;
  }

  get #layer() {
    return page.layer.value === "none" ? -1 : page.layer.selectedIndex;
  }

  #needs() {
    const { vars, by } = this.colouring;
    return {
      actor: this.picked,
      wanted: {
        vars,
        states: by === "state",
        scents: this.#scent < 0 ? [] : [this.#scent],
        layers: this.#layer < 0 ? [] : [this.#layer],
        links: page.links.value !== "none",
        wind: page.wind.value !== "none",
      },
    };
  }

  #load() {
    const { scene, world } = this;
    const [{ frame, solids }, next] = this.player.held;
    const crowd = new Crowd(scene, frame, next?.frame);
    const { tints, legend } = this.colouring.paint(frame);
    world.actors.load(crowd, tints);
    world.scenery.load(solids);
    world.scent.load(frame.plumes[this.#scent] ?? null);
    world.layer.load(frame.layers[this.#layer] ?? null);
    this.#links = new Links(crowd, page.links.value === "none" ? new Uint32Array() : frame.links);
    if (this.#isJumping) this.#trails.clear();
    this.#isJumping &&= this.player.target !== null;
    this.#trails.record(scene, crowd, page.trails.value, this.picked);
    world.wind.fill(streaks(page.wind.value === "none" ? new Float32Array() : frame.wind));
    world.trails.fill(this.#trails.lines(scene));
    [this.crowd, this.#legend, this.isStale, this.#arePanelsStale] = [crowd, legend, true, true];
    return crowd;
  }

  /** @returns {Followed | null | undefined} */
  #followed() {
    return {
      picked: this.picked === null ? null : { id: this.picked },
      all: {},
      camera: this.scene.cameras[Number(page.camera.value)]?.follow,
    }[page.follow.value];
  }

  /** @param {Crowd} crowd */
  #draw(crowd) {
    const { scene, world, camera } = this;
    const [followed, seat] = [this.#followed(), crowd.find(this.picked)];
    camera.anchor = (followed && crowd.centre(followed)) ?? camera.anchor;
    const radius = seat ? Math.max(0.9 * crowd.length(seat), (0.025 * camera.distance) / camera.zoom) : 0;
    world.halo.fill(
      seat ? halo(crowd.position(seat), radius, camera.axes, crowd.frame.actor?.noticed ?? []) : new Float32Array(),
    );
    world.links.fill(this.#links?.lines(scene) ?? new Float32Array());
    const axis = Number(page.cut.value);
    const slice = Number.isNaN(axis) ? null : { axis, at: page.depth.valueAsNumber * scene.size[axis] };
    world.draw(scene, camera, {
      blend: crowd.blend,
      beats: this.#beats,
      scent: scene.scents[this.#scent]?.colour,
      layer: scene.layers[this.#layer],
      slice,
    });
    this.isStale = false;
  }

  /** @param {Crowd} crowd */
  #fillPanels(crowd) {
    const { scene, player } = this;
    const [{ plume, top }, scent] = [this.world.scent, scene.scents[this.#scent]];
    const powers = Array.from({ length: SHOWN_DECADES + 1 }, (_, at) => [
      "10",
      make("sup", "", `${top - SHOWN_DECADES + at}`),
    ]);
    const scale =
      plume && scent ? ramp(`${scent.name}, mol/m³`, (share) => sliceColour(scent.colour, share), powers) : [];
    page.scentLegend.replaceChildren(...scale);
    const [{ cells }, layer] = [this.world.layer, scene.layers[this.#layer]];
    page.layerLegend.replaceChildren(...(cells && layer ? layerLegend(layer, cells) : []));
    page.actorLegend.replaceChildren(...this.#legend);
    this.#inspector.show(scene, crowd, this.picked, player.status.mode === "file");
    this.charts.read(crowd.frame.measures, player.isPlaying);
    this.charts.draw(player.status.charts, player.status.first, player.last, player.tick);
    [this.#arePanelsStale, this.#sincePanels] = [false, 0];
  }
}
