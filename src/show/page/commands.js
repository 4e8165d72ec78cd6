// What each control, key and gesture does.

import { steerByPointer } from "./camera.js";
import { page, presentChoices, presentCommands } from "./controls.js";
import { setText } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { complain } from "./notices.js";
import { readSettings, writeSettings } from "./settings.js";
import { Served } from "./source.js";
import { isLight, setLight } from "./theme.js";

/** @import { Camera } from "./camera.js" */
/** @import { Showing } from "./showing.js" */
/** @import { Source } from "./source.js" */
/** @import { Status } from "./types.js" */

/** The pointer rests this long before the server is asked what is under it. */
const READING_MILLISECONDS = 50;

export class Commands {
  /**
   * @param {Source} source @param {Camera} camera
   * @param {() => Showing} current A restart replaces it.
   * @param {(question: object) => Promise<void>} change
   */
  constructor(source, camera, current, change) {
    this.source = source;
    this.camera = camera;
    this.current = current;
    this.change = change;
  }

  get showing() {
    return this.current();
  }

  listen() {
    const { change } = this;
    page.play.onclick = () => this.togglePlay();
    page.back.onclick = () => this.showing.player.step(-1);
    page.step.onclick = () => this.showing.player.step(1);
    page.timeline.oninput = () => this.showing.jump(page.timeline.valueAsNumber);
    page.restart.onclick = () => change({ ask: "restart" });
    page.seed.onchange = () => change({ ask: "restart", seed: page.seed.value });
    page.undo.onclick = () => change({ ask: "undo" });
    page.reset.onclick = () => change({ ask: "reset" });
    page.copy.onclick = () => this.copy().catch(complain);
    page.save.onclick = () => this.showing.savePicture();
    page.fill.onclick = () => this.fill(true);
    page.unfill.onclick = () => this.fill(false);
    page.theme.onclick = () => this.light(!isLight());
    page.help.onclick = () => page.keys.showModal();
    page.shrink.onclick = () => this.showing.panels.plots.shrink();
    for (const part of [page.show, page.pick, page.histogram, page.together]) {
      part.addEventListener("input", ({ target }) => this.#changed(target));
    }
    new ResizeObserver(() => this.redraw()).observe(page.world);
    this.#listenToPointer();
    this.#listenToKeys();
  }

  /** Does what the command line asks, and gives a complaint for each thing that it cannot. @param {Status["opening"]} opening */
  obey({ tick, show } = { tick: null, show: "" }) {
    const refusals = readSettings(show, this.camera, (control) => this.#changed(control));
    this.light(isLight());
    if (tick !== null) {
      this.showing.player.pause();
      this.showing.jump(tick);
    }
    return refusals;
  }

  aim() {
    const { camera, showing } = this;
    const viewpoint = showing.scene.cameras[Number(page.camera.value)];
    camera.aspect = showing.world.aspect;
    camera.anchor = [0, 0, 0];
    camera.isDirected = viewpoint !== undefined;
    if (viewpoint) camera.adopt(viewpoint);
    else camera.overview(showing.scene);
    page.follow.value = viewpoint?.follow ? "camera" : "none";
    if (!viewpoint && !showing.scene.anchored) this.follow("all");
    if (viewpoint?.follow) showing.refresh();
    this.redraw();
  }

  /** @param {string} what */
  follow(what) {
    const { camera } = this;
    page.follow.value = what;
    camera.isDirected = false;
    if (what !== "none") [camera.anchor, camera.target] = [camera.focus, [0, 0, 0]];
    this.redraw();
  }

  redraw() {
    this.showing.isStale = true;
  }

  /** A run that has ended plays again with the sliders as they stand, so that none goes back. */
  async togglePlay() {
    const { player } = this.showing;
    if (player.isPlaying) return player.pause();
    const { canRestart, marks } = player.status;
    if (player.hasEnded && canRestart && marks.some(({ sort }) => sort === "fork"))
      await this.change({ ask: "restart" });
    this.showing.player.play();
  }

  /** @param {number | null} id */
  pick(id) {
    page.pick.value = id === null ? "" : String(id);
    this.showing.refresh();
  }

  /** @param {boolean} isFilled @param {number | null} lens One of the picked actor's cameras, in the world's place. */
  fill(isFilled, lens = null) {
    document.body.classList.toggle("filled", isFilled);
    this.showing.lens = lens;
    this.showing.panels.plots.shrink();
    this.redraw();
  }

  /** @param {boolean} light */
  light(light) {
    setLight(light);
    setText(page.theme, light ? "Dark" : "Light");
    this.showing.panels.plots.arrange();
    this.showing.refresh();
  }

  async copy() {
    const { player } = this.showing;
    if (!(this.source instanceof Served)) return;
    player.pause();
    const commands = await this.source.commands(player.tick, writeSettings(this.camera));
    const isCopied = await navigator.clipboard.writeText(commands.view).then(
      () => true,
      () => false,
    );
    presentCommands(commands, isCopied);
  }

  /** @param {EventTarget | null} control One of those that choose what is shown. */
  #changed(control) {
    const { showing } = this;
    presentChoices(showing.scene);
    if (control === page.camera) return this.aim();
    if (control === page.follow) return this.follow(page.follow.value);
    if ([page.cut, page.depth, page.cutaway, page.opening, page.water].some((it) => it === control))
      return this.redraw();
    if (control === page.scent) showing.world.scent.top = -Infinity;
    if (control === page.histogram || control === page.together) showing.panels.plots.arrange();
    showing.refresh();
  }

  #listenToPointer() {
    /** An actor may have moved on by the time the button comes up. @type {number | null} */
    let pressed = null;
    let timer = 0;
    const point = (/** @type {[number, number] | null} */ pixel) => {
      this.showing.pointer = pixel;
      clearTimeout(timer);
      timer = window.setTimeout(() => this.showing.read(), READING_MILLISECONDS);
    };
    page.world.addEventListener("pointerdown", ({ offsetX, offsetY }) => {
      pressed = this.showing.actorAt([offsetX, offsetY]);
      point([offsetX, offsetY]);
    });
    page.world.addEventListener("pointermove", (event) => point(event.buttons ? null : [event.offsetX, event.offsetY]));
    page.world.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || point(null));
    steerByPointer(page.world, this.camera, {
      isPlanar: () => this.showing.scene.planar,
      moved: () => this.redraw(),
      clicked: () => this.pick(pressed),
    });
  }

  #listenToKeys() {
    const isFilled = () => document.body.classList.contains("filled");
    const leave = () => (isFilled() || !page.enlarged.hidden ? this.fill(false) : this.pick(null));
    const followPicked = () => this.follow(page.follow.value === "picked" ? "none" : "picked");
    /** @type {[string, string, string, () => void][]} */
    const shortcuts = [
      [" ", "Space", "play or pause", () => this.togglePlay()],
      ["ArrowLeft", "←", "step back", () => this.showing.player.step(-1)],
      ["ArrowRight", "→", "step on", () => this.showing.player.step(1)],
      ["f", "F", "follow the picked actor, or stop following", followPicked],
      ["r", "R", "put the camera back", () => this.aim()],
      ["w", "W", "fill the window, or bring the panels back", () => this.fill(!isFilled())],
      ["s", "S", "save a picture", () => this.showing.savePicture()],
      ["t", "T", "change between the dark theme and the light", () => this.light(!isLight())],
      ["Escape", "Esc", "close what is enlarged, or let go of the picked actor", leave],
      ["?", "?", "show this list", () => page.keys.showModal()],
    ];
    listenToKeys(shortcuts.map(([key, name, does, action]) => ({ key, name, does, action })));
  }
}
