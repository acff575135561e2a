const { rmSync } = require('node:fs');
const { createServer } = require('node:net');
const { runInThisContext } = require('node:vm');
const vscode = require('vscode');

exports.activate = () => {
  listen();
  // A workspace file's folders can arrive after activation.
  vscode.workspace.onDidChangeWorkspaceFolders(listen);
};

/** Each window listens beside its first folder. A request is a function's source and its argument. */
function listen() {
  const path = `${vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? `${process.env.HOME}/empty`}.sock`;
  rmSync(path, { force: true });
  createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = [];
    socket.on('data', (chunk) => chunks.push(chunk));
    socket.on('end', async () => {
      try {
        const { source, argument } = JSON.parse(Buffer.concat(chunks));
        const value = await runInThisContext(`(${source})`)(vscode, argument);
        socket.end(JSON.stringify({ value }));
      } catch (error) {
        socket.end(JSON.stringify({ error: String(error) }));
      }
    });
  }).listen(path);
}
