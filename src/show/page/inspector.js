// The panel that says why the picked actor does what it does.

import { brief, css, make } from "./dom.js";
import { mix } from "./vec.js";

/** @import { Crowd, Seat } from "./crowd.js" */
/** @import { Eye, Insight, Photograph, Scene, Var } from "./types.js" */

export class Inspector {
  /** The branches that the specs were last scrolled to. */
  #shown = "";

  /** @param {HTMLElement} panel */
  constructor(panel) {
    this.panel = panel;
  }

  /** @param {Scene} scene @param {Crowd} crowd @param {number | null} id @param {boolean} isFile */
  show(scene, crowd, id, isFile) {
    const [seat, insight] = [crowd.find(id), crowd.frame.actor?.id === id ? crowd.frame.actor : null];
    const scrolls = [...this.panel.querySelectorAll(".spec")].map((spec) => [spec.scrollLeft, spec.scrollTop]);
    const title = (state = "") =>
      make("h3", "", `${seat ? scene.kinds[seat.kind].name : "actor"} ${id} `, make("span", "faint", state));
    const isRecorded = crowd.frame.populations.some(({ positions }) => positions);
    const absence = `It is not alive at this tick${isRecorded ? ", or it was left out" : ""}.`;
    const lack = isFile ? "This page does not hold its senses or its spec." : "Its senses were not recorded.";
    if (id === null) this.panel.replaceChildren(note("Click one to see why it does what it does."));
    else if (insight) this.panel.replaceChildren(title(`in ${insight.state}`), ...explain(insight));
    else if (seat && isRecorded) this.panel.replaceChildren(title(), recorded(scene, crowd, seat), note(lack));
    else this.panel.replaceChildren(title(), note(seat ? "…" : absence));

    const taken = JSON.stringify([id, insight?.steps.map(({ verb, text }) => verb + text)]);
    for (const [at, spec] of this.panel.querySelectorAll(".spec").entries()) {
      const marks = [...spec.querySelectorAll("mark")].map((mark) => mark.offsetTop);
      const middle = Math.max(
        (marks[0] + marks[marks.length - 1]) / 2,
        marks[marks.length - 1] - 0.4 * spec.clientHeight,
      );
      const [left, top] = taken === this.#shown && scrolls[at] ? scrolls[at] : [0, middle - spec.clientHeight / 2];
      spec.scrollTo(left, top);
    }
    this.#shown = taken;
  }
}

/** @param {string} text */
const note = (text) => make("p", "faint", text);

/** @param {(Node | string)[][]} pairs */
const table = (pairs) =>
  make("dl", "", ...pairs.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));

/** @param {string} title @param {Node[]} parts */
const titled = (title, parts) => (parts.length ? [make("h4", "", title), ...parts] : []);

/** What changes in length from tick to tick comes last, so that the rest keeps still. @param {Insight} insight */
function explain({ vars, specs, steps, fault, sensors, eyes, photographs }) {
  const lit = (/** @type {string} */ text, /** @type {string} */ verb, title = "") =>
    verb ? Object.assign(make("mark", verb, text), { title }) : text;
  const lines = steps.map(({ verb, text, note: why }) =>
    make("li", "", make("span", "faint", `${verb} `), lit(text, verb), make("span", "faint", why && `: ${why}`)),
  );
  const reports = sensors.map(({ text, offered, report }) => [text, make("span", offered ? "" : "faint", report)]);
  return [
    table(vars),
    ...specs.flatMap(({ name, pieces }) =>
      titled(name, [make("pre", "spec", ...pieces.map((piece) => lit(...piece)))]),
    ),
    ...eyes.flatMap((eye) => titled(`What it sees, within ${brief(eye.range)} m`, [picture(eye)])),
    ...photographs.flatMap((shot) => titled(`Its camera, within ${brief(shot.range)} m`, [develop(shot)])),
    ...titled("Its sensors", reports.length ? [table(reports)] : []),
    ...titled("In this tick", lines.length ? [make("ol", "steps", ...lines)] : []),
    ...titled("It is about to fail", fault ? [make("p", "", fault)] : []),
  ];
}

/** What a frame itself holds of an actor. @param {Scene} scene @param {Crowd} crowd @param {Seat} seat */
function recorded(scene, crowd, { kind, row }) {
  const { states, vars, positions } = crowd.frame.populations[kind];
  const triple = (/** @type {Float64Array | undefined} */ all, at = row) =>
    `[${all?.slice(3 * at, 3 * at + 3).join(", ")}]`;
  const value = (/** @type {Var} */ { name, names, vector, array }) => {
    const all = vars.get(name);
    if (!all) return "not recorded";
    const one = (/** @type {number} */ at) => {
      if (vector) return triple(all, at);
      return Number.isNaN(all[at]) ? "nobody" : (names?.[all[at]] ?? String(all[at]));
    };
    if (!array) return one(row);
    const elements = Array.from({ length: array.sent }, (_, at) => one(row * array.sent + at));
    return `array(${elements.join(", ")}${array.length > array.sent ? `, … of ${array.length}` : ""})`;
  };
  const own = scene.kinds[kind].vars.map((each) => [each.name, value(each)]);
  return table([["state", states?.names[states.numbers[row]] ?? ""], ...own, ["position", triple(positions)]]);
}

/** Ahead is in the middle. What is nearer is brighter. @param {Eye} eye */
function picture({ range, halfAngle, pitch, cells }) {
  const highest = Math.max(0, ...cells.map(([, up]) => up));
  const scale = 600 / (2 * halfAngle + pitch);
  const [width, height] = [600, Math.max(48, Math.round(scale * (2 * highest + pitch)))];
  const canvas = Object.assign(make("canvas", "eye"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [across, down] = [scale * pitch, highest ? scale * pitch : height].map((side) =>
    Math.max(0.92 * side, side - 2),
  );
  for (const [left, up, hit] of cells) {
    pen.fillStyle = css(hit ? mix(hit[1], [24, 30, 50], (0.75 * hit[0]) / range) : [24, 30, 50]);
    pen.fillRect(width / 2 - scale * left - across / 2, height / 2 - scale * up - down / 2, across, down);
  }
  pen.strokeStyle = "#dde3f2";
  pen.strokeRect(width / 2 - 3, height / 2 - 3, 6, 6);
  return canvas;
}

/** @param {Photograph} photograph */
function develop({ width, colours }) {
  const bytes = atob(colours);
  const image = new ImageData(width, bytes.length / 3 / width);
  image.data.set(image.data.map((_, at) => (at % 4 === 3 ? 255 : bytes.charCodeAt(at - (at >> 2)))));
  const canvas = Object.assign(make("canvas", "eye photograph"), { width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
