import { parse } from 'unbash';
import { isRecord } from '../../../schema/json-schema.ts';
import { jsonc } from '../../clients/formats/jsonc.ts';
import { URLS } from './declared.ts';
import type { Entry } from './sources.ts';

/** Words that say how a server is run, and not which it is. */
const FILLER = /^(bunx|pnpm|dlx|pipx|run|deno|cmd|c|index|main|dist|build|src)$/;

/** The servers in a command line, a URL or JSON. Throws what is wrong with the text. */
export function entriesTyped(given: string): Entry[] {
  // As it is copied from a README.
  const text = given
    .trim()
    .replaceAll(/^```(jsonc?|sh|bash)?|```$|^\$ /g, '')
    .trim();
  if (/^(\{|"[^"]*"\s*:\s*\{)/.test(text)) return fromJson(text);
  return [named(/^[a-z]+:\/\//i.test(text) ? { url: text } : fromCommandLine(text))];
}

/** A whole file, its map of servers, one member of that, or one bare entry. */
function fromJson(text: string): Entry[] {
  const whole = jsonc.parse(text.startsWith('{') ? text : `{${text}\n}`);
  const document = isRecord(whole.mcp) && whole.mcp.servers ? whole.mcp : whole;
  const { inputs } = document;
  if (['command', ...URLS].some((member) => typeof document[member] === 'string'))
    return [named(document)];
  const servers = [document.mcpServers, document.servers, document.context_servers].find(isRecord);
  const entries = Object.entries(servers ?? document);
  if (entries.length === 0) throw new Error('it has no server');
  return entries.map(([name, value]) => ({ name, value, path: [], inputs }));
}

/** It is only parsed: nothing is run or expanded. */
function fromCommandLine(text: string): Record<string, unknown> {
  // In a Windows path a backslash escapes nothing.
  const script = parse(
    text.replaceAll(/"[^"]*"|'[^']*'|\S+/g, (word) =>
      /^([A-Za-z]:|\.{1,2})\\/.test(word) ? `'${word}'` : word,
    ),
  );
  const [error] = script.errors ?? [];
  if (error) throw new Error(`it is incomplete (${error.message})`);
  const [statement, next] = script.commands;
  const node = statement?.command;
  if (next || statement?.background || node?.type !== 'Command' || node.redirects.length > 0)
    throw new Error('it must be one command, as no shell runs it');

  const words = node.args.map((word) =>
    braced(word.type === 'Word' ? word.value : word.text, word.text),
  );
  const pairs = node.prefix.flatMap((each) =>
    each.type === 'Assignment' && each.value?.type === 'Word'
      ? [[each.name, braced(each.value.value, each.value.text)]]
      : [],
  );
  if (!node.name) throw new Error('it names no program');
  return {
    command: braced(node.name.value, node.name.text),
    args: words,
    env: Object.fromEntries(pairs),
  };
}

/** Spells what a shell would have expanded as the clients do. */
function braced(value: string, written: string): string {
  if (written.startsWith("'")) return value;
  if (/\$\(|`/.test(written)) throw new Error('it runs another command, which takes a shell');
  const home = written.startsWith('~') ? value.replace(/^~(?=\/|$)/, '$${userHome}') : value;
  return home.replaceAll(/\$([A-Z_][A-Z\d_]*)\b/g, '$${$1}');
}

/** Named after its host, or its package or script. */
function named(value: Record<string, unknown>): Entry {
  const url = URLS.map((member) => value[member]).find(Boolean);
  const hints =
    typeof url === 'string'
      ? (URL.parse(url)?.hostname.split('.').slice(-2, -1) ?? [])
      : [value.command, value.args].flat().flatMap(nameIn);
  const name = [value.name, ...hints].find(
    (each) => typeof each === 'string' && /[a-z]/i.test(each),
  );
  return { name: typeof name === 'string' ? name : 'server', value, path: [] };
}

function nameIn(word: unknown): string[] {
  if (typeof word !== 'string' || /^-|=/.test(word) || /^[A-Z_]+$/.test(word)) return [];
  if (/(^|[\\/])(node|npx|uvx?|python3?|docker)(\.exe|\.cmd)?$/.test(word)) return [];
  return word
    .replace(/(?<=.)@[^/]*$|:[\w.-]+$|\.(m?[jt]s|py|exe|cmd)$/, '')
    .split(/[\\/]/)
    .map((part) => part.replaceAll(/^@|\b(mcp|server)\b[-_]?/g, '').replace(/[-_]$/, ''))
    .filter((part) => part && !FILLER.test(part))
    .slice(-1);
}
