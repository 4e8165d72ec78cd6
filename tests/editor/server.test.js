// `sillage lsp`, as an editor meets it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as lsp from "vscode-languageserver-protocol/node";
import { Editor, folderWith, ROOT } from "./client.js";

const BEE = `use flocking
use "commun.act"

# Sa vitesse, en m/s.
param célérité = 1.5
var récolte = 0
enum Humeur = {calme, fâchée}
signal danse: vector
sensor nez = olfaction(pollen, threshold: 0.01)

Abeille = (Butine | Compte) \\ {déposé}

Butine =
       touch(pâquerette)?.déposé!.tick.Butine
  else smell(nez)?air.move!(célérité * unit(air.slope)).danse!(air.slope, range: 3).tick.Butine
  else danse?avis.steer!(nearest(avis).value).tick.Butine
  else near(kind, 5)?sœurs.move!(moitié(cohesion(sœurs)) + mean(s.velocity for s in sœurs)).tick.Butine
  else tick.Butine

Compte = déposé?.set(récolte: récolte + 1).Compte
`;

const MEADOW = `[params]
essaim = 20

[world]
size = [30, 30]
boundary = "wrap"

[scents.pollen]
diffusivity = 0.5

[[sources]]
scent = "pollen"
carried_by = "pâquerette"
rate = 1

# Elle ne bouge pas.
[actors.pâquerette]
count = 3

[actors.abeille]
spec = "../specs/abeille.act"
count = "essaim"
params = { célérité = 2 }

[metrics]
miel = "sum(a.récolte for a in abeille)"
`;

const [SPEC, SHARED, SCENE] = ["specs/abeille.act", "specs/commun.act", "scenes/pré.toml"];
const FILES = { [SPEC]: BEE, [SHARED]: "fn moitié(v) = v / 2\n", [SCENE]: MEADOW };

/** @param {import("node:test").TestContext} context @param {Record<string, string>} files */
const start = (context, files = FILES) => Editor.start(context, folderWith(context, files));

/** @param {string[]} labels @param {string[]} wanted @param {string[]} unwanted */
function offers(labels, wanted, unwanted) {
  assert.deepEqual(
    [...wanted, ...unwanted].filter((label) => labels.includes(label)),
    wanted,
  );
}

