import { isAlive } from '../home.ts';
import { type Line, parseMembers } from './lines.ts';
import type { AuditedCall } from './record.ts';

/** No call runs this long, so the process id that still answers has been given to another. */
const LONGEST_CALL_MS = 6 * 3_600_000;

export const LOST = {
  status: 'UNKNOWN',
  summary: 'outcome unknown: the server ended during the call',
} as const;

/** Undefined if the start is torn. With no end, or a torn one, the call is `RUNNING`. */
export function joinedCall(pid: number, start: Line, end?: Line): AuditedCall | undefined {
  const call = parseMembers(start) as AuditedCall | undefined;
  if (!call) return undefined;
  call.status = 'RUNNING';
  call.duration_ms = null;
  call.pid = pid;
  return Object.assign(call, end && parseMembers(end));
}

/** The same call if it has ended or still may; otherwise a copy that says it never will. */
export function checkedCall(call: AuditedCall): AuditedCall {
  if (call.status !== 'RUNNING') return call;
  if (isAlive(call.pid) && Date.now() - Date.parse(call.time) < LONGEST_CALL_MS) return call;
  return { ...call, ...LOST };
}
