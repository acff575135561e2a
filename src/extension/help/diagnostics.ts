import { homedir, release } from 'node:os';
import { PRODUCT } from '../../contract/product.ts';
import { dotted, formatCount, formatTime, oneLine } from '../../contract/text.ts';
import { redactText } from '../../policy/redact.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { Home } from '../../store/home.ts';
import { listLive } from '../../store/live.ts';
import { recentCalls } from '../activity/recent-calls.ts';
import type { Facts, Report } from '../reports/report.ts';
import { CATALOG, type Setting } from '../settings/catalog.ts';
import { describeServer, type Health, isPaused, problemsOf } from '../views/health.ts';
import { withoutServerValues } from './server-values.ts';

export interface Surroundings {
  home: Home;
  health: Health;
  /** What only the editor's API can tell. */
  editor: Facts;
  /** One user setting, as typed. */
  typed(this: void, key: string): unknown;
  /** The output of `toolgate doctor`. */
  doctor: string;
}

/** For pasting into a bug report: it holds no argument, rule or address, and not the user's name. */
export async function diagnosticsReport(surroundings: Surroundings): Promise<Report> {
  const { home, health, editor, typed, doctor } = surroundings;
  const { label, detail } = describeServer(health);
  const servers = listLive(home, 'server').map(
    ({ client, pid, since }) => `${client} (pid ${pid}) since ${formatTime(since)}`,
  );
  const settings = CATALOG.map((setting) => [
    setting.id,
    outline(setting, typed(setting.path.join('.'))),
  ]);

  return {
    name: 'Toolgate Diagnostics',
    heading: `${PRODUCT.title} ${PRODUCT.version}`,
    facts: {
      ...editor,
      System: `${process.platform} ${process.arch} ${release()}`,
      Server: scrub(dotted(label, detail)),
      Tools: isPaused(health) ? 'paused' : undefined,
      Windows: String(listLive(home, 'editor').length),
    },
    sections: [
      { title: 'Problems', content: scrub(problemsOf(health).join('\n')) },
      { title: 'Checks', content: scrub(withoutServerValues(doctor, typed('servers'))) },
      {
        title: 'Connected clients',
        content: scrub(servers.map((line) => oneLine(line)).join('\n')),
      },
      { title: 'Settings that are set', content: Object.fromEntries(settings) as Facts },
      { title: 'Recent calls', content: await recentOutcomes(home) },
    ],
  };
}

/** `("a b") is not a rule`, or `; got "a"`. The value may have quotes of its own. */
const VALUE_AT_FAULT = /\("[^\n]*?"\)|got "[^\n]*"/g;
const HOST_AS_KEY = /(?<=hostRateLimits)[.[].*?(?= (?:must|is|has) |$)/gm;
/** An example of ours follows `like`, and stays. */
const QUOTE_OR_URL = /(?<!like )"[^"\s][^"\n]*"(?!\w)|\b\w+:\/\/[\w[]\S*/g;

/** Problems quote the value at fault, or name it as a key, and it may be a private host. */
function scrub(text: string): string {
  return redactText(text)
    .replaceAll(homedir(), '~')
    .replaceAll(VALUE_AT_FAULT, '(…)')
    .replaceAll(HOST_AS_KEY, '.(…)')
    .replaceAll(QUOTE_OR_URL, '(…)');
}

/** Numbers, switches and choices are shown. Of the rest, only that it is set, and how much. */
function outline({ schema }: Setting, value: unknown): string | undefined {
  if (value === undefined) return undefined;
  const isPlain = typeof value === 'number' || typeof value === 'boolean';
  if (isPlain || schema.enum?.includes(value as string)) return JSON.stringify(value);
  const isMany = Array.isArray(value) || isRecord(value);
  return isMany ? formatCount(Object.keys(value).length, 'entry', 'entries') : 'set';
}

async function recentOutcomes(home: Home): Promise<Facts> {
  const counts = new Map<string, number>();
  for (const { tool_name, status } of await recentCalls(home).read()) {
    const key = scrub(`${tool_name} ${status}`);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return Object.fromEntries([...counts].map(([key, count]) => [key, String(count)]));
}
