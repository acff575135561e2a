import { FAILURE_CODES } from '../../contract/failure.ts';
import type { AuditedCall } from './record.ts';

export const STATUSES = ['OK', ...FAILURE_CODES, 'RUNNING', 'UNKNOWN'] as const;

/** A call must meet every part that is given. A list is met by any one of its items. */
export interface AuditFilter {
  client?: readonly string[];
  tool?: readonly string[];
  status?: readonly string[];
  /** Words that must all be somewhere in the call, in any case. */
  text?: string;
}

export function isFiltering({ client, tool, status, text }: AuditFilter): boolean {
  return [client, tool, status, text?.trim()].some((part) => part?.length);
}

export function wordsOf({ text = '' }: AuditFilter): string[] {
  return text.toLowerCase().match(/\S+/g) ?? [];
}

export function matcher(filter: AuditFilter): (call: AuditedCall) => boolean {
  const words = wordsOf(filter);
  const isAmong = (value: string, list?: readonly string[]) =>
    !list?.length || list.includes(value);

  return (call) => {
    const isListed =
      isAmong(call.client, filter.client) &&
      isAmong(call.tool_name, filter.tool) &&
      isAmong(call.status, filter.status);
    if (!isListed || words.length === 0) return isListed;
    const text = searchedText(call).toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

/** Not the time or the process id, whose digits would match a search for a port or a status. */
function searchedText(call: AuditedCall): string {
  let text = call.arguments === undefined ? '' : textOf(call.arguments);
  for (const field in call) {
    const value = call[field as keyof AuditedCall];
    if (typeof value === 'string' && field !== 'time') text += `\n${value}`;
  }
  return text;
}

/** Unlike JSON, this leaves quotes and backslashes as the user would type them. */
function textOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return value.map(textOf).join('\n');
  let text = '';
  for (const name in value) text += `\n${name}\n${textOf(value[name as keyof object])}`;
  return text;
}
