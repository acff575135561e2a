import { name, version } from '../package.json';
import { runDemo } from './start/demo.ts';
import { openInEditor } from './start/editor.ts';

const vsix = `${name}-${version}.vsix`;

if (process.argv.includes('--demo') || !openInEditor(vsix)) {
  await runDemo();
  console.log(`
To get the sidebar, install the extension in VS Code, Cursor or another editor of that family:

  code --install-extension ${vsix}

or choose "Extensions: Install from VSIX..." in the Command Palette.`);
}
