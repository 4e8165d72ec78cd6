// The keyboard. Keys are the viewer's, but for those that a control needs once Tab has led to it.

import { byId, make } from "./dom.js";

/** @typedef {{key: string, name: string, does: string, action: () => void}} Shortcut */

const TYPED = "input:not([type=range], [type=checkbox])";

/** @param {Shortcut[]} shortcuts */
export function listenToKeys(shortcuts) {
  const rows = shortcuts.flatMap(({ name, does }) => [make("dt", "", make("kbd", "", name)), make("dd", "", does)]);
  byId("key-list", HTMLElement).replaceChildren(...rows);

  let isTabbing = false;
  /** A control that kept the focus would take the arrows that were meant for the run. */
  const release = () => {
    const control = document.activeElement;
    if (!isTabbing && control instanceof HTMLElement && !control.closest("dialog")) control.blur();
  };
  document.addEventListener("pointerdown", () => (isTabbing = false));
  document.addEventListener("change", ({ target }) => target === document.activeElement && release());
  document.addEventListener("pointerup", ({ target }) => {
    if (target instanceof Element && target.matches("[type=range]")) setTimeout(release);
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    isTabbing ||= key === "Tab";
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const control = target instanceof HTMLElement && target !== document.body ? target : null;
    const isTyped = control?.matches(TYPED) ?? false;
    if (key === "Escape" || (key === "Enter" && isTyped && !isTabbing)) control?.blur();
    const takesArrows = isTyped || (isTabbing && control?.matches("[type=range], select"));
    const takesSpace = isTabbing && control?.matches("button, select, [type=checkbox]");
    if (key.startsWith("Arrow") ? takesArrows : key === " " && takesSpace) return;
    const shortcut = shortcuts.find((each) => each.key.toLowerCase() === key.toLowerCase());
    if (!shortcut) return;
    event.preventDefault();
    shortcut.action();
  });
}
