// The error and the notes above the world. One that is closed stays so until its text changes.

import { byId, setText } from "./dom.js";

const reopen = byId("reopen", HTMLElement);

class Notice {
  isClosed = false;

  /** @param {string} id */
  constructor(id) {
    this.text = byId(id, HTMLElement);
    this.text.nextElementSibling?.addEventListener("click", () => {
      this.isClosed = true;
      present();
    });
  }

  /** @param {string} text */
  say(text) {
    if (text === this.text.textContent) return;
    setText(this.text, text);
    this.isClosed = false;
    present();
  }
}

const [problem, notes] = [new Notice("problem"), new Notice("notes")];

function present() {
  for (const { text, isClosed } of [problem, notes]) {
    text.parentElement?.toggleAttribute("hidden", isClosed || !text.textContent);
  }
  reopen.hidden = !problem.isClosed && !notes.isClosed;
}

reopen.addEventListener("click", () => {
  problem.isClosed = notes.isClosed = false;
  present();
});

/** An empty text takes the last complaint away. @param {unknown} error */
export function complain(error) {
  problem.say(error instanceof Error ? error.message : String(error));
}

/** @param {string[]} sentences Each without its capital and its full stop. */
export function remark(sentences) {
  notes.say(sentences.map((note) => `${note[0].toUpperCase()}${note.slice(1)}.`).join("\n"));
}
