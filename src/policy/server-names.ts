import { hash } from 'node:crypto';
import type { ServerSetting } from '../config/servers.ts';

/** Clients allow 64 characters, of which their own prefix takes up to 18. */
const MAX_NAME = 46;
/** What is left of a prefix when the whole is too long. */
const SHORT_PREFIX = 12;
const MARK_DIGITS = 6;

const safe = (text: string) => text.replaceAll(/[^\w-]+/g, '_');

/** What a server's names start with, `_` included. Empty if the prefix is turned off. */
export function prefixOf(key: string, { prefix = key }: ServerSetting): string {
  if (prefix === '') return '';
  const stem = safe(prefix)
    .replace(/^[_-]+/, '')
    .replace(/_$/, '');
  return /^[a-z]/i.test(stem) ? `${stem}_` : `mcp${stem}_`;
}

/**
 * Our name for a server's tool or prompt. One that has to be altered ends in a mark of the original,
 * so that it depends on no other name and stays the same as the server's list changes.
 */
export function prefixed(key: string, setting: ServerSetting, original: string): string {
  const prefix = prefixOf(key, setting);
  const whole = prefix + original;
  if (whole.length <= MAX_NAME && /^[a-z][\w-]*$/i.test(whole)) return whole;

  const room = MAX_NAME - MARK_DIGITS - 1;
  const rest = safe(original);
  const isLong = prefix.length > SHORT_PREFIX && prefix.length + rest.length > room;
  const name = (isLong ? `${prefix.slice(0, SHORT_PREFIX - 1)}_` : prefix) + rest;
  const lettered = /^[a-z]/i.test(name) ? name : `mcp_${name}`;
  return `${lettered.slice(0, room)}_${hash('sha256', whole).slice(0, MARK_DIGITS)}`;
}

/** Whether a name in the settings could be that of a tool of this server, whatever it offers. */
export function mayBeOf(key: string, setting: ServerSetting, name: string): boolean {
  const prefix = prefixOf(key, setting);
  return name.startsWith(prefix.length > SHORT_PREFIX ? prefix.slice(0, SHORT_PREFIX - 1) : prefix);
}
