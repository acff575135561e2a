import { isRecord, type Problem } from '../schema/json-schema.ts';
import { MAX_TIMEOUT } from './servers.ts';

type Entry = Record<string, unknown>;

/** Other clients' names for our members. */
const SYNONYMS = new Map(
  Object.entries({
    transportType: 'type',
    transport: 'type',
    serverUrl: 'url',
    httpUrl: 'url',
    environment: 'env',
    env_vars: 'inheritEnv',
    http_headers: 'headers',
    tool_timeout_sec: 'timeout',
  }),
);

/** Labels, and what a client may do without asking. Leaving these out allows nothing more. */
const IDLE =
  /^(name|description|icon|version|gallery|source|dev|autoApprove|alwaysAllow|trust|startup_timeout_m?s(ec)?)$/;

const NARROWS_TOOLS = /^(tools|(dis|en)abled(T|_t)ools|(in|ex)cludeTools)$/;

/**
 * Reads `servers` as people paste it from other clients' settings. What would be lost by reading it,
 * such as a list of disabled tools, is a problem that says where it belongs.
 */
export function inOurDialect(input: unknown): { value: unknown; problems: Problem[] } {
  const problems: Problem[] = [];
  if (!isRecord(input) || !isRecord(input.servers)) return { value: input, problems };

  const entries = Object.entries(unwrapped(input.servers)).map(([key, entry]) => {
    const report = (member: string, message: string) =>
      problems.push({ place: ['servers', key, member], message });
    return [key, isRecord(entry) ? translate(entry, report) : entry];
  });
  return { value: { ...input, servers: Object.fromEntries(entries) as Entry }, problems };
}

/** A whole file may be pasted, with its `mcpServers` around the entries. */
function unwrapped(servers: Entry): Entry {
  const { mcpServers: inner, ...others } = servers;
  const isWrapper = isRecord(inner) && Object.values(inner).every(isRecord);
  return isWrapper ? { ...inner, ...others } : servers;
}

function translate(given: Entry, report: (member: string, message: string) => void): Entry {
  const members = new Map<string, unknown>();
  for (const [name, value] of Object.entries(given)) {
    const ours = SYNONYMS.get(name) ?? name;
    if (IDLE.test(name)) continue;
    if (NARROWS_TOOLS.test(name)) {
      if (!narrowsNothing(name, value))
        report(name, 'is not read here. Switch tools off in the tools setting, or use a profile.');
    } else if (name === 'envFile') {
      report(name, 'is not read. Put the variables in env, and keys in secrets.');
    } else if (members.has(ours) && members.get(ours) !== value) {
      report(name, `sets ${ours} a second time. Keep one.`);
    } else {
      members.set(ours, value);
    }
  }

  const { enabled, ...entry } = Object.fromEntries(members);
  if ((enabled ?? true) !== true && enabled !== 'true') entry.disabled = true;
  if (entry.type === 'remote') delete entry.type;
  if (entry.type === 'streamable_http') entry.type = 'http';
  // Gemini CLI, Copilot CLI and opencode count in milliseconds.
  if (Number(entry.timeout) > MAX_TIMEOUT)
    entry.timeout = Math.min(Number(entry.timeout) / 1000, MAX_TIMEOUT);
  if (Array.isArray(entry.command) && entry.args === undefined) {
    const [command, ...args] = entry.command as unknown[];
    return { ...entry, command, args };
  }
  return entry;
}

function narrowsNothing(name: string, list: unknown): boolean {
  if (!Array.isArray(list)) return list === null;
  return /^(dis|ex)/.test(name) ? list.length === 0 : list.includes('*');
}
