import { lazy } from '../../contract/lazy.ts';
import type { Offered } from '../../contract/upstream.ts';
import {
  compileRule,
  EVERY,
  judge,
  type Refusal,
  writtenRules,
} from '../../policy/argument-rules.ts';
import { prefixed } from '../../policy/server-names.ts';
import { formatPlace, isRecord, type Place } from '../../schema/json-schema.ts';
import { slipOf, suggestName } from '../../schema/nearest.ts';
import type { Hosted } from '../host.ts';

/** A setting that names a tool or an argument which the server does not have. */
export interface Stray {
  message: string;
  /** The tools that it may be meant to guard, by the server's names. They are set aside. */
  meantFor: string[];
}

/** Decides on one tool's arguments. Undefined if no rule is about it. */
export function screenFor({ key, setting }: Hosted, tool: Offered) {
  const written = writtenRules(key, setting).filter((rule) =>
    [EVERY, tool.name].includes(rule.tool),
  );
  if (written.length === 0) return undefined;
  const rules = lazy(() => Promise.all(written.map(compileRule)));
  const declares = (argument: string) => argumentsOf(tool).includes(argument.split('.')[0] ?? '');
  return async (input: unknown): Promise<Refusal | undefined> =>
    judge(await rules(), input, declares);
}

export function straysIn({ key, setting, offer: { tools } }: Hosted): Stray[] {
  const names = tools.map(({ name }) => name);
  const notATool = (place: Place, name: string) =>
    `${formatPlace(place)} names no tool of the server. ${suggestName(name, names)}`;

  const cached = Object.keys(setting.cache ?? {})
    .filter((name) => !names.includes(name))
    .map((name) => ({ message: notATool(['servers', key, 'cache', name], name), meantFor: [] }));

  const ruled = writtenRules(key, setting).flatMap(({ place, tool, argument }): Stray[] => {
    const covered = tools.filter(({ name }) => tool === EVERY || tool === name);
    if (covered.length === 0 && tool !== EVERY) {
      const isMeant = (name: string) => slipOf(tool, [name, prefixed(key, setting, name)]);
      return [{ message: notATool(place.slice(0, 4), tool), meantFor: names.filter(isMeant) }];
    }
    const steps = argument.split('.');
    const has = (one: Offered) =>
      argumentsOf(one).includes(argument) ||
      ((tool !== EVERY || argumentsOf(one).length > 0) && mayHave(one.inputSchema, steps));
    if (covered.some(has)) return [];

    const first = steps[0] ?? '';
    const hint =
      steps.length > 1 ? '' : suggestName(first, [...new Set(covered.flatMap(argumentsOf))]);
    const meant = covered.filter((one) => tool !== EVERY || slipOf(first, argumentsOf(one)));
    const message = `${formatPlace(place)} names no argument. ${hint}`.trim();
    return [{ message, meantFor: meant.map(({ name }) => name) }];
  });
  return [...ruled, ...cached];
}

function argumentsOf({ inputSchema }: Offered): string[] {
  const properties = isRecord(inputSchema) && inputSchema.properties;
  return isRecord(properties) ? Object.keys(properties) : [];
}

/** False only where the schema lists an object's members, and this is not one. */
function mayHave(schema: unknown, steps: string[]): boolean {
  const [step, ...rest] = steps;
  if (step === undefined || step === EVERY || !isRecord(schema)) return true;
  const { items, properties, additionalProperties, type } = schema;
  if (items) return mayHave(items, steps);
  if (!isRecord(properties)) return type === undefined || [type].flat().includes('object');
  if (Object.hasOwn(properties, step)) return mayHave(properties[step], rest);
  return isRecord(additionalProperties) && Object.keys(properties).length === 0;
}
