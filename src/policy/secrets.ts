import type { Outcome } from '../config/parse.ts';
import type { Config } from '../config/schema.ts';
import { SECRET_NAME, SECRET_NAME_RULE } from '../config/secrets.ts';
import { messageOf } from '../contract/failure.ts';
import { SETTABLE_HEADER } from '../contract/header.ts';
import type { Place, Problem } from '../schema/json-schema.ts';
import { parseOrigin } from './binding.ts';
import type { Rule } from './rule.ts';

export type SecretSetting = Config['secrets'][string];

export type Source =
  | { kind: 'stored' }
  | { kind: 'env'; variable: string }
  | { kind: 'command'; program: string; args: string[] };

export type Attachment =
  | { kind: 'header'; name: string; prefix: string }
  | { kind: 'basic'; user: string }
  | { kind: 'query'; name: string };

/** All that is known of a secret but its value. With no origins it is never sent over HTTP. */
export interface Secret {
  name: string;
  source: Source;
  origins: readonly Rule[];
  attachment: Attachment;
}

export type Secrets = ReadonlyMap<string, Secret>;

/** The text members. A refusal never quotes one, as a value may have been put there by mistake. */
const FORMS = {
  user: [/^[^:\p{Cc}]*$/u, 'a user name with no colon'],
  header: [SETTABLE_HEADER, 'the name of a header for the origin, like "X-API-Key"'],
  prefix: [/^[ -~]*$/, 'ASCII text, like "Token "'],
  query: [/^[!-~]+$/, 'the name of a query parameter, like "api_key"'],
  env: [/^[a-z_]\w*$/i, 'the name of an environment variable, like "API_TOKEN"'],
} as const;

const EXCLUSIVE = [
  ['user', 'header', 'query'],
  ['env', 'command'],
] as const;

export async function compileSecrets(settings: Config['secrets']): Promise<Outcome<Secrets>> {
  const secrets = new Map<string, Secret>();
  const problems: Problem[] = [];
  for (const [name, setting] of Object.entries(settings)) {
    const report = (place: Place, message: string) =>
      problems.push({ place: ['secrets', name, ...place], message });

    if (!SECRET_NAME.test(name)) report([], `is not a name: use ${SECRET_NAME_RULE}.`);
    // Files on macOS and Windows, and the keychain on Windows, ignore case.
    const twin = [...secrets.keys()].find((other) => other.toLowerCase() === name.toLowerCase());
    if (twin) report([], `differs from "${twin}" only in case. Rename one.`);
    for (const { place, message } of problemsIn(setting)) report(place, message);

    const origins: Rule[] = [];
    for (const [index, text] of setting.origins.entries()) {
      try {
        origins.push(await parseOrigin(text));
      } catch (error) {
        report(['origins', index], `is not an origin: ${messageOf(error)}.`);
      }
    }
    secrets.set(name, {
      name,
      origins,
      source: sourceOf(setting),
      attachment: attachmentOf(setting),
    });
  }
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value: secrets };
}

/** What is wrong with one entry, apart from its name and its origins. */
export function problemsIn(setting: Omit<SecretSetting, 'origins'>): Problem[] {
  const problems: Problem[] = [];
  for (const [key, [form, expected]] of Object.entries(FORMS)) {
    const text = setting[key as keyof typeof FORMS];
    if (text !== undefined && !form.test(text)) {
      problems.push({ place: [key], message: `must be ${expected}.` });
    }
  }
  for (const keys of EXCLUSIVE) {
    const given = keys.filter((key) => setting[key] !== undefined);
    if (given.length > 1) {
      problems.push({ place: [], message: `has ${given.join(' and ')}. Keep one.` });
    }
  }
  if (setting.prefix !== undefined && setting.header === undefined) {
    problems.push({ place: ['prefix'], message: 'needs a header, such as "Authorization".' });
  }
  if (setting.command && !setting.command[0]) {
    const message = 'must be a program and its arguments, like ["gh", "auth", "token"].';
    problems.push({ place: ['command'], message });
  }
  return problems;
}

function sourceOf({ env, command = [] }: Pick<SecretSetting, 'env' | 'command'>): Source {
  const [program, ...args] = command;
  if (program) return { kind: 'command', program, args };
  return env ? { kind: 'env', variable: env } : { kind: 'stored' };
}

function attachmentOf({ user, header, prefix = '', query }: SecretSetting): Attachment {
  if (user !== undefined) return { kind: 'basic', user };
  if (query) return { kind: 'query', name: query };
  if (header) return { kind: 'header', name: header.toLowerCase(), prefix };
  return { kind: 'header', name: 'authorization', prefix: 'Bearer ' };
}
