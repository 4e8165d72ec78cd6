// Starts `sillage lsp`, which does all the work but the colours.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

exports.activate = () => {
  const command = workspace.getConfiguration("sillage").get("path", "sillage");
  const documentSelector = [
    { scheme: "file", language: "sillage" },
    { scheme: "untitled", language: "sillage" },
    // By its name, since VS Code knows TOML only with another extension.
    { scheme: "file", pattern: "**/*.toml" },
  ];
  client = new LanguageClient("sillage", "Sillage", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
