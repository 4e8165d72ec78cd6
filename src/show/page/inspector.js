// The panel that says why the picked actor does what it does.

import { brief, make, stateName } from "./dom.js";
import { develop, picture } from "./senses.js";

/** @import { Crowd, Seat } from "./crowd.js" */
/** @import { Actions } from "./panels.js" */
/** @import { Death, Frame, Insight, Scene, Var } from "./types.js" */

export class Inspector {
  /** The branches that the specs were last scrolled to. */
  #shown = "";

  /** @param {HTMLElement} panel @param {Scene} scene @param {Actions} actions */
  constructor(panel, scene, actions) {
    this.panel = panel;
    this.scene = scene;
    this.actions = actions;
  }

  /** @param {Crowd} crowd @param {number | null} id @param {boolean} isFile */
  show(crowd, id, isFile) {
    const insight = crowd.frame.actor?.id === id ? crowd.frame.actor : null;
    const scrolls = [...this.panel.querySelectorAll(".spec")].map((spec) => [spec.scrollLeft, spec.scrollTop]);
    if (id === null) this.panel.replaceChildren(note("Click one to see why it does what it does."));
    else this.panel.replaceChildren(...this.#describe(crowd, id, insight, isFile));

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

  /** @param {Crowd} crowd @param {number} id @param {Insight | null} insight @param {boolean} isFile */
  #describe(crowd, id, insight, isFile) {
    const [{ scene, actions }, { frame }, seat] = [this, crowd, crowd.find(id)];
    const death = frame.asked === id ? frame.death : null;
    const kind = scene.kinds[insight?.kind ?? seat?.kind ?? death?.kind ?? -1];
    const title = (state = "") => make("h3", "", `${kind?.name ?? "actor"} ${id} `, make("span", "faint", state));
    if (insight) {
      const state = insight.processes.length ? `in ${insight.state}` : stateName(insight.state, kind);
      return [title(state), ...explain(insight, actions)];
    }
    if (frame.asked !== id) return [title(), note("…")];
    if (seat) {
      const lack = isFile ? "This page does not hold its senses or its spec." : "Its senses were not recorded.";
      return [title(), recorded(scene, crowd, seat), note(lack)];
    }
    if (!death || death.tick > frame.tick) return [title(), note(absence(frame, id))];
    const before = button("Go to its last tick", () => actions.jump(death.tick - 1));
    return [title("dead"), make("p", "", obituary(scene, death)), ...(isFile ? [] : [before])];
  }
}

/** @param {string} text */
const note = (text) => make("p", "faint", text);

/** @param {(Node | string)[][]} pairs */
const table = (pairs) =>
  make("dl", "", ...pairs.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));

/** @param {string} text @param {() => void} onclick */
const button = (text, onclick) => Object.assign(make("button", "", text), { onclick });

/** @param {Scene} scene @param {Death} death */
function obituary({ dt, kinds }, { tick, cause }) {
  const when = `at tick ${tick}, after ${Number((tick * dt).toPrecision(12))} s of the run`;
  if (cause.sort === "taken") return `It was taken by ${kinds[cause.kind].name} ${cause.id} ${when}.`;
  return cause.sort === "own" ? `It died ${when}, by a “die!” in its own spec.` : `Its recorded track ended ${when}.`;
}

/** Why a frame lacks an actor that is not known to have died. @param {Frame} frame @param {number} id */
function absence({ born, oneIn, death }, id) {
  if (death || (born !== null && id >= born)) return "It has not been born by this tick.";
  if (id % oneIn) return `It is left out: this page has only the ids that are multiples of ${oneIn}.`;
  return born === null ? "It is not alive at this tick, or it was not recorded." : "It is not alive at this tick.";
}

/** @param {string} title @param {Node[]} parts */
const titled = (title, parts) => (parts.length ? [make("h4", "", title), ...parts] : []);

/** What changes in length from tick to tick comes last, so that the rest keeps still.
 * @param {Insight} insight @param {Actions} actions */
function explain({ vars, processes, specs, steps, fault, sensors, eyes, photographs }, { lookThrough }) {
  const lit = (/** @type {string} */ text, /** @type {string} */ verb, title = "") =>
    verb ? Object.assign(make("mark", verb, text), { title }) : text;
  const lines = steps.map(({ verb, text, note: why }) =>
    make("li", "", make("span", "faint", `${verb} `), lit(text, verb), make("span", "faint", why && `: ${why}`)),
  );
  const reports = sensors.map(({ text, offered, report }) => [text, make("span", offered ? "" : "faint", report)]);
  const given = processes.flatMap((each) => each.arguments.map(([name, value]) => [`${each.name} · ${name}`, value]));
  return [
    table([...given, ...vars]),
    ...specs.flatMap(({ name, pieces }) =>
      titled(name, [make("pre", "spec", ...pieces.map((piece) => lit(...piece)))]),
    ),
    ...eyes.flatMap((eye) => titled(`What it sees, within ${brief(eye.range)} m`, [picture(eye)])),
    ...photographs.flatMap((shot, lens) =>
      titled(`Its camera, within ${brief(shot.range)} m`, [
        develop(shot, make("canvas", "eye photograph")),
        button("Fill the window with it", () => lookThrough(lens)),
      ]),
    ),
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
  const state = stateName(states?.names[states.numbers[row]] ?? "", scene.kinds[kind]);
  return table([["state", state], ...own, ["position", triple(positions)]]);
}
