// One reading of a scene on show: it turns the player's frames into the picture and the panels.

import { lensBetween } from "./camera.js";
import { Colouring } from "./colouring.js";
import { kindBoxes, page, presentScale, presentTime } from "./controls.js";
import { Crowd } from "./crowd.js";
import { Links } from "./links.js";
import { complain } from "./notices.js";
import { Panels } from "./panels.js";
import { actorAt } from "./picking.js";
import { savePicture } from "./picture.js";
import { Player } from "./player.js";
import { pointedAt, readingAt } from "./reading.js";
import { scaleBar } from "./scale.js";
import { develop } from "./senses.js";
import { halo, streaks, Trails } from "./trails.js";
import { dot, vec } from "./vec.js";

/** @import { Camera } from "./camera.js" */
/** @import { Actions } from "./panels.js" */
/** @import { Source } from "./source.js" */
/** @import { Followed, Scene, Status, Vec } from "./types.js" */
/** @import { World } from "./world.js" */

const BEATS_A_SECOND = 3.3;
/** While it plays, text changes only as often as it can be read. */
const PANEL_SECONDS = 0.2;

export class Showing {
  /** @type {Crowd | undefined} */
  crowd;
  /** The pixel of the world that the pointer is on. @type {[number, number] | null} */
  pointer = null;
  /** Which of the picked actor's cameras takes the world's place. @type {number | null} */
  lens = null;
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
  /** The time that the waves show, in seconds. */
  #waveTime = 0;
  /** @type {Node[]} */
  #legend = [];

  /**
   * @param {Source} source @param {Scene} scene @param {Status} status
   * @param {{world: World, camera: Camera} & Omit<Actions, "jump">} viewer
   */
  constructor(source, scene, status, { world, camera, set, lookThrough }) {
    this.scene = scene;
    this.world = world;
    this.camera = camera;
    this.colouring = new Colouring(scene, page.colour.value);
    this.player = new Player(source, status, () => this.#needs(), complain);
    this.panels = new Panels(scene, status, { jump: (tick) => this.jump(tick), set, lookThrough });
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

  /** After the pointer has moved. While it plays, the next frames bring the values. */
  read() {
    this.#arePanelsStale = true;
    if (!this.player.isPlaying && this.player.status.mode !== "file" && this.#point()) this.player.refresh();
  }

  /** @param {Status} status */
  hear(status) {
    const { player } = this;
    const plotted = (/** @type {Status} */ { charts, marks, last }) => JSON.stringify([charts, marks, last]);
    this.#arePanelsStale ||= plotted(status) !== plotted(player.status);
    const isChanged = status.revision !== player.status.revision;
    player.status = status;
    player.last = status.last;
    if (isChanged) player.refresh();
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
    // In a run that plays faster than life the waves would flicker, so until it pauses they keep the clock's time.
    const isHurried = player.isPlaying && player.speed * this.scene.dt > 1;
    const waveTime = isHurried ? this.#waveTime + seconds : player.time * this.scene.dt;
    this.isStale ||= waveTime !== this.#waveTime && !isHurried && now.frame.water !== null;
    this.#waveTime = waveTime;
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

  /** @param {[number, number]} pixel */
  actorAt(pixel) {
    const { way, at } = this.#cutaway;
    const world = { isPlanar: this.scene.planar, isCutAway: (/** @type {Vec} */ place) => dot(place, way) > at };
    return this.crowd ? actorAt(this.crowd, this.camera, page.world, pixel, world) : null;
  }

  savePicture() {
    if (!this.crowd) return;
    const name = `${this.scene.title}-${this.player.tick}`;
    this.#fillPanels(this.crowd);
    this.#draw(this.crowd);
    if (page.lens.hidden)
      savePicture(page.world, [page.scale, page.actorLegend, page.layerLegend, page.scentLegend], name);
    else savePicture(page.lens, [], name);
  }

  get #scent() {
    return page.scent.value === "none" ? -1 : page.scent.selectedIndex;
  }

  get #layer() {
    return page.layer.value === "none" ? -1 : page.layer.selectedIndex;
  }

  get #slice() {
    const axis = Number(page.cut.value);
    return Number.isNaN(axis) ? null : { axis, at: page.depth.valueAsNumber * this.scene.size[axis] };
  }

  /** It takes away what is above a level plane, or on the eye's side of an upright one. */
  get #cutaway() {
    const axis = this.scene.planar ? NaN : Number(page.cutaway.value);
    if (Number.isNaN(axis)) return { way: vec(() => 0), at: 1 };
    const at = page.opening.valueAsNumber * this.scene.size[axis];
    const sense = axis === 2 || this.camera.eye[axis] > at ? 1 : -1;
    return { way: vec((each) => (each === axis ? sense : 0)), at: sense * at };
  }

