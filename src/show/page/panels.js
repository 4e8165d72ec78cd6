// All the text and the charts that go with the frame that shows.

import { page } from "./controls.js";
import { make, ramp, setText } from "./dom.js";
import { Inspector } from "./inspector.js";
import { layerLegend } from "./layer.js";
import { Plots } from "./plots.js";
import { SHOWN_DECADES, sliceColour } from "./scent.js";
import { Sliders } from "./sliders.js";

/** @import { Crowd } from "./crowd.js" */
/** @import { Player } from "./player.js" */
/** @import { Scene, Status } from "./types.js" */
/** @import { World } from "./world.js" */

/**
 * @typedef {object} Actions
 * @property {(tick: number) => void} jump
 * @property {(key: string, value: number) => Promise<void>} set
 * @property {(camera: number) => void} lookThrough
 */

export class Panels {
  /** @param {Scene} scene @param {Status} status @param {Actions} actions */
  constructor(scene, status, actions) {
    this.scene = scene;
    this.plots = new Plots(scene, status, actions.jump);
    this.sliders = new Sliders(page.sliders, status.sliders, actions.set);
    this.inspector = new Inspector(page.actor, scene, actions);
  }

  /** @param {Player} player @param {Crowd} crowd @param {number | null} picked */
  show(player, crowd, picked) {
    const { frame } = crowd;
    // A button that is replaced while it is held down gets no click.
    if (!player.isPlaying || !page.actor.matches(":active")) {
      this.inspector.show(crowd, picked, player.status.mode === "file");
    }
    this.plots.show(player, frame);
    if (player.target === null) this.sliders.update(frame.params ?? []);
    if (!page.seed.matches(":focus")) page.seed.value = frame.seed;
  }

  /** @param {World} world @param {{scent: number, layer: number, actors: Node[], reading: string}} shown */
  showLegends({ scent: { plume, top }, layer: { cells } }, shown) {
    const [scent, layer] = [this.scene.scents[shown.scent], this.scene.layers[shown.layer]];
    const power = (/** @type {number} */ at) => ["10", make("sup", "", `${top - SHOWN_DECADES + at}`)];
    const powers = Array.from({ length: SHOWN_DECADES + 1 }, (_, at) => power(at));
    const scale =
      plume && scent ? ramp(`${scent.name}, mol/m³`, (share) => sliceColour(scent.colour, share), powers) : [];
    page.scentLegend.replaceChildren(...scale);
    page.layerLegend.replaceChildren(...(cells && layer ? layerLegend(layer, cells) : []));
    page.actorLegend.replaceChildren(...shown.actors);
    setText(page.reading, shown.reading);
  }
}
