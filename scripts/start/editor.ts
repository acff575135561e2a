import spawn from 'cross-spawn';
import which from 'which';

const EDITORS = ['code', 'code-insiders', 'codium', 'cursor', 'windsurf'];

/** Installs the VSIX in the first editor on PATH and opens a window. False if that cannot be done. */
export function openInEditor(vsix: string): boolean {
  const editor = EDITORS.find((command) => which.sync(command, { nothrow: true }));
  if (!editor) {
    console.log('\nNo editor is on PATH, so here is the server by itself.');
    return false;
  }
  const run = (...args: string[]) => spawn.sync(editor, args, { stdio: 'inherit' }).status === 0;
  if (run('--install-extension', vsix, '--force') && run('--new-window')) {
    console.log(`\nInstalled in ${editor}. Open "MCP Toolgate" in the activity bar.`);
    return true;
  }
  console.log(`\n${editor} could not be started, so here is the server by itself.`);
  return false;
}
