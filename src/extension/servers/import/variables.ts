import { basename, isAbsolute, resolve, sep } from 'node:path';
import { isRecord } from '../../../schema/json-schema.ts';
import type { Declared, Texts } from './declared.ts';
import type { Entry } from './sources.ts';

/** A value that the client would have asked the user for, or a blank in a pasted example. */
export interface Input {
  id: string;
  prompt: string;
  secret: boolean;
  fallback?: string;
}

export interface Expanded extends Declared {
  inputs: Input[];
}

/** The only two variables that are left after `expand`. */
export const ENV = /\$\{env:(\w+)\}/g;
export const INPUT = /\$\{input:([^{}]+)\}/g;

const VARIABLE = /\$\{\{\s*(?:secrets|inputs)\.([\w./-]+)\s*\}\}|\$\{([^{}]{1,200})\}/g;
const BLANK =
  /<[\w -]*(?:your|key|token|secret)[\w -]*>|\byour[-_][\w-]*(?:key|token|pat|here)\b/gi;
/** These also expand `$NAME`. */
const BARE_VARIABLES = ['gemini-cli', 'copilot-cli'];

/** Fills in the variables that stand for paths, and spells the others in one way. */
export function expand(declared: Declared, entry: Entry, userHome: string): Expanded {
  const { folder, source } = entry;
  const inputs = new Map<string, Input>();
  const notes = new Set(declared.notes);

  function ask(input: Input): string {
    inputs.set(input.id, input);
    return `\${input:${input.id}}`;
  }

  function meaningOf(name: string): string {
    if (/^(userHome|(env:)?(HOME|USERPROFILE))$/.test(name)) return userHome;
    if (name === '/' || name === 'pathSeparator') return sep;
    if (name === 'workspaceFolderBasename' && folder) return basename(folder);
    if (name === 'workspaceFolder' || name === 'workspaceRoot') {
      if (!folder)
        notes.add(`\${${name}} becomes ".", the first folder of the client's workspace.`);
      return folder ?? '.';
    }
    if (name.startsWith('input:')) return ask(inputNamed(name.slice('input:'.length), entry));
    const [, variable, fallback] = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/.exec(name) ?? [];
    // `${fileDirname}` and its like are the editor's.
    if (!variable || /^[a-z]+[A-Z]\w*$/.test(name))
      throw new Error('it uses a variable that only its client can fill in');
    if (!fallback) return `\${env:${variable}}`;
    notes.add(`${variable} is not read: its default is used.`);
    return fallback;
  }

  function fill(text: string): string {
    const braced = BARE_VARIABLES.includes(source?.client.id ?? '')
      ? text.replaceAll(/(?<!\S)\$([A-Z_][A-Z\d_]*)\b/g, '$${$1}')
      : text;
    const filled = braced.replaceAll(VARIABLE, (_all, hub?: string, name = '') =>
      hub ? ask({ id: hub, prompt: hub, secret: true }) : meaningOf(name as string),
    );
    // It would be read as one of the user's secrets.
    if (/\{\{\s*[\w-]+\s*\}\}/.test(filled))
      throw new Error('it has a name in {{ }}, which here stands for a secret');
    if (source) return filled;
    return filled.replaceAll(BLANK, (id) => ask({ id, prompt: id, secret: true }));
  }

  const target = mapTexts(declared.target, fill);
  if (target.kind === 'local' && folder) {
    if (target.cwd && !target.cwd.startsWith('~')) target.cwd = resolve(folder, target.cwd);
    else if (!runsAnywhere(target)) target.cwd ??= folder;
  }
  return { ...declared, target, notes: [...notes], inputs: [...inputs.values()] };
}

/** A published package with no relative path to find, so that one copy serves every project. */
function runsAnywhere({ command, args, env }: Declared['target'] & { kind: 'local' }): boolean {
  const isRelative = (word: string) => !isAbsolute(word) && /(^|=)\.|\.[a-z]{2,6}$/.test(word);
  const fetches = command === 'uvx' || (command === 'npx' && /^(-y|--yes)$/.test(args[0] ?? ''));
  return fetches && ![...args, ...Object.values(env)].some(isRelative);
}

function inputNamed(id: string, { inputs }: Entry): Input {
  const all = Array.isArray(inputs) ? inputs.filter(isRecord) : [];
  const {
    description,
    password,
    default: fallback,
  } = all.find((each) => each.id === id) ?? {
    password: true,
  };
  return {
    id,
    prompt: typeof description === 'string' ? description : id,
    secret: password === true,
    fallback: typeof fallback === 'string' ? fallback : undefined,
  };
}

export function withAnswers(text: string, answers: ReadonlyMap<string, string>): string {
  return text.replaceAll(INPUT, (all, id: string) => answers.get(id) ?? all);
}

export function mapTexts(target: Declared['target'], change: (text: string) => string) {
  const each = <T extends Partial<Texts>>(texts: T) =>
    Object.fromEntries(
      Object.entries(texts).map(([key, text]) => [key, text && change(text)]),
    ) as T;
  if (target.kind === 'remote') {
    const { url, headers, oauth } = target;
    return { ...target, url: change(url), headers: each(headers), oauth: each(oauth) };
  }
  const { command, args, cwd, env } = target;
  return { ...target, ...each({ command, cwd }), args: args.map(change), env: each(env) };
}
