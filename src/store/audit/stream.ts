import type { Writable } from 'node:stream';
import { codeOf } from '../../contract/failure.ts';
import { batched } from '../batch.ts';
import { type AuditLine, AUDIT_VERSION as v } from './record.ts';
import type { AuditWriter } from './writer.ts';

export interface StreamAudit extends AuditWriter {
  /** Why a call could not be put on record now, if so. */
  check(): string | undefined;
}

const PATIENCE_MS = 5000;

/**
 * The audit as lines of a JSON log. A call starts only once the system has taken its record. While
 * nobody reads the log, new calls are refused, so what waits in memory is bounded and none of it is
 * dropped.
 */
export function streamAudit(stream: Writable, patienceMs = PATIENCE_MS): StreamAudit {
  let overdue = 0;
  let broken: string | undefined;
  const stalled = `the log stream has not been read for ${patienceMs / 1000} s`;
  const fault = () => broken ?? (overdue > 0 ? stalled : undefined);

  const append = batched(
    (records: AuditLine[]) =>
      new Promise<void>((resolve, reject) => {
        let isOverdue = false;
        const timer = setTimeout(() => {
          isOverdue = true;
          overdue++;
          reject(new Error(stalled));
        }, patienceMs);
        const head = { time: new Date().toISOString(), level: 'info', message: 'audit' };
        const lines = records.map((record) => `${JSON.stringify({ ...head, ...record })}\n`);
        stream.write(lines.join(''), (error) => {
          clearTimeout(timer);
          if (isOverdue) overdue--;
          if (!error) return resolve();
          broken = `the log stream cannot be written (${codeOf(error) ?? error.message})`;
          reject(new Error(broken));
        });
      }),
  );

  return {
    async start(call) {
      const known = fault();
      if (known) throw new Error(known);
      const end = { v, event: 'end', request_id: call.request_id } as const;
      try {
        await append({ v, event: 'start', ...call });
      } catch (error) {
        // The start may yet come out, and alone it would read as a call of unknown outcome.
        const summary = 'The call was not made, because it could not be audited in time.';
        append({ ...end, status: 'FAILED', duration_ms: patienceMs, summary }).catch(() => {});
        throw error;
      }
      return (outcome) => append({ ...end, ...outcome });
    },
    remedy: "The operator can check what collects this server's stderr.",
    check: () => fault() && `Calls cannot be audited: ${fault()}.`,
    close() {},
  };
}
