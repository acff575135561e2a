import { statSync } from 'node:fs';
import { type AuditFile, listAuditFiles } from '../../store/audit/files.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import { tailAudit } from '../../store/audit/tail.ts';
import { type Home, isAlive } from '../../store/home.ts';
import { stampOf } from '../../store/stamp.ts';
import type { Source } from './feed.ts';

/** The views work from this many calls, so their cost does not grow with the log. */
export const RECENT_CALLS = 1000;

/** Followed whatever their process ids say, which mean nothing for a server in a container. */
const LATEST_FILES = 4;

/** The latest calls of every client, newest first. */
export function recentCalls(home: Home): Source<readonly AuditedCall[]> {
  const tail = tailAudit(home, RECENT_CALLS);
  return {
    stamp: auditStamp(home),
    async read() {
      await tail.refresh();
      return tail.calls;
    },
  };
}

/** Makes a stamp that differs when a call starts or ends, or the process that runs it dies. */
export function auditStamp(home: Home): () => string {
  let listed: string | undefined;
  let growing: AuditFile[] = [];
  return () => {
    const directory = stampOf(home.audit);
    if (directory !== listed) {
      growing = mayGrow(listAuditFiles(home));
      listed = directory;
    }
    const files = growing.map(
      ({ path, pid }) => `${statSync(path, { throwIfNoEntry: false })?.size}:${isAlive(pid)}`,
    );
    return [directory, ...files].join();
  };
}

/** A process has its current file, and the one before while the calls begun there run on. */
function mayGrow(newestFirst: AuditFile[]): AuditFile[] {
  const filesOf = new Map<number, number>();
  return newestFirst.filter(({ pid }, index) => {
    const rank = (filesOf.get(pid) ?? 0) + 1;
    filesOf.set(pid, rank);
    return index < LATEST_FILES || (rank <= 2 && isAlive(pid));
  });
}
