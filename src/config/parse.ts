import { checker } from '../schema/check.ts';
import { isRecord, type Problem } from '../schema/json-schema.ts';
import { problemsInCommands } from './commands.ts';
import { misnamedDatabases, problemsInDatabases } from './databases.ts';
import { parseJsonc, positionIn } from './jsonc.ts';
import { problemsInProfiles } from './profiles.ts';
import { problemsInRedis } from './redis.ts';
import { CONFIG_SCHEMA, CONFIG_VERSION, type Config } from './schema.ts';
import { valuesInSettings } from './secrets.ts';
import { inOurDialect } from './server-dialects.ts';

export type Outcome<T> = { ok: true; value: T } | { ok: false; problems: Problem[] };

const check = checker('config', CONFIG_SCHEMA);

export function defaultConfig(): Config {
  return check({}).value as Config;
}

/** Validates settings, from the editor or from a file, and fills in the defaults. */
export function checkConfig(input: unknown): Outcome<Config> {
  if (isRecord(input) && Number(input.version) > CONFIG_VERSION) {
    const message = 'is newer than this server reads. Restart the client to use the new server.';
    return { ok: false, problems: [{ place: ['version'], message }] };
  }
  const exposed = [
    ...valuesInSettings(input),
    ...misnamedDatabases(input),
    ...problemsInRedis(input),
  ];
  if (exposed.length > 0) return { ok: false, problems: exposed };
  const translated = inOurDialect(input);
  const { value, problems } = check(translated.value);
  problems.push(...translated.problems);
  const config = value as Config;
  if (problems.length === 0) {
    problems.push(...problemsInDatabases(config), ...problemsInCommands(config.commands));
    problems.push(...problemsInProfiles(config));
  }
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value: config };
}

/** Reads the text of config.json, which may have comments and trailing commas. */
export function parseConfig(text: string): Outcome<Config> {
  // An editor that is halfway through saving leaves an empty file. Defaults would drop its rules.
  if (!text.trim()) {
    return {
      ok: false,
      problems: [{ place: [], message: 'is empty. Write {} for the defaults.' }],
    };
  }
  const { value: input, faults } = parseJsonc(text);
  const problems = faults.map(({ place, message, offset }) => {
    const { line, column } = positionIn(text, offset);
    return { place: place.length > 0 ? place : [`line ${line}, column ${column}`], message };
  });
  if (problems.length > 0) return { ok: false, problems };
  return isRecord(input) ? checkNested(input) : checkConfig(input);
}

/** People paste `"toolgate.network.allow": […]` from the editor's settings. */
function checkNested(input: Record<string, unknown>): Outcome<Config> {
  const nested = Object.fromEntries(Object.entries(input).filter(([key]) => !key.includes('.')));
  for (const [key, value] of Object.entries(input).filter(([key]) => key.includes('.'))) {
    const [, name = '', member] = /^(?:toolgate\.)?([^.]*)(?:\.(.*))?$/s.exec(key) ?? [];
    const earlier = nested[name];
    if (earlier !== undefined && (!member || !isRecord(earlier) || member in earlier)) {
      return { ok: false, problems: [{ place: [key], message: 'is set twice. Keep one.' }] };
    }
    nested[name] = member ? { ...earlier, [member]: value } : value;
  }
  return checkConfig(nested);
}
