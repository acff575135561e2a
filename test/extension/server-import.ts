import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { checkConfig } from '../../src/config/parse.ts';
import { CLIENTS } from '../../src/extension/clients/catalog.ts';
import { candidatesAmong } from '../../src/extension/servers/import/candidates.ts';
import { planImport } from '../../src/extension/servers/import/plan.ts';
import { findSources, readSources } from '../../src/extension/servers/import/sources.ts';

export const KEY = 'q7Zr2Lw9Xc4Vb8Nm1Ks5';
export const AROUND = { userHome: '/home/u', hosted: {} };

export function imported(entries, { answers = {}, hosted = {}, secrets = [] } = {}) {
  const { candidates, refused } = candidatesAmong(entries, { ...AROUND, hosted });
  const chosen = candidates.map((candidate) => ({
    candidate,
    answers: new Map(Object.entries<string>(answers)),
  }));
  const plan = planImport(chosen, { servers: Object.keys(hosted), secrets });
  expect(checkConfig(structuredClone({ servers: plan.servers, secrets: plan.secrets })).ok).toBe(
    true,
  );
  const causes = refused.map(({ entry, cause }) => `${entry.name}: ${cause}`);
  return { ...plan, values: Object.fromEntries(plan.values), candidates, causes };
}

export function entry(
  value,
  { client = 'cursor', name = 'x', repository = undefined as string | undefined } = {},
) {
  const source = { client: CLIENTS.find(({ id }) => id === client)!, file: 'mcp.json', repository };
  return { name, value, source, path: [], folder: repository };
}

export async function onDisk(files: Record<string, string>, trusted = true) {
  const userHome = mkdtempSync(join(tmpdir(), 'toolgate-import-'));
  onTestFinished(() => rmSync(userHome, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(userHome, name)), { recursive: true });
    writeFileSync(join(userHome, name), text);
  }
  const globalStorage = join(userHome, 'editor/User/globalStorage');
  const machine = { platform: 'linux' as const, userHome, env: {}, globalStorage };
  const repository = join(userHome, 'repo');
  return { ...(await readSources(findSources(machine, trusted ? [repository] : []))), repository };
}
