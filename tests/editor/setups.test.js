// The manual's lines for Neovim and Helix, in those editors. Each is skipped unless it is installed.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { folderWith, ROOT, SILLAGE } from "./client.js";

const page = readFileSync(join(ROOT, "docs/editor.md"), "utf8");
const block = (/** @type {string} */ language) => page.split(`\`\`\`${language}\n`)[1].split("```")[0];

/** With the folder as its home. @param {string} folder @param {string} command @param {string[]} words */
function run(folder, command, words) {
  const PATH = dirname(SILLAGE) + delimiter + process.env.PATH;
  const env = { PATH, HOME: folder, HELIX_RUNTIME: process.env.HELIX_RUNTIME, LANG: "C.UTF-8" };
  const { stdout, stderr } = spawnSync(command, words, { cwd: folder, env, encoding: "utf8" });
  return stdout + stderr;
}

const neovim = spawnSync("nvim", ["--version"], { encoding: "utf8" }).stdout ?? "";
const hasNeovim = /^NVIM v(0\.(1[1-9]|[2-9]\d)|[1-9])/.test(neovim);
const hasHelix = spawnSync("hx", ["--version"]).status === 0;

test("Neovim marks the errors of a spec and of a scene", { skip: !hasNeovim && "no Neovim 0.11" }, (t) => {
  const folder = folderWith(t, {
    "init.lua": block("lua"),
    "é.act": "Été = move!(wander()).tick.Éte",
    "pré.toml": "[world]\nsizé = [9, 9]",
    "show.lua": `vim.wait(120000, function() return #vim.diagnostic.get(0) > 0 end)
local it = vim.diagnostic.get(0)[1]
io.write(vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1])`,
  });
  const marked = (/** @type {string} */ name) =>
    run(folder, "nvim", ["--headless", "-u", "init.lua", name, "+luafile show.lua", "+qa!"]);
  assert.deepEqual(["é.act", "pré.toml"].map(marked), ["Éte", "sizé"]);
});

test("Helix finds the server for specs and for scenes", { skip: !hasHelix && "no Helix" }, (t) => {
  const folder = folderWith(t, { ".config/helix/languages.toml": block("toml") });
  for (const language of ["sillage", "toml"]) assert.ok(run(folder, "hx", ["--health", language]).includes(SILLAGE));
});
