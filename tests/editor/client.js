// An editor, made of the library that VS Code's own client is built on.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as lsp from "vscode-languageserver-protocol/node";
import { TextDocument } from "vscode-languageserver-textdocument";

export const SILLAGE = process.env.SILLAGE ?? "sillage";
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const LEVELS = ["", "error", "warning", "information", "hint"];

/**
 * A new folder that holds these files, and whose own name needs escaping in an address.
 * @param {import("node:test").TestContext} test
 * @param {Record<string, string>} files
 */
export function folderWith(test, files) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "sillage-editor-")));
  test.after(() => rmSync(scratch, { recursive: true }));
  const folder = join(scratch, "forêt #1 à 50%");
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export class Editor {
  /** @type {Map<string, TextDocument>} */
  documents = new Map();
  /** The latest for each path. @type {Map<string, lsp.PublishDiagnosticsParams>} */
  published = new Map();
  onPublish = () => {};

  /** @param {string} folder */
  constructor(folder) {
    this.folder = folder;
    this.server = spawn(SILLAGE, ["lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
    this.ended = once(this.server, "exit");
    this.connection = lsp.createProtocolConnection(this.server.stdout, this.server.stdin);
    this.connection.onNotification(lsp.PublishDiagnosticsNotification.type, (params) => {
      this.published.set(params.uri.startsWith("file:") ? fileURLToPath(params.uri) : params.uri, params);
      this.onPublish();
    });
    this.connection.listen();
  }

  /**
   * The test fails unless the server is still well at its end, and stops when it is told to.
   * @param {import("node:test").TestContext} test
   * @param {string} folder
   */
  static async start(test, folder, { isWorkspace = false } = {}) {
    const editor = new Editor(folder);
    const { connection } = editor;
    test.after(async () => {
      await connection.sendRequest(lsp.ShutdownRequest.type);
      await connection.sendNotification(lsp.ExitNotification.type);
      assert.deepEqual(await editor.ended, [0, null]);
    });
    const workspaceFolders = isWorkspace ? [{ uri: pathToFileURL(folder).href, name: "work" }] : null;
    const client = { processId: process.pid, rootUri: null, capabilities: {}, workspaceFolders };
    await connection.sendRequest(lsp.InitializeRequest.type, client);
    await connection.sendNotification(lsp.InitializedNotification.type, {});
    return editor;
  }

  /** @param {string} name */
  path(name) {
    return name.startsWith("untitled:") ? name : join(this.folder, name);
  }

  /** As it is open, or else on disk. @param {string} path */
  document(path) {
    return this.documents.get(path) ?? TextDocument.create(pathToFileURL(path).href, "", 0, readFileSync(path, "utf8"));
  }

  /**
   * Opens a file, or types a new text into it. Nothing is saved.
   * @param {string} name
   * @param {string} [text]
   */
  async type(name, text = readFileSync(this.path(name), "utf8")) {
    const path = this.path(name);
    const uri = path === name ? name : pathToFileURL(path).href;
    const version = (this.documents.get(path)?.version ?? 0) + 1;
    const languageId = name.endsWith(".toml") ? "toml" : "sillage";
    this.documents.set(path, TextDocument.create(uri, languageId, version, text));
    if (version === 1) {
      const textDocument = { uri, languageId, version, text };
      await this.connection.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
    } else {
      const change = { textDocument: { uri, version }, contentChanges: [{ text }] };
      await this.connection.sendNotification(lsp.DidChangeTextDocumentNotification.type, change);
    }
  }

  /** @param {string} name */
  async close(name) {
    const textDocument = { uri: this.document(this.path(name)).uri };
    this.documents.delete(this.path(name));
    await this.connection.sendNotification(lsp.DidCloseTextDocumentNotification.type, { textDocument });
  }

  /** Waits until every open text has been checked as it now is. */
  async settle() {
    const isChecked = () =>
      [...this.documents].every(([path, document]) => this.published.get(path)?.version === document.version);
    while (!isChecked()) {
      const published = new Promise((resolve) => {
        this.onPublish = () => resolve(null);
      });
      await Promise.race([published, this.ended.then(() => assert.fail("the server has ended"))]);
    }
    // The server answers in order, so the rest of those diagnostics come before this does.
    const nowhere = { textDocument: { uri: "untitled:none" }, position: { line: 0, character: 0 } };
    await this.connection.sendRequest(lsp.HoverRequest.type, nowhere);
  }

  /** Each diagnostic of a file, with the text that the editor would underline. @param {string} name */
  async problems(name) {
    await this.settle();
    const document = this.document(this.path(name));
    return (this.published.get(this.path(name))?.diagnostics ?? []).map((found) => ({
      level: LEVELS[found.severity ?? 0],
      marked: document.getText(found.range),
      message: String(found.message),
      found,
    }));
  }

  /** The same in short. @param {string} name */
  async marks(name) {
    return (await this.problems(name)).map(({ level, marked }) => `${level}: ${marked}`);
  }

  /**
   * The cursor stands where `context` has its `^`.
   * @param {string} name
   * @param {string} context
   */
  at(name, context) {
    const document = this.document(this.path(name));
    const start = document.getText().indexOf(context.replace("^", ""));
    assert.ok(start >= 0, context);
    return { textDocument: { uri: document.uri }, position: document.positionAt(start + context.indexOf("^")) };
  }

  /** @param {string} name @param {string} context */
  async hover(name, context) {
    const hover = await this.connection.sendRequest(lsp.HoverRequest.type, this.at(name, context));
    return lsp.MarkupContent.is(hover?.contents) ? hover.contents.value : "";
  }

  /** The file, the line from 1, and the text there. @param {string} name @param {string} context */
  async definition(name, context) {
    const place = await this.connection.sendRequest(lsp.DefinitionRequest.type, this.at(name, context));
    if (!lsp.Location.is(place)) return null;
    const path = fileURLToPath(place.uri);
    return `${path.replace(`${this.folder}/`, "")}:${place.range.start.line + 1} ${this.document(path).getText(place.range)}`;
  }

  /** Types a text, and gives the labels that are offered at its `^`. @param {string} name @param {string} text */
  async complete(name, text) {
    await this.type(name, text.replace("^", ""));
    const items = await this.connection.sendRequest(lsp.CompletionRequest.type, this.at(name, text));
    return Array.isArray(items) ? items.map((item) => item.label) : [];
  }
}
