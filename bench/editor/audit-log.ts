import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FULL_FILE_BYTES } from '../../src/store/audit/files.ts';
import { type AuditLine, AUDIT_VERSION as v } from '../../src/store/audit/record.ts';
import { type Home, makeDirectory } from '../../src/store/home.ts';

/** Each has a start record and an end record. */
export const CALLS = 500_000;
export const CLIENTS = ['earlier-claude', 'earlier-codex', 'earlier-cursor'] as const;

/** A word that a few calls have, spread over the whole log, so that no search can stop early. */
export const RARE = { word: 'chargeback', calls: 40 };

/** All within the dashboard's first range. */
const SPAN_MS = 30 * 60_000;
const NO_SUCH_PID = 9_000_000;

function recordsOf(index: number, time: number): AuditLine[] {
  const request_id = `myhexn3mpaauf5-${index.toString(36)}`;
  const kind = index % (CALLS / RARE.calls) === 0 ? RARE.word : 'orders';
  const target = `https://api.example.com/v2/${kind}/${index}`;
  const isFound = index % 50 !== 7;
  return [
    {
      v,
      event: 'start',
      time: new Date(time).toISOString(),
      request_id,
      client: CLIENTS[index % CLIENTS.length] ?? '',
      tool_name: 'http_request',
      arguments: { url: `${target}?expand=items`, headers: { accept: 'application/json' } },
    },
    {
      v,
      event: 'end',
      request_id,
      status: isFound ? 'OK' : 'FAILED',
      duration_ms: (index % 9973) / 100,
      verdict: 'allow',
      rule: 'api.example.com',
      reason: 'a rule allows it',
      target,
      access: 'GET',
      addresses: ['203.0.113.7'],
      cache: index % 4 === 0 ? 'hit' : 'miss',
      summary: isFound ? '200 OK, 1.2 KB' : 'The connection was reset.',
    },
  ];
}

/** A million records of the size that `http_request` leaves, in files of the size that a server fills. */
export function fillAudit(home: Home): void {
  makeDirectory(home.audit);
  const began = Date.now() - SPAN_MS;
  const timeOf = (index: number) => began + Math.floor((index * SPAN_MS) / CALLS);

  for (let index = 0; index < CALLS; ) {
    const path = join(home.audit, `${timeOf(index)}-${NO_SUCH_PID}-${index}.jsonl`);
    let text = '';
    for (; index < CALLS && text.length < FULL_FILE_BYTES; index++)
      for (const record of recordsOf(index, timeOf(index))) text += `${JSON.stringify(record)}\n`;
    writeFileSync(path, text);
    utimesSync(path, new Date(timeOf(index)), new Date(timeOf(index)));
  }
}
