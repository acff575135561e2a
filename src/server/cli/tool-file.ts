import { hash } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import { parseToolFile } from '../../authoring/document.ts';
import { formatFault, type Review, reviewTools } from '../../authoring/review.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { coerce } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { openConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { approvalsIn, findToolFiles, readTextFile } from '../../store/tool-files.ts';
import { DEFINITION } from '../../tools/own/schema.ts';
import { inspect } from './inspect.ts';
import type { Launch } from './launch.ts';
import { confirm, diffOf, printInFull } from './review.ts';
import { plain, print } from './terminal.ts';

export async function review(launch: Launch, file: string, json: boolean): Promise<void> {
  const found = await reviewOf(launch, file);
  await (json ? print(JSON.stringify(found)) : show(found));
}

export async function approve(launch: Launch, file: string, sha256?: string): Promise<void> {
  const found = await reviewOf(launch, file);
  await show(found);
  await confirm('Approve this text?', found.sha256, sha256, { subject: 'file', done: 'approved' });
  approvalsIn(launch.home).approve(found.path, found.text);
  await print(plain(`Approved ${found.path}. Any change to it will wait for approval again.`));
}

export async function revoke(launch: Launch, file: string): Promise<void> {
  const found = await reviewOf(launch, file);
  if (found.approved === undefined) return print(plain(`${found.path} is not approved.`));
  await show(found);
  approvalsIn(launch.home).revoke(found.path);
  await print(plain(`Revoked ${found.path}. Its tools are gone from every client.`));
}

/** The text, its hash and the account of its tools all come from one read. */
async function reviewOf({ home, roots }: Launch, file: string): Promise<Review> {
  const path = await repositoryFile(home, file, roots);
  const { bytes, text } = await readTextFile(path).catch((error: unknown) => {
    throw new Failure('FAILED', `${path} cannot be read: ${messageOf(error)}.`);
  });
  const approved = approvalsIn(home).textOf(path);
  const { ownTools } = await inspect(home, [...roots, dirname(dirname(path))]);
  return {
    path,
    text,
    sha256: hash('sha256', bytes),
    approved,
    tools: reviewTools(definitionsIn(path, text), definitionsIn(path, approved ?? '')),
    faults: ownTools.faults.filter((fault) => fault.file === path),
  };
}

async function repositoryFile(home: Home, file: string, roots: string[]): Promise<string> {
  const settings = await openConfigFile(home).read();
  const listed = settings.ok ? settings.value.config.toolFiles : [];
  const paths = ['.', ...roots].map((root) => resolve(root, file));
  const repositories = paths.map((path) => dirname(dirname(path)));
  const known = findToolFiles(home, listed, repositories);
  const [found] = paths.flatMap((wanted) => known.filter(({ path }) => path === wanted));
  if (found?.proposed) return found.path;
  throw new Failure(
    'INVALID_ARGUMENTS',
    found
      ? `${file} is listed in the toolFiles setting, so it counts with no approval.`
      : `${file} is not a YAML or JSON file in a repository's .toolgate folder.`,
  );
}

/** Coerced as the loader does it, so that no other spelling of a template goes unmentioned. */
function definitionsIn(path: string, text: string): Record<string, unknown> {
  const document = parseToolFile(path, text);
  const tools = 'value' in document && isRecord(document.value) && document.value.tools;
  const entries = isRecord(tools) ? Object.entries(tools) : [];
  return Object.fromEntries(entries.map(([name, tool]) => [name, coerce(tool, DEFINITION)]));
}

async function show({ path, text, sha256, approved, tools, faults }: Review): Promise<void> {
  const state = approved === text ? 'approved' : 'changed since it was approved';
  const lines = [
    `${path} (${approved === undefined ? 'not approved' : state})`,
    '',
    ...diffOf(approved ?? text, text),
    '',
    ...tools.flatMap(({ name, change, effects }) => [
      `${name} (${change})`,
      ...Object.entries(effects).flatMap(([label, what]) => (what ? `  ${label}: ${what}` : [])),
    ]),
    ...faults.map(formatFault),
    '',
    `SHA-256: ${sha256}`,
  ];
  await printInFull(lines);
}
