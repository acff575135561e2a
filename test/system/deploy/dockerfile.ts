import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';

export const PROJECT = resolve(import.meta.dirname, '../../..');

const INSTRUCTIONS = readFileSync(join(PROJECT, 'deploy/Dockerfile'), 'utf8')
  .replaceAll('\\\n', '')
  .split('\n')
  .filter((line) => /^[A-Z]/.test(line))
  .map((line) => /^(\w+) (.*)/.exec(line).slice(1));

/** The arguments of the last instruction of this kind. */
export const instruction = (kind) => INSTRUCTIONS.findLast(([found]) => found === kind)[1];

/** Moves the image's and the pod's own paths in a text under a folder that stands for the root. */
export const under = (root) => (text) =>
  text.replace(/(?<=^|[ =])(?=\/(build|tmp|(opt|etc|var\/lib)\/toolgate)\b)/g, root);

/** Carries out the Dockerfile in a folder, with no container engine. apt's part is left to .ci/run. */
export function buildImage() {
  const root = mkdtempSync(join(tmpdir(), 'toolgate-image-'));
  chmodSync(root, 0o755);
  let cwd;
  for (const [kind, text] of INSTRUCTIONS) {
    const rest = under(root)(text);
    if (kind === 'WORKDIR') mkdirSync((cwd = rest), { recursive: true });
    if (kind === 'RUN' && !text.startsWith('apt-get')) {
      execFileSync('sh', ['-c', rest], { cwd, stdio: 'pipe' });
    }
    if (kind === 'COPY') {
      const sources = rest.split(' ').filter((word) => !word.startsWith('--'));
      const target = sources.pop();
      for (const source of sources) {
        const to = join(cwd, target, target.endsWith('/') ? basename(source) : '');
        cpSync(resolve(PROJECT, source), to, { recursive: true });
      }
    }
  }
  return root;
}