for (const [saved, change] of /** @type {[string, (text: string) => string][]} */ ([
  ["with line feeds", (text) => text],
  ["by Windows", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["with each accent as a letter of its own", (text) => text.normalize("NFD")],
])) {
  test(`a broken spec with accents, saved ${saved}, is marked at the very words until it is mended`, async (t) => {
    const editor = await start(t, {});
    const broken = `assert "où va l'🐝" always (célérite > 0)
param célérité = 1.5
Été = move!(célérité * wander()).tick.Éte
`;
    await editor.type("é.act", change(broken));
    const problems = await editor.problems("é.act");
    const bare = (/** @type {string} */ text) => change(text).replace("\ufeff", "");
    assert.deepEqual(await editor.marks("é.act"), ["error: célérite", "error: Éte"].map(bare));
    assert.ok(problems[0].message.includes(bare("did you mean `célérité`?")), problems[0].message);

    await editor.type("é.act", change(broken.replace("1.5", "1,5").replace(".tick", " tick")));
    assert.deepEqual(await editor.marks("é.act"), ["error: ,", "error: tick"]);
    assert.equal(await editor.definition("é.act", bare("move!(cé^lérité")), `é.act:2 ${bare("célérité")}`);

    await editor.type("é.act", change(broken.replace("célérite", "célérité").replace("Éte", "Été")));
    assert.deepEqual(await editor.marks("é.act"), []);
  });
}

test("columns count units of UTF-16", async (t) => {
  const editor = await start(t, {});
  await editor.type("untitled:1", 'A = tick.A\nassert "é🐝" always (oups)');
  const [{ found }] = await editor.problems("untitled:1");
  assert.deepEqual(found.range, lsp.Range.create(1, 21, 1, 25));
});

test("the checker's warnings, deadlocks and failing claims show as you type", async (t) => {
  const editor = await start(t, {});
  const spec = "param oublié = 1\nA = move!(wander()).tick.A else die!.0\nassert never move!\nassert never die!";
  await editor.type("a.act", spec.replace("\nassert never die!", ""));
  assert.deepEqual((await editor.marks("a.act")).sort(), ["error: never move!", "warning: die!", "warning: oublié"]);

  await editor.type("a.act", "A = (tau.a!.b?.0 | b!.a?.0) \\ {a, b}");
  const [deadlock] = await editor.problems("a.act");
  assert.equal(deadlock.level, "error");
  assert.match(deadlock.message, /deadlock[\s\S]*it happens by: tau \(line 1\)/);

  await editor.type("a.act", "var n: 0..999999 = 0\nA = set(n: (n + 1) % 999999).tick.A");
  assert.deepEqual(await editor.marks("a.act"), ["hint: A"]);
});

test("a spec is checked against the scene that uses it, saved or not", async (t) => {
  const editor = await start(t);
  await editor.type(SPEC);
  assert.deepEqual(await editor.marks(SPEC), []);

  await editor.type(SPEC, BEE.replace("touch(pâquerette)", "touch(paquerette)").replace("(pollen", "(polen"));
  assert.deepEqual(await editor.marks(SPEC), ["error: polen", "error: paquerette"]);
  const [, kind] = await editor.problems(SPEC);
  assert.match(kind.message, /no kind `paquerette`\ndid you mean `pâquerette`/);
  assert.equal(kind.found.relatedInformation?.[0].message, "as pré.toml uses it");
  assert.deepEqual(await editor.marks(SCENE), Array(2).fill("error: ../specs/abeille.act"));

  await editor.type(SCENE, MEADOW.replaceAll("pâquerette", "paquerette").replaceAll("pollen", "polen"));
  assert.deepEqual([await editor.marks(SPEC), await editor.marks(SCENE)], [[], []]);

  await editor.close(SCENE);
  await editor.type(SPEC, BEE.replaceAll("célérité", "vitesse"));
  assert.deepEqual([await editor.marks(SPEC), await editor.marks(SCENE)], [[], ["error: célérité"]]);
  await editor.type(SPEC, BEE);
  assert.deepEqual(await editor.marks(SCENE), []);
});

test("a spec whose scene is broken is still checked", async (t) => {
  const editor = await start(t, { ...FILES, [SCENE]: MEADOW.replace("[30, 30]", "[30, 30") });
  await editor.type(SPEC, BEE.replace("unit(air", "unité(air"));
  assert.deepEqual(await editor.marks(SPEC), ["error: unité"]);
  assert.equal((await editor.marks(SCENE)).length, 1);
});

test("a file of shared functions is checked through the spec that uses it", async (t) => {
  const editor = await start(t, { [SPEC]: BEE, [SHARED]: FILES[SHARED] });
  await editor.type(SHARED);
  assert.deepEqual(await editor.marks(SHARED), []);
  await editor.type(SPEC, `${BEE})`);
  assert.deepEqual([await editor.marks(SHARED), await editor.marks(SPEC)], [[], ["error: )"]]);
  await editor.close(SPEC);
  await editor.type(SHARED, "fn moitié(v) = w / 2");
  assert.deepEqual([await editor.marks(SHARED), await editor.marks(SPEC)], [["error: w"], ["error: commun.act"]]);
});

test("a scene is found anywhere in the workspace, also if it is made later", async (t) => {
  const folder = folderWith(t, { "a/b/loup.act": "Loup = near(mouton, 3)?.tick.Loup", "c/d/notes.txt": "" });
  const editor = await Editor.start(t, folder, { isWorkspace: true });
  await editor.type("a/b/loup.act");
  assert.deepEqual(await editor.marks("a/b/loup.act"), []);

  writeFileSync(join(folder, "c/d/bois.toml"), "actors.loup = { spec = '..\\..\\a\\b\\loup.act' }");
  /** @type {lsp.FileEvent[]} */
  const changes = [{ uri: editor.document(join(folder, "c/d/bois.toml")).uri, type: lsp.FileChangeType.Created }];
  await editor.connection.sendNotification(lsp.DidChangeWatchedFilesNotification.type, { changes });
  await editor.type("a/b/loup.act");
  assert.deepEqual(await editor.marks("a/b/loup.act"), ["error: mouton"]);
});

test("a scene's errors are marked, within its expressions too, and other TOML is left alone", async (t) => {
  const editor = await start(t);
  await editor.type(SCENE, MEADOW.replace("a.récolte", "a.recolte"));
  assert.deepEqual(await editor.marks(SCENE), ["error: recolte"]);
  await editor.type(SCENE, MEADOW.replace("diffusivity", "diffusivité"));
  assert.deepEqual(await editor.marks(SCENE), ["error: diffusivité"]);
  await editor.type(SCENE, MEADOW.replace("[30, 30]", "[30.4, 30]").replace("wrap", "wall"));
  assert.deepEqual(await editor.marks(SCENE), ["warning: [30.4, 30]"]);

  assert.deepEqual(await editor.complete("Cargo.toml", '[package]\nname = "x"\n[run]\n^'), []);
  assert.deepEqual(await editor.marks("Cargo.toml"), []);
});

test("hover gives the manual's words, and the user's own", async (t) => {
  const editor = await start(t);
  await editor.type(SPEC);
  await editor.type(SCENE);
  const manual = readFileSync(join(ROOT, "docs/language.md"), "utf8");
  const [, meaning] = manual.match(/^\| `near\(.*\| sensor \| (.*) \|$/m) ?? assert.fail("no row");
  assert.ok((await editor.hover(SPEC, "ne^ar(kind")).includes(meaning));
  for (const [name, context, wanted] of /** @type {[string, string, RegExp][]} */ ([
    [SPEC, "move!(cél^érité", /param célérité = 1.5\n```\n\nSa vitesse, en m\/s\./],
    [SPEC, "thresh^old:", /A reading under this/],
    [SPEC, "ran^ge: 3", /every other actor within/],
    [SPEC, "air.sl^ope", /where the scent grows/],
    [SPEC, "el^se smell", /P if it can begin now/],
    [SPEC, "cohe^sion(", /fn cohesion\(group\)/],
    [SPEC, "touch(pâq^uerette", /A kind of pré.toml[\s\S]*count = 3[\s\S]*Elle ne bouge pas/],
    [SCENE, "bound^ary", /default: `"wall"`/],
    [SCENE, "[sce^nts.", /a scent, which spreads/],
    [SCENE, "{ célé^rité", /Sa vitesse/],
    [SCENE, '"su^m(', /the sum or the mean/],
    [SPEC, "# Sa vit^esse", /^$/],
  ])) {
    assert.match(await editor.hover(name, context), wanted, context);
  }
});

