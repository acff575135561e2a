import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { COMPILED_IN, MIT_COPYRIGHTS, REMARKS } from './known.ts';
import { requirePermissive } from './permissive.ts';

interface Manifest {
  name: string;
  version: string;
  license?: unknown;
}

const PACKAGE_ROOT = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)\b/i;
/** How the MCP SDK's bundler marks a library that it has copied into one of the SDK's files. */
const INLINED = /^\/\/#region .*node_modules\/((?:@[^/]+\/)?[^/]+)\//gm;

const HEADING = 'MCP Toolgate includes the works below, each under its own licence.\n';
const RULE = '='.repeat(80);

const read = (path: string) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n').trim();

/** The notices for bundles made of these files. Throws if a work among them may not ship. */
export function noticesFor(inputs: Iterable<string>): string {
  const filesByRoot = new Map<string, string[]>();
  for (const path of inputs) {
    const root = PACKAGE_ROOT.exec(path)?.[0];
    if (root) filesByRoot.set(root, [...(filesByRoot.get(root) ?? []), path]);
  }
  const notices = [...filesByRoot].flatMap(([root, files]) => noticesOfPackage(root, files));
  return [HEADING, ...[...new Set(notices)].sort()].join('\n');
}

function noticesOfPackage(root: string, files: string[]): string[] {
  const { name, version, licence, texts } = readPackage(root, files);
  const inlined = files.flatMap((path) => [...read(path).matchAll(INLINED)]);
  const parts = new Set([...inlined.map(([, part = '']) => part), ...(COMPILED_IN[name] ?? [])]);
  return [
    notice(`${name} ${version} (${licence})`, [REMARKS[name] ?? [], texts].flat()),
    ...[...parts].map((part) => noticeOfPart(part, name)),
  ];
}

/** A work inside a package has no licence file. Unless it is known, an installed copy's stands in. */
function noticeOfPart(name: string, host: string): string {
  const root = `node_modules/${name}`;
  const { licence, texts } =
    !MIT_COPYRIGHTS[name] && existsSync(root)
      ? readPackage(root, [])
      : { licence: 'MIT', texts: [mitLicenceOf(name)] };
  return notice(`${name}, inside ${host} (${licence})`, texts);
}

function readPackage(root: string, files: string[]) {
  const manifest: Manifest = JSON.parse(read(join(root, 'package.json')));
  const { name, version, license: licence } = manifest;
  requirePermissive(name, licence);
  // A folder of borrowed code, such as undici's fetch, can have a licence of its own.
  const folders = new Set([root, ...files.map((path) => dirname(path)).sort()]);
  const texts = [...folders].flatMap(licencesIn);
  return { name, version, licence, texts: texts.length > 0 ? texts : [mitLicenceOf(name)] };
}

function licencesIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => LICENCE_FILE.test(name));
  return names.sort().map((name) => read(join(folder, name)));
}

function mitLicenceOf(name: string): string {
  const copyright = MIT_COPYRIGHTS[name];
  if (!copyright) {
    throw new Error(`${name} is bundled with no licence text. See scripts/notices/known.ts.`);
  }
  return read('LICENSE').replace(/^Copyright .*/m, copyright);
}

function notice(title: string, texts: string[]): string {
  return `${RULE}\n${title}\n${RULE}\n\n${texts.join('\n\n')}\n`;
}
