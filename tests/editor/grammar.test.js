// The TextMate grammar, in the tokeniser that VS Code uses.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { ROOT } from "./client.js";

const read = (/** @type {string[]} */ ...path) => readFileSync(join(ROOT, ...path), "utf8");

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const [{ scopeName, path }] = JSON.parse(read("editors/vscode/package.json")).contributes.grammars;
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(read("editors/vscode", path), path),
});
const grammar = (await registry.loadGrammar(scopeName)) ?? assert.fail("no grammar");

/** The pieces of a text whose scope starts in this way. @param {string} text @param {string} scope */
function pieces(text, scope) {
  let stack = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    const found = tokens.filter((token) => token.scopes.at(-1)?.startsWith(scope));
    return found.map((token) => line.slice(token.startIndex, token.endIndex));
  });
}

test("each part of a spec has its scope, in any script", () => {
  const spec = `use steering # tick "no"
input élan = 2.5e-3
fn côté(input) = input != 40deg
Été = near(kind, max(1, 2), closest: 3)?x2.déposé!.été?.move!(x2.étick).tick.Été else 0
assert "a # b" never move!
  while offered wind
var never: 0..9 = true`;
  for (const [scope, wanted] of Object.entries({
    comment: ['# tick "no"'],
    string: ['"a # b"'],
    storage: ["use", "input", "fn", "assert", "var"],
    "constant.numeric": ["2.5e-3", "40deg", "1", "2", "3", "0", "0", "9"],
    "constant.language": ["true"],
    "keyword.control": ["tick", "else"],
    "keyword.other.claim": ["never", "while", "offered"],
    "support.function.action": ["near", "déposé", "été", "move", "move"],
    "entity.name.type": ["Été", "Été"],
    "entity.name.function": ["côté", "max"],
    "variable.parameter": ["closest"],
    "variable.other": ["élan", "never"],
  })) {
    assert.deepEqual(pieces(spec, scope), wanted, scope);
  }
});

test("every word that the language reserves has a colour", () => {
  const [, list] = read("src/lang/syntax/token.rs").match(/KEYWORDS[^=]*= \[([^\]]*)\]/) ?? assert.fail("no list");
  const words = list.match(/[a-z]+/g) ?? [];
  assert.ok(words.length > 20);
  for (const word of words) assert.deepEqual([...pieces(word, "keyword"), ...pieces(word, "storage")], [word]);
});

test("no claim of a shipped spec takes in the declarations after it", () => {
  for (const name of readdirSync(join(ROOT, "specs")).filter((name) => name.endsWith(".act"))) {
    const spec = `${read("specs", name)}\nLast = tick.Last\nparam last = 1`;
    const openings = spec.match(/^(use|param|var|input|enum|signal|sensor|fn|assert)\b/gm);
    assert.deepEqual(pieces(spec, "storage"), openings, name);
  }
});