test("definitions are found across specs, scenes and the standard library", async (t) => {
  const editor = await start(t);
  await editor.type(SPEC);
  await editor.type(SCENE);
  for (const [name, context, wanted] of [
    [SPEC, "| Com^pte", `${SPEC}:20 Compte`],
    [SPEC, "^déposé!", `${SPEC}:20 déposé`],
    [SPEC, "danse^?avis", `${SPEC}:8 danse`],
    [SPEC, "smell(n^ez", `${SPEC}:9 nez`],
    [SPEC, "set(réc^olte:", `${SPEC}:6 récolte`],
    [SPEC, "in sœ^urs", `${SPEC}:17 sœurs`],
    [SPEC, "moi^tié(", `${SHARED}:1 moitié`],
    [SPEC, '"com^mun.act', `${SHARED}:1 `],
    [SPEC, "(pol^len", `${SCENE}:8 pollen`],
    [SCENE, "specs/abe^ille", `${SPEC}:1 `],
    [SCENE, '"ess^aim"', `${SCENE}:2 essaim`],
    [SCENE, '"pâqu^erette"', `${SCENE}:17 pâquerette`],
    [SCENE, "a.réc^olte", `${SPEC}:6 récolte`],
    [SCENE, "{ cél^érité", `${SPEC}:5 célérité`],
  ]) {
    assert.equal(await editor.definition(name, context), wanted, context);
  }
  assert.match(`${await editor.definition(SPEC, "cohe^sion(")}`, /flocking.act:\d+ cohesion$/);
  assert.match(`${await editor.definition(SPEC, "un^it(")}`, /prelude.act:\d+ unit$/);
});

test("a local name hides a param only as far as it reaches", async (t) => {
  const editor = await start(t, {});
  const lines = ["param x = 1", "A =", "c?x.", "move!(x * mean(x.offset for", "x in g)).A", "else let (", "x: x + 1)"];
  await editor.type("a.act", `${lines.join("\n")} d!(x).A\nelse e!(x).A\nB(x) = f!(x).0`);
  const lineOf = async (/** @type {string} */ context) => (await editor.definition("a.act", context))?.slice(6, -2);
  const contexts = ["move!(^x", "mean(^x", ": ^x + 1", "d!(^x", " e!(^x", "f!(^x"];
  assert.deepEqual(await Promise.all(contexts.map(lineOf)), ["3", "5", "1", "7", "1", "9"]);
});

