import { appendFileSync, mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { AuditedCall } from '../../src/store/audit/record.ts';

const DEAD_PID = 2 ** 22 + 1;
let sequence = 0;

export function callOf(facts: Partial<AuditedCall> = {}): AuditedCall {
  return {
    time: new Date().toISOString(),
    request_id: `call-${sequence++}`,
    client: 'agent',
    tool_name: 'http_request',
    arguments: {},
    status: 'OK',
    duration_ms: 1,
    pid: DEAD_PID,
    ...facts,
  };
}

/** The two records of a call, or only the first if it is `RUNNING`. */
export function recordsOf(call: AuditedCall): string {
  const {
    time,
    request_id,
    parent_id,
    client,
    tool_name,
    arguments: input,
    pid: _pid,
    ...end
  } = call;
  const records = [
    { v: 1, event: 'start', time, request_id, parent_id, client, tool_name, arguments: input },
    ...(call.status === 'RUNNING' ? [] : [{ v: 1, event: 'end', request_id, ...end }]),
  ];
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

/** Adds the file that a process which has since ended would have left. `calls` are oldest first. */
export function writeAuditFile(home, calls: AuditedCall[]): string {
  const [first, last] = [calls[0], calls.at(-1)].map(({ time }) => new Date(time));
  const path = join(home.audit, `${first.getTime()}-${DEAD_PID}-${sequence++}.jsonl`);
  mkdirSync(home.audit, { recursive: true });
  appendFileSync(path, calls.map(recordsOf).join(''));
  utimesSync(path, last, last);
  return path;
}
