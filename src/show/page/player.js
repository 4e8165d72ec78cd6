// The clock, and the few frames around it.

/** @import { Source } from "./source.js" */
/** @import { Frame, Needs, Solids, Status } from "./types.js" */

/** The one that shows, the next, and one in hand. */
const FRAMES_HELD = 3;

/** @typedef {{frame: Frame, solids: Solids}} Held */

export class Player {
  /** @type {Held[]} */
  held = [];
  /** In ticks, between the first two frames. */
  time = 0;
  /** Ticks a second. */
  speed = 30;
  isPlaying = false;
  /** The tick that it is on its way to. @type {number | null} */
  target = null;
  #isFetching = false;
  #seeks = 0;
  #secondsPerDraw = 1 / 60;

  /**
   * @param {Source} source
   * @param {Status} status
   * @param {() => Needs} needs
   * @param {(error: unknown) => void} complain
   */
  constructor(source, status, needs, complain) {
    this.source = source;
    this.status = status;
    this.last = status.last;
    this.needs = needs;
    this.complain = complain;
  }

  get tick() {
    return this.held[0]?.frame.tick ?? this.status.first;
  }

  get hasEnded() {
    return this.target === null && this.tick >= this.last;
  }

  /** How far it is from the first frame to the second. */
  get blend() {
    const next = this.held[1]?.frame.tick;
    return next === undefined ? 0 : (this.time - this.tick) / (next - this.tick);
  }

  /** @param {number} tick */
  seek(tick) {
    this.target = Math.max(this.status.first, Math.min(tick, this.last));
    this.#seeks += 1;
  }

  /** Fetches the same tick again, as more or less is needed of it. */
  refresh() {
    this.seek(this.target ?? this.tick);
  }

  /** @param {1 | -1} way */
  step(way) {
    this.pause();
    const { previous, next } = this.held[0]?.frame ?? {};
    if (this.target === null) this.seek((way < 0 ? previous : next) ?? this.tick);
    else this.seek(this.target + way * this.status.every);
  }

  play() {
    if (this.hasEnded) this.seek(0);
    this.isPlaying = true;
  }

  pause() {
    this.isPlaying = false;
    this.time = this.tick;
  }

  /** @param {number} seconds Since the last call. */
  advance(seconds) {
    this.#secondsPerDraw += 0.2 * (Math.min(seconds, 0.25) - this.#secondsPerDraw);
    if (this.isPlaying && this.target === null) {
      const newest = this.held.at(-1)?.frame.tick ?? this.time;
      this.time = Math.min(this.time + seconds * this.speed, newest);
      while (this.time >= (this.held[1]?.frame.tick ?? Infinity)) this.held.shift();
      if (this.tick >= this.last) this.pause();
    }
    this.#keepFetching();
  }

  async #keepFetching() {
    if (this.#isFetching) return;
    this.#isFetching = true;
    try {
      for (let tick = this.#nextTick(); tick !== null; tick = this.#nextTick()) await this.#fetch(tick);
    } catch (error) {
      this.target = null;
      this.pause();
      this.complain(error);
    }
    this.#isFetching = false;
  }

  /** Frames that would come faster than they are drawn are passed over. */
  #nextTick() {
    const newest = this.held.at(-1)?.frame.tick;
    if (this.target !== null || newest === undefined) return this.target;
    if (!this.isPlaying || this.held.length >= FRAMES_HELD || newest >= this.last) return null;
    const { every } = this.status;
    return newest + every * Math.max(1, Math.round((this.speed * this.#secondsPerDraw) / every));
  }

  /** @param {number} tick */
  async #fetch(tick) {
    const [seeks, isSeek] = [this.#seeks, this.target !== null];
    const [known, needs] = [this.held.at(-1), this.needs()];
    const { frame, solids } = await this.source.frame(tick, needs, known?.solids);
    frame.asked = needs.actor;
    if ((frame.edition ?? 0) !== this.status.edition) {
      // The scene has been read again, and a new player is about to take this one's place.
      this.target = null;
      this.pause();
      return;
    }
    this.last = frame.last ?? this.last;
    if (isSeek) {
      this.held = [{ frame, solids }];
      this.time = frame.tick;
      if (seeks === this.#seeks && frame.tick >= Math.min(tick, this.last)) this.target = null;
    } else if (seeks === this.#seeks && frame.tick > (known?.frame.tick ?? -1)) {
      this.held.push({ frame, solids });
    }
  }
}