test("completion in a half-written spec offers what can stand there", async (t) => {
  const editor = await start(t);
  const at = (/** @type {string} */ line) => editor.complete(SPEC, `${BEE}${line}\nFin = 0`);
  offers(await at("^"), ["param", "sensor", "assert"], ["move", "sqrt"]);
  offers(await at("use ^"), ["steering", "timing"], ["prelude", "move"]);
  offers(await at("sensor œil = vi^"), ["vision", "camera"], ["near", "sqrt"]);
  offers(await at("sensor œil = vision(^"), ["range:", "angle:", "célérité"], ["closest:"]);
  offers(await at("B = tick.^"), ["Butine", "Fin", "move", "danse", "déposé", "when"], ["sqrt", "vision"]);
  offers(await at("B = near(^"), ["pâquerette", "abeille", "kind"], ["essaim", "Butine", "move"]);
  offers(
    await at("B = near(kind, 2)?là.move!(cé^"),
    ["là", "célérité", "moitié", "cohesion", "calme"],
    ["seek", "air"],
  );
  offers(await at("B = near(kind, 2)?là.move!(nearest(là).^"), ["offset", "récolte"], ["x", "slope"]);
  offers(await at("B = smell(nez)?a.move!(a.^"), ["slope", "intensity", "cells"], ["mass", "x"]);
  offers(await at("B = smell(nez)?a.move!(sum(c.^ for c in a.cells"), ["intensity", "offset"], ["slope"]);
  offers(await at("B = spawn!(kind, ^"), ["offset:", "récolte:"], []);
  offers(await at("assert ^"), ["never", "always", "Butine"], ["sqrt"]);
  assert.deepEqual(await at("B = move!(heading.^"), ["x", "y", "z"]);
  assert.deepEqual(await at("B = when (last.^"), ["miel"]);
  assert.deepEqual(await at("# un mot^"), []);
});

test("completion in a half-written scene offers keys, names and a spec's params", async (t) => {
  const editor = await start(t);
  const at = (/** @type {string} */ lines) => editor.complete(SCENE, `${MEADOW}${lines}\n\n[run]\nticks = 3`);
  offers(await at("[^"), ["wind", "events", "actors"], ["count"]);
  offers(await at("[actors.guêpe]\nma^"), ["max_speed", "flight", "lattice"], ["diffusivity", "ticks"]);
  offers(await at("[actors.guêpe]\nflight = { lift = 1, ^ }"), ["thrust", "min_speed"], ["buoyancy", "count"]);
  offers(await at("[actors.guêpe]\nat = [1,\nra^ = 2"), ["radius"], []);
  offers(await at('[[solids]]\nchildren = [{ shape = "^" }]'), ["box", "cone"], ["fish"]);
  offers(await at('x = "count(^'), ["abeille", "essaim", "miel", "mean"], ["move", "nez"]);
  offers(await at('x = "sum(b.^ for b in abeille)"'), ["récolte", "position", "state"], []);
  assert.deepEqual(await at("[[events]]\nset = { actors.abeille.params.^"), ["célérité"]);
  assert.deepEqual(await at('[[sources]]\nscent = "^"'), ["pollen"]);
  const started = await editor.complete(SCENE, MEADOW.replace('count = "essaim"', 'process = "^"'));
  assert.deepEqual(started, ["Abeille", "Butine", "Compte"]);
});

test("every stage of typing a spec and a scene gets an answer", async (t) => {
  const editor = await start(t);
  for (const [name, whole] of [
    [SPEC, BEE],
    [SCENE, MEADOW],
  ]) {
    for (let length = 0; length <= whole.length; length++) {
      for (const rest of ["", whole.slice(length + 2)]) {
        await editor.complete(name, `${whole.slice(0, length)}^${rest}`);
        await editor.hover(name, `${whole.slice(0, length)}^`);
      }
    }
    await editor.type(name, whole);
    assert.deepEqual(await editor.marks(name), []);
  }
});

test("a request that makes no sense is refused, and the next is answered", async (t) => {
  const editor = await start(t);
  await editor.type(SPEC);
  await assert.rejects(editor.connection.sendRequest("textDocument/rename", {}), { code: -32601 });
  await assert.rejects(editor.connection.sendRequest("textDocument/hover", {}), { code: -32602 });
  const beyond = { ...editor.at(SPEC, "^use"), position: { line: 19, character: 900 } };
  assert.ok(await editor.connection.sendRequest(lsp.HoverRequest.type, beyond));
});

test("no shipped scene or spec has an error or a warning", async (t) => {
  const editor = await Editor.start(t, ROOT);
  const within = (/** @type {string} */ folder) => readdirSync(join(ROOT, folder)).map((name) => `${folder}/${name}`);
  const names = ["scenes", "specs", "specs/std"].flatMap(within).filter((name) => /\.(act|toml)$/.test(name));
  assert.ok(names.length > 50);
  for (const name of names) await editor.type(name);
  for (const name of names) {
    const problems = await editor.problems(name);
    assert.deepEqual(
      problems.filter(({ level }) => level !== "hint").map(({ message }) => message),
      [],
      name,
    );
  }
});
