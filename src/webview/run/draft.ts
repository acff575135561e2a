import { isNumber, LosslessNumber, parse, stringify } from 'lossless-json';
import { messageOf } from '../../contract/failure.ts';
import { isRecord, type Place, type Problem } from '../../schema/json-schema.ts';
import { type Field, memberField } from './field.ts';

/** What the user has typed into a field, which need not be a value yet. Undefined is nothing. */
export type Draft =
  | undefined
  /** For a choice, the option as JSON. */
  | { kind: 'typed'; text: string }
  /** Any field can be written as JSON, and is if its control cannot hold the value. */
  | { kind: 'json'; text: string }
  | { kind: 'items'; items: Draft[] }
  | { kind: 'entries'; entries: [name: string, draft: Draft][] };

export function isObject(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof LosslessNumber);
}

function jsonDraft(value: unknown): Draft {
  return { kind: 'json', text: stringify(value, null, 2) ?? '' };
}

/** `readDraft` gives the same value back. */
export function draftOf(field: Field, value: unknown): Draft {
  if (value === undefined) return undefined;
  const typed = (text: string): Draft => ({ kind: 'typed', text });
  const entries = (object: object): Draft => ({
    kind: 'entries',
    entries: Object.entries(object).map(([name, member]) => [
      name,
      draftOf(memberField(field, name), member),
    ]),
  });

  switch (field.kind) {
    case 'text':
      // An empty box means "leave it out", and a box turns a carriage return into a line feed.
      if (typeof value === 'string' && /^[^\r]+$/.test(value)) return typed(value);
      break;
    case 'number':
      if (typeof value === 'number' || value instanceof LosslessNumber) return typed(String(value));
      break;
    case 'choice': {
      const text = stringify(value) ?? '';
      if (field.options.some((option) => JSON.stringify(option) === text)) return typed(text);
      break;
    }
    case 'list':
      if (Array.isArray(value) && value.length > 0)
        return { kind: 'items', items: value.map((item) => draftOf(field.item(), item)) };
      break;
    case 'map':
      if (isObject(value) && Object.keys(value).length > 0 && !('' in value)) return entries(value);
      break;
    case 'group': {
      const names = field.members().map(({ name }) => name);
      if (isObject(value) && Object.keys(value).every((name) => names.includes(name)))
        return entries(value);
    }
  }
  return jsonDraft(value);
}

/** The value that a draft stands for, with its numbers as typed. Undefined leaves the field out. */
export function readDraft(field: Field, draft: Draft): { value: unknown; problems: Problem[] } {
  const problems: Problem[] = [];
  const refuse = (place: Place, message: string) => void problems.push({ place, message });

  function read(field: Field, draft: Draft, place: Place): unknown {
    if (!draft) return undefined;
    if (draft.kind === 'items') {
      const items = draft.items.map((item, index) => readRow(field, index, item, place));
      return items.length > 0 ? items : undefined;
    }
    if (draft.kind === 'entries')
      return (field.kind === 'map' ? readMap : readGroup)(field, draft.entries, place);

    if (draft.kind === 'typed' && field.kind === 'text') return draft.text || undefined;
    const text = draft.text.trim();
    if (!text) return undefined;
    if (draft.kind === 'typed' && field.kind === 'number')
      return isNumber(text) ? new LosslessNumber(text) : refuse(place, 'must be a number.');
    try {
      return parse(text);
    } catch (error) {
      return refuse(place, `is not JSON: ${messageOf(error)}.`);
    }
  }

  function readRow(parent: Field, key: string | number, draft: Draft, place: Place): unknown {
    const field = memberField(parent, key);
    const before = problems.length;
    const value = read(field, draft, [...place, key]);
    if (value !== undefined || problems.length > before) return value;
    return field.kind === 'text' ? '' : refuse([...place, key], 'needs a value.');
  }

  function readMap(field: Field, entries: [string, Draft][], place: Place): unknown {
    const members = new Map<string, unknown>();
    for (const [name, draft] of entries) {
      if (members.has(name)) refuse(place, `has "${name}" twice.`);
      else if (name) members.set(name, readRow(field, name, draft, place));
      else if (read(memberField(field, name), draft, place) !== undefined)
        refuse(place, 'has a value with no name.');
    }
    return members.size > 0 ? Object.fromEntries(members) : undefined;
  }

  function readGroup(field: Field, entries: [string, Draft][], place: Place): unknown {
    const members = entries.map(
      ([name, draft]) => [name, read(memberField(field, name), draft, [...place, name])] as const,
    );
    return Object.fromEntries(members.filter(([, value]) => value !== undefined));
  }

  return { value: read(field, draft, []), problems };
}

/** The same value in the other form: as JSON, or in the field's own control. Else, why not. */
export function switched(field: Field, draft: Draft): { draft: Draft } | { problem: string } {
  const { value, problems } = readDraft(field, draft);
  if (problems.length > 0) return { problem: 'Correct it first, so that nothing is lost.' };
  if (draft?.kind !== 'json') return { draft: jsonDraft(value) };
  const next = draftOf(field, value);
  return next?.kind === 'json' ? { problem: 'Only JSON can hold this value.' } : { draft: next };
}
