import type { ServerStatus } from '../../../contract/messages.ts';
import type { Attachment, Source } from '../../../policy/secrets.ts';
import { formatProblem, isRecord } from '../../../schema/json-schema.ts';
import { asText, recordIn, valueAt } from '../../../schema/json-value.ts';
import type { AuditedCall } from '../../../store/audit/record.ts';
import {
  FIELDS,
  type Field,
  type Form,
  type List,
  type Path,
  type SecretRow,
  type ToolRow,
} from '../../../webview/settings/protocol.ts';
import { compileValues } from '../publish.ts';
import type { Values } from '../user-values.ts';
import { checkItem, problemWith } from './check.ts';
import { defaultAt, includes, itemsAt } from './draft.ts';

export interface FormInput {
  saved: Values;
  draft: Values;
  status: ServerStatus | undefined;
  /** The names of the secrets that have a stored value. */
  stored: string[];
  calls: readonly AuditedCall[];
}

/** Picks out what the page shows. The settings never go whole: they can hold a credential. */
export async function formOf(input: FormInput): Promise<Form> {
  const { draft, status } = input;
  const fields = FIELDS.map(async (key) => [key, await fieldAt(draft, key.split('.'))] as const);
  const limits = ['network', 'hostRateLimits'];
  return {
    fields: Object.fromEntries(await Promise.all(fields)) as Form['fields'],
    allow: await rulesAt(input, 'allow'),
    deny: await rulesAt(input, 'deny'),
    ports: await listAt(input, ['network', 'blockedLocalPorts']),
    hostLimits: await Promise.all(
      keysOf(valueAt(draft, limits)).map((host) => fieldAt(draft, [...limits, host])),
    ),
    tools: status && (await toolRows(input, status)),
    secrets: await Promise.all(keysOf(draft.secrets).map((name) => secretRow(input, name))),
  };
}

const keysOf = (value: unknown) => Object.keys(recordIn(value));

async function fieldAt(draft: Values, path: Path, unset?: string): Promise<Field> {
  const value = valueAt(draft, path);
  const problem = value === undefined ? undefined : await problemWith(path, value);
  return { path, text: asText(value), fallback: asText(defaultAt(path) ?? unset), problem };
}

async function listAt({ saved, draft }: FormInput, path: Path): Promise<List> {
  const before = itemsAt(saved, path);
  const items = itemsAt(draft, path).map(async (value) => ({
    value,
    text: asText(value),
    unsaved: !includes(before, value),
    ...(await checkItem(path, value)),
  }));
  return { path, items: await Promise.all(items), isSet: valueAt(draft, path) !== undefined };
}

async function rulesAt(input: FormInput, effect: 'allow' | 'deny'): Promise<List> {
  const list = await listAt(input, ['network', effect]);
  const rules = input.calls.flatMap(({ verdict, rule }) => (verdict === effect ? rule : []));
  for (const item of list.items) item.calls = rules.filter((rule) => rule === item.text).length;
  return list;
}

/** The server's tools, then whatever else the settings name, so that a misspelt one can be removed. */
function toolRows({ saved, draft }: FormInput, status: ServerStatus): Promise<ToolRow[]> {
  const tools = new Map(status.tools.map((tool) => [tool.name, tool]));
  const limited = keysOf(defaultAt(['rateLimits']));
  const switched = keysOf(draft.tools);
  const names = new Set([...tools.keys(), ...limited, ...switched, ...keysOf(draft.rateLimits)]);
  return Promise.all(
    [...names].map(async (name) => {
      const hasSwitch = tools.has(name) || switched.includes(name);
      // With no limit of its own, a user's tool is under that of the tool behind it.
      const shared = keysOf(saved.rateLimits).includes(name)
        ? undefined
        : tools.get(name)?.rateLimit;
      return {
        name,
        title: name === 'tools/list' ? 'Listing the tools' : tools.get(name)?.title,
        access: hasSwitch ? await fieldAt(draft, ['tools', name], 'on') : undefined,
        rate: await fieldAt(draft, ['rateLimits', name], shared ?? 'off'),
      };
    }),
  );
}

async function secretRow(input: FormInput, name: string): Promise<SecretRow> {
  const entry = valueAt(input.draft, ['secrets', name]);
  const origins = await listAt(input, ['secrets', name, 'origins']);
  // Each origin is judged in its own row.
  const rest = isRecord(entry) ? { ...entry, origins: [] } : entry;
  const outcome = await compileValues({ secrets: { [name]: rest } });
  const secret = outcome.ok ? outcome.value.secrets.get(name) : undefined;
  if (!secret) {
    const problem = outcome.ok ? undefined : outcome.problems.map(formatProblem).join(' ');
    return { name, origins, problem, value: 'elsewhere', source: 'Invalid' };
  }
  const stored = input.stored.includes(name) ? 'stored' : 'missing';
  return {
    name,
    origins,
    value: secret.source.kind === 'stored' ? stored : 'elsewhere',
    source: describeSource(secret.source, stored === 'stored'),
    sentAs: describeAttachment(secret.attachment),
  };
}

function describeSource(source: Source, isStored: boolean): string {
  if (source.kind === 'env') return `From the variable ${source.variable}`;
  if (source.kind === 'command') return 'From a command';
  return isStored ? 'Value stored' : 'No value yet';
}

function describeAttachment(attachment: Attachment): string {
  if (attachment.kind === 'basic') return 'sent as a Basic password';
  if (attachment.kind === 'query') return `sent in the query parameter ${attachment.name}`;
  const isBearer = attachment.name === 'authorization' && attachment.prefix === 'Bearer ';
  return isBearer ? 'sent as a bearer token' : `sent in the header ${attachment.name}`;
}
