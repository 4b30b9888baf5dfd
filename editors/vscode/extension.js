// Starts `tidemill lsp`, but only in a trusted workspace: checking a Python game runs its top level.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function start() {
  const command = workspace.getConfiguration("tidemill").get("path");
  const documentSelector = ["tide", "python"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("tidemill", "Tidemill", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
}

exports.activate = async (context) => {
  if (workspace.isTrusted) await start();
  else context.subscriptions.push(workspace.onDidGrantWorkspaceTrust(start));
};

exports.deactivate = () => client?.stop();
