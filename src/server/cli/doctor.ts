import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { formatFault } from '../../authoring/review.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { PRODUCT } from '../../contract/product.ts';
import { formatCount } from '../../contract/text.ts';
import { listAuditFiles } from '../../store/audit/files.ts';
import { listCacheFiles } from '../../store/cache/files.ts';
import { openConfigFile } from '../../store/config-file.ts';
import { type Home, makeDirectory } from '../../store/home.ts';
import { storeFor } from '../store-for.ts';
import { withClient } from './client.ts';
import { inspect } from './inspect.ts';
import type { Launch } from './launch.ts';
import { printTable } from './terminal.ts';

/** Each check says what it found, or throws what is wrong. Only Redis is reached over the network. */
const CHECKS: Record<string, (launch: Launch) => string | Promise<string>> = {
  runtime: () =>
    `toolgate ${PRODUCT.version} on Node ${process.versions.node}, ${process.platform} ${process.arch}`,
  home: ({ home }) => checkHome(home),
  async settings({ home, roots }) {
    const { problems } = await inspect(home, roots);
    if (problems.length > 0) throw new Error(`${home.config}: ${problems.join(' ')}`);
    return existsSync(home.config) ? `${home.config} is valid` : `defaults (no ${home.config})`;
  },
  async 'own tools'({ home, roots }) {
    const { tools, ownTools } = await inspect(home, roots);
    if (ownTools.faults.length > 0) throw new Error(ownTools.faults.map(formatFault).join(' '));
    const waiting = ownTools.files.filter(({ approved }) => !approved);
    return [
      `${tools.filter(({ source }) => source).length} loaded`,
      ...waiting.map(({ path }) => `${path} waits for approval`),
    ].join('; ');
  },
  'hosted servers': async (launch) => (await import('./servers.ts')).checkServers(launch),
  profiles: async (launch) => (await import('./profiles.ts')).checkProfiles(launch),
  async server(launch) {
    const started = performance.now();
    const { tools } = await withClient(launch, (client) => client.listTools());
    return `listed ${tools.length} tools over stdio in ${Math.round(performance.now() - started)} ms`;
  },
  store: ({ home }) => checkStore(home),
  audit: ({ home }) => sizeOf(listAuditFiles(home)),
  cache: ({ home }) => sizeOf(listCacheFiles(home)),
};

export async function doctor(launch: Launch): Promise<void> {
  const rows: string[][] = [];
  const failed: string[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      rows.push(['ok', name, await check(launch)]);
    } catch (error) {
      rows.push(['FAIL', name, messageOf(error)]);
      failed.push(name);
    }
  }
  await printTable(rows);
  if (failed.length > 0) {
    throw new Failure(
      failed.includes('settings') || failed.includes('own tools') ? 'CONFIG' : 'FAILED',
      `Checks failed: ${failed.join(', ')}.`,
    );
  }
}

function checkHome({ root }: Home): string {
  makeDirectory(root);
  rmSync(mkdtempSync(join(root, 'doctor-')), { recursive: true });
  // Windows has no mode bits; a user's profile is private there by default.
  if (process.platform !== 'win32' && statSync(root).mode & 0o002) {
    throw new Error(`any user can change ${root}, and so the policy. Run: chmod 700 ${root}`);
  }
  return `${root} is writable`;
}

async function checkStore(home: Home): Promise<string> {
  const settings = await openConfigFile(home).read();
  if (!settings.ok) return 'not checked, since the settings are not valid';
  const store = await storeFor(home, settings.value, () => {});
  const fault = await store.check();
  await store.close();
  if (fault) throw new Error(fault);
  return settings.value.config.redis.url
    ? 'Redis answers, and counts limits'
    : 'the audit and limits can be written';
}

function sizeOf(files: { size: number }[]): string {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return `${formatCount(files.length, 'file')}, ${(bytes / 2 ** 20).toFixed(1)} MB`;
}
