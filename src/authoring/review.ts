import { isDeepStrictEqual } from 'node:util';
import type { ToolFault } from '../contract/messages.ts';
import { isRecord } from '../schema/json-schema.ts';
import { asText, listIn, recordIn } from '../schema/json-value.ts';

/** All that the user is shown before approving a repository's tool file. */
export interface Review {
  path: string;
  text: string;
  /** Of the bytes that `text` was read from. */
  sha256: string;
  /** The text that was last approved. */
  approved?: string;
  tools: ToolReview[];
  faults: ToolFault[];
}

export interface ToolReview {
  name: string;
  change: 'new' | 'changed' | 'unchanged' | 'removed';
  /** What it would run or reach, by a label such as `Runs`. */
  effects: Record<string, string | undefined>;
}

type Members = Record<string, unknown>;

/** Broken tools are described too: a change in the settings can mend one with no new approval. */
export function reviewTools(now: Members, before: Members): ToolReview[] {
  const present = Object.entries(now).map(([name, definition]): ToolReview => {
    const known = isDeepStrictEqual(definition, before[name]) ? 'unchanged' : 'changed';
    const change = Object.hasOwn(before, name) ? known : 'new';
    return { name, change, effects: effectsOf(recordIn(definition)) };
  });
  const gone = Object.keys(before).filter((name) => !Object.hasOwn(now, name));
  return [
    ...present,
    ...gone.map((name): ToolReview => ({ name, change: 'removed', effects: {} })),
  ];
}

function effectsOf({ description, http, graphql, sql, command, workflow }: Members) {
  const { steps } = recordIn(workflow);
  return {
    ...(isRecord(command) && commandEffects(command)),
    ...(isRecord(http) && {
      Requests: `${shown(http.method) ?? 'GET'} ${shown(http.url)}`,
      'With secret': shown(http.secret),
    }),
    ...(isRecord(graphql) && {
      'Sends GraphQL to': shown(graphql.url),
      Operation: shown(graphql.query),
      'With secret': shown(graphql.secret),
    }),
    ...(isRecord(sql) && {
      [sql.write ? 'Writes to database' : 'Reads database']: shown(sql.database),
      SQL: shown(sql.sql),
    }),
    ...Object.fromEntries(
      listIn(steps)
        .map(recordIn)
        .map((step, index) => {
          const call = `${shown(step.tool)} ${JSON.stringify(step.arguments ?? {})}`;
          return [`Step ${index + 1} calls`, call];
        }),
    ),
    'Tells agents': shown(description),
  };
}

function commandEffects({ program, args = [], stdin, cwd, env, inheritEnv, secrets }: Members) {
  const quoted = (word: unknown) =>
    typeof word === 'string' && /^[\w./:=@{}-]+$/.test(word) ? word : JSON.stringify(word);
  return {
    'Runs as you': [program, args].flat(2).map(quoted).join(' '),
    'With input': shown(stdin),
    'In folder': shown(cwd),
    'With variables': shown(env),
    'With your variables': shown(inheritEnv),
    'With secrets': shown(secrets),
  };
}

function shown(value: unknown): string | undefined {
  return value === undefined ? undefined : asText(value);
}

/** In the form that terminals turn into a link. */
export function formatFault({ file, line, column, message }: ToolFault): string {
  return file ? `${file}:${line}:${column}: ${message}` : message;
}