  #point() {
    if (!this.pointer || (this.#scent < 0 && this.#layer < 0)) return null;
    const ray = this.camera.ray(page.world, this.pointer);
    return pointedAt(ray, this.scene, this.#slice, this.world.scent.plume, this.world.layer.cells);
  }

  #needs() {
    const [{ vars, by }, plotted] = [this.colouring, this.panels.plots.needs];
    return {
      actor: this.picked,
      camera: this.camera.isDirected ? Number(page.camera.value) : null,
      point: this.#point(),
      wanted: {
        vars: [...vars, ...plotted.vars],
        speeds: plotted.speeds,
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
    const shown = kindBoxes().map((box) => box.checked);
    const crowd = new Crowd(scene, frame, next?.frame, shown);
    const { tints, legend } = this.colouring.paint(crowd);
    world.actors.load(crowd, tints, this.colouring.by === "kind");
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

  /** That of the chosen camera, between the two frames. @param {Crowd} crowd */
  #directedLens({ frame, next, blend }) {
    const [chosen, { cameras, period }] = [Number(page.camera.value), this.scene];
    const lens = this.camera.isDirected ? frame.lenses[chosen] : null;
    return lens && lensBetween(lens, next?.lenses[chosen] ?? lens, blend, cameras[chosen].follow ? period : null);
  }

  /** @param {Crowd} crowd */
  #draw(crowd) {
    const { scene, world, camera } = this;
    this.isStale = false;
    const photograph = crowd.frame.actor?.photographs[this.lens ?? -1];
    page.lens.hidden = !photograph;
    if (photograph) return void develop(photograph, page.lens);
    const [followed, seat] = [this.#followed(), crowd.find(this.picked)];
    camera.aspect = world.aspect;
    camera.anchor = (followed && crowd.centre(followed)) ?? camera.anchor;
    const lens = this.#directedLens(crowd);
    if (lens) camera.adopt(lens);
    const radius = seat ? Math.max(0.9 * crowd.length(seat), (0.025 * camera.distance) / camera.zoom) : 0;
    world.halo.fill(
      seat ? halo(crowd.position(seat), radius, camera.axes, crowd.frame.actor?.noticed ?? []) : new Float32Array(),
    );
    world.links.fill(this.#links?.lines(scene) ?? new Float32Array());
    world.draw(scene, camera, {
      blend: crowd.blend,
      beats: this.#beats,
      scent: scene.scents[this.#scent]?.colour,
      layer: scene.layers[this.#layer],
      slice: this.#slice,
      cutaway: this.#cutaway,
      water: page.water.value === "none" ? null : crowd.frame.water,
      waveTime: this.#waveTime,
      isOverview: page.camera.value === "overview",
    });
    presentScale(scaleBar(camera, page.world.clientHeight));
  }

  /** @param {Crowd} crowd */
  #fillPanels(crowd) {
    const [{ scene, player }, scent, layer, point] = [this, this.#scent, this.#layer, this.#point()];
    const isKnown = point && (crowd.frame.reading || player.status.mode === "file");
    const reading = isKnown ? readingAt(scene, crowd.frame, point, scent, layer) : "";
    this.panels.showLegends(this.world, { scent, layer, actors: this.#legend, reading });
    this.panels.show(player, crowd, this.picked);
    [this.#arePanelsStale, this.#sincePanels] = [false, 0];
  }
}
