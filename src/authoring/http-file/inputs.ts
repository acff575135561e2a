import { isSecretName } from '../../policy/redact.ts';
import { parseJson } from '../../schema/coerce.ts';
import { Unsupported } from '../imported.ts';
import { inputName } from '../names.ts';
import type { Credentials } from './credentials.ts';
import type { Block } from './parse.ts';

export const VARIABLE = /\{\{([^{}]+)\}\}/g;
/** A value that means the same whether it is pasted in or encoded for its place. */
const PLAIN_VALUE = /^[\p{L}\p{N}_.@ -]+$/u;
const MAX_LENGTH = 2 ** 20;
const MAX_EXPANSIONS = 10_000;

type Input = { type?: 'string' | 'number' | 'boolean'; description?: string; default?: unknown };

export type Inputs = ReturnType<typeof inputsOf>;

/** Turns the variables of one request into text or into inputs. */
export function inputsOf(block: Block, given: Record<string, string>, credentials: Credentials) {
  const inputs: Record<string, Input> = {};
  const names = new Map<string, string>();
  const notes: string[] = [];
  let expansions = 0;
  const prompts = new Map(
    block.directives.flatMap(([directive, text]) => {
      const [name = '', ...words] = text.split(/\s+/);
      return directive === 'prompt' ? [[name, words.join(' ')]] : [];
    }),
  );

  function valueOf(name: string): string | undefined {
    if (Object.hasOwn(given, name)) return given[name];
    return prompts.has(name) ? undefined : block.variable(name);
  }

  function slotFor(variable: string, fallback?: string): string {
    let name = names.get(variable);
    if (!name) {
      const words = variable.replace(/^\$(processEnv|dotenv|env)\b|\.response\.(body|headers)/, '');
      name = inputName(words.trim().split(/[\s(]/, 1)[0] ?? '', inputs);
      const isComputed = /^\$|\.(response|request)\./.test(variable);
      const description = isComputed ? `Stands for ${variable}.` : prompts.get(variable);
      if (isComputed) notes.push(`${variable} is not worked out: it is the input ${name}.`);
      names.set(variable, name);
      inputs[name] = { type: 'string', description: description || undefined, default: fallback };
    }
    return `{{${name}}}`;
  }

  /** With `fixed`, every variable that has a value is written out, as it must be in a host. */
  function expand(text: string, fixed = false, within: string[] = []): string {
    const expanded = text.replaceAll(VARIABLE, (_whole, written: string) => {
      const variable = written.trim().replace(/^%/, '');
      const value = valueOf(variable);
      if (value === undefined) return slotFor(variable);
      if (within.includes(variable)) throw new Unsupported(`${variable} is defined by itself.`);
      if (++expansions > MAX_EXPANSIONS) throw new Unsupported('It has too many variables.');
      const isAddress =
        /^https?:\/\//i.test(value) || (fixed && /host|url|server|domain/i.test(variable));
      if (!isAddress && (isSecretName(variable) || credentials.areIn(value))) {
        credentials.remember(value);
        return slotFor(variable);
      }
      if (!fixed && PLAIN_VALUE.test(value)) return slotFor(variable, value);
      // `{{%name}}` asks for its value to be encoded, which a slot does.
      if (written.trim().startsWith('%'))
        return slotFor(variable, value.includes('{{') ? undefined : value);
      return expand(value, fixed, [...within, variable]);
    });
    if (expanded.length > MAX_LENGTH) throw new Unsupported('It is over 1 MB.');
    return expanded;
  }

  /** A slot counts as its default value. */
  const remember = (value: string) =>
    credentials.remember(
      value.replaceAll(VARIABLE, (_slot, name: string) =>
        JSON.stringify(inputs[name]?.default ?? ''),
      ),
    );

  return {
    notes,
    expand,
    remember,
    isCredential: credentials.areIn,

    /** A slot in place of an expanded value that must not be written down. */
    conceal(label: string, value: string): string {
      remember(value);
      const [, only] = /^\{\{([\w-]+)\}\}$/.exec(value) ?? [];
      const name = only ?? inputName(label, inputs);
      if (!only || inputs[name]?.default !== undefined) {
        notes.push(`The value of ${label} may be a credential, so it is the input ${name}.`);
      }
      inputs[name] = { type: 'string', ...inputs[name], default: undefined };
      return `{{${name}}}`;
    },

    /** The input stands in JSON with no quotes round it, so it is not text. */
    markBare(name: string): void {
      const input = inputs[name];
      if (input?.type !== 'string') return;
      const value = typeof input.default === 'string' ? parseJson(input.default) : undefined;
      const type = typeof value;
      const isTyped = type === 'boolean' || (type === 'number' && String(value) === input.default);
      inputs[name] = isTyped
        ? { ...input, type, default: value }
        : { description: input.description ?? 'A JSON value.' };
    },

    /** Those that the finished template still has slots for. */
    usedIn(template: unknown): Record<string, Input> {
      const text = JSON.stringify(template);
      const used = Object.entries(inputs).filter(([name]) => text.includes(`{{${name}}}`));
      // The round trip drops the members that are undefined.
      return JSON.parse(JSON.stringify(Object.fromEntries(used))) as Record<string, Input>;
    },
  };
}
