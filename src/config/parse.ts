import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { checker } from '../schema/check.ts';
import { isRecord, type Problem } from '../schema/json-schema.ts';
import { CONFIG_SCHEMA, CONFIG_VERSION, type Config } from './schema.ts';
import { valuesInSettings } from './secrets.ts';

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
  const exposed = valuesInSettings(input);
  if (exposed.length > 0) return { ok: false, problems: exposed };
  const { value, problems } = check(input);
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value: value as Config };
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
  const errors: ParseError[] = [];
  const input: unknown = parse(text, errors, { allowTrailingComma: true });
  const problems = errors[0] ? [syntaxProblem(text, errors[0])] : repeatedKeys(text);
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

function syntaxProblem(text: string, { error, offset }: ParseError): Problem {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const column = (lines.at(-1)?.length ?? 0) + 1;
  const fault = printParseErrorCode(error).replaceAll(/\B[A-Z]/g, ' $&');
  return {
    place: [`line ${lines.length}, column ${column}`],
    message: `is not valid JSON: ${fault.toLowerCase()}.`,
  };
}

/** JSON lets the last of two equal keys win, which would silently drop a list of deny rules. */
function repeatedKeys(text: string): Problem[] {
  const seen = new Set<string>();
  const problems: Problem[] = [];
  visit(text, {
    onObjectProperty(key, _offset, _length, line, _column, path) {
      const place = [...path(), key];
      const id = JSON.stringify(place);
      if (seen.has(id)) problems.push({ place, message: `is set again on line ${line + 1}.` });
      seen.add(id);
    },
  });
  return problems;
}
