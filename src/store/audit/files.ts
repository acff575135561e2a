import { join } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { discard, statListed } from '../held-files.ts';
import { type Home, isAlive, namesIn } from '../home.ts';

export const DAY_MS = 86_400_000;
/** A process starts a new file past this size, or after a day, so that old records can go. */
export const FULL_FILE_BYTES = 4 * 2 ** 20;

const NAME = /^(\d+)-(\d+)-\d+\.jsonl$/;
const RECENT_MS = 3_600_000;

export interface AuditFile {
  path: string;
  pid: number;
  size: number;
  created: number;
  modified: number;
}

export function auditFileName(time: number, sequence: number): string {
  return `${time}-${process.pid}-${sequence}.jsonl`;
}

function statAuditFile(home: Home, name: string): AuditFile | undefined {
  const [, created, pid] = NAME.exec(name) ?? [];
  const path = join(home.audit, name);
  const stats = pid && statListed(path);
  if (!stats) return undefined;
  const { size, mtimeMs: modified } = stats;
  return { path, pid: Number(pid), size, created: Number(created), modified };
}

/** Most recently written first. */
export function listAuditFiles(home: Home): AuditFile[] {
  return namesIn(home.audit)
    .flatMap((name) => statAuditFile(home, name) ?? [])
    .sort((a, b) => b.modified - a.modified);
}

export function pruneAudit(home: Home, limits: Config['audit'], now: number): void {
  let room = limits.maxMegabytes * 2 ** 20;
  for (const { path, pid, size, modified } of listAuditFiles(home)) {
    room -= size;
    const age = now - modified;
    if (room >= 0 && age <= limits.maxDays * DAY_MS) continue;
    const inUse = size < FULL_FILE_BYTES && age < RECENT_MS && isAlive(pid);
    if (!inUse) discard(path);
  }
}
