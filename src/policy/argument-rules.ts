import type { ServerSetting } from '../config/servers.ts';
import { messageOf } from '../contract/failure.ts';
import { parseJson } from '../schema/coerce.ts';
import { formatPlace, isRecord, type Place, type Problem } from '../schema/json-schema.ts';
import { isAbsolute, type Pattern, parsePattern } from './argument-patterns.ts';
import type { Effect } from './rule.ts';

/** In place of a tool's name or an argument's, it stands for every one. */
export const EVERY = '*';

/** The patterns for one argument, as they stand in the settings. */
export interface WrittenRule {
  place: Place;
  tool: string;
  effect: Effect;
  /** Dots lead into objects. A list stands for each of its items. */
  argument: string;
  texts: string[];
}

export type ArgumentRule = WrittenRule & { patterns: Pattern[] };

export interface Refusal {
  /** Where in the settings it is decided. */
  rule: string;
  message: string;
}

/** Deny rules come first, since they win. */
export function writtenRules(key: string, { rules = {} }: ServerSetting): WrittenRule[] {
  return (['deny', 'allow'] as const).flatMap((effect) =>
    Object.entries(rules).flatMap(([tool, ofTool]) =>
      Object.entries(ofTool[effect] ?? {}).map(([argument, texts]) => {
        const place = ['servers', key, 'rules', tool, effect, argument];
        return { place, tool, effect, argument, texts };
      }),
    ),
  );
}

export async function compileRule(rule: WrittenRule): Promise<ArgumentRule> {
  const patterns = await Promise.all(rule.texts.map((text) => parsePattern(text, rule.effect)));
  return { ...rule, patterns };
}

export async function problemsInRules(servers: Record<string, ServerSetting>): Promise<Problem[]> {
  const rules = Object.entries(servers).flatMap(([key, server]) => writtenRules(key, server));
  const problems: Problem[] = [];
  for (const { place, effect, texts } of rules) {
    for (const [index, text] of texts.entries()) {
      await parsePattern(text, effect).catch((error: unknown) => {
        problems.push({
          place: [...place, index],
          message: `is not a pattern: ${messageOf(error)}.`,
        });
      });
    }
  }
  return problems;
}

/**
 * Why these arguments are refused, if they are. The message quotes no value, as it goes to the
 * audit. `declares` says whether the tool has an argument: a rule for every tool requires only those.
 */
export function judge(
  rules: ArgumentRule[],
  input: unknown,
  declares: (argument: string) => boolean,
): Refusal | undefined {
  for (const rule of rules) {
    const values = valuesAt(input, rule.argument.toLowerCase());
    const given = values.filter((value) => value !== undefined);
    const isMissing =
      given.length < values.length && (rule.tool !== EVERY || declares(rule.argument));
    const why =
      rule.effect === 'deny' ? whyDenied(rule, given) : whyNotAllowed(rule, given, isMissing);
    const place = formatPlace(rule.place);
    if (why) return { rule: place, message: `${why} The user sets this in ${place}.` };
  }
  return undefined;
}

const labelOf = ({ argument }: ArgumentRule) => (argument === EVERY ? 'An argument' : argument);

function whyDenied(rule: ArgumentRule, values: string[]): string | undefined {
  const { patterns, argument } = rule;
  const found = patterns.find((pattern) => values.some((value) => pattern.matches(value)));
  if (found) return `${labelOf(rule)} matches the deny pattern "${found.text}".`;
  // Only the server knows what a relative path is relative to.
  const isOnPaths = argument !== EVERY && patterns.some((pattern) => pattern.isAbsolute);
  return isOnPaths && !values.every(isAbsolute)
    ? `${argument} must be an absolute path, so that it can be checked.`
    : undefined;
}

/** For an argument that is left out the server has a default, which may be anything. */
function whyNotAllowed(rule: ArgumentRule, values: string[], isMissing: boolean) {
  const { patterns } = rule;
  if (!isMissing && values.every((value) => patterns.some((pattern) => pattern.matches(value)))) {
    return undefined;
  }
  if (patterns.length === 0) return `${labelOf(rule)} has no allowed value.`;
  const listed = patterns.map(({ text }) => `"${text}"`).join(', ');
  const must = isMissing ? 'must be given, and match' : 'must have no ".." step, and match';
  return `${labelOf(rule)} ${must} one of: ${listed}.`;
}

/**
 * Every plain value at or below a dotted path, and undefined for each place that has none. Some
 * servers ignore the case of names, or take JSON text for an object, so both count here.
 */
function valuesAt(value: unknown, path?: string, depth = 0): (string | undefined)[] {
  if (value === null || value === undefined) return [undefined];
  let found: (string | undefined)[];
  if (Array.isArray(value)) {
    found = value.flatMap((item) => valuesAt(item, path, depth));
  } else if (isRecord(value)) {
    found = Object.entries(value).flatMap(([name, member]) => {
      const step = path?.split('.', 1)[0] === EVERY ? EVERY : name.toLowerCase();
      if (path === undefined || path === step) return valuesAt(member, undefined, depth);
      return path.startsWith(`${step}.`)
        ? valuesAt(member, path.slice(step.length + 1), depth)
        : [];
    });
  } else if (path === undefined) {
    found = [typeof value === 'string' ? value : JSON.stringify(value)];
  } else {
    found = typeof value === 'string' && depth === 0 ? valuesAt(parseJson(value), path, 1) : [];
  }
  return found.length > 0 ? found : [undefined];
}
