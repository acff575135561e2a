import { isSafeNumber, LosslessNumber, stringify } from 'lossless-json';
import { mayBeRounded } from '../../schema/coerce.ts';
import type { Place, Problem } from '../../schema/json-schema.ts';
import { isWithin } from '../../schema/json-value.ts';
import { type Draft, isObject, readDraft } from './draft.ts';
import { type Field, memberField } from './field.ts';
import type { Arguments } from './protocol.ts';

export interface Prepared {
  arguments: Arguments;
  /** Nothing is sent while there is one. The server checks the rest of the schema. */
  problems: Problem[];
  /** Values that go in another form than they were typed in. */
  remarks: Problem[];
}

/** Turns a form into the arguments of a call. */
export function prepare(form: Field, draft: Draft, blanks: readonly string[] = []): Prepared {
  const { value = {}, problems } = readDraft(form, draft);
  const remarks: Problem[] = [];

  function refuse(place: Place, message: string): void {
    if (!problems.some((known) => isWithin(place, known.place))) problems.push({ place, message });
  }

  function plain(field: Field, value: unknown, place: Place): unknown {
    // The server reads numbers as doubles, so text is the only way for more digits to reach it.
    // A whole argument goes as its JSON, and deeper in, just the number goes as text.
    const takesText = field.types.length === 0 || field.types.includes('string');
    if (takesText && (place.length === 1 || value instanceof LosslessNumber) && isLong(value)) {
      remarks.push({ place, message: 'is sent as text, to keep every digit.' });
      return plain(field, stringify(value), place);
    }
    if (value instanceof LosslessNumber) {
      const fault = numberFault(field, value.value);
      if (fault) refuse(place, fault);
      return Number(value.value);
    }
    if (Array.isArray(value))
      return value.map((item, index) => plain(memberField(field, index), item, [...place, index]));
    if (isObject(value)) return plainObject(field, value, place);

    const blank = typeof value === 'string' && blanks.find((text) => value.includes(text));
    if (blank) refuse(place, `holds ${blank}. Type the real value in its place.`);
    return value;
  }

  function plainObject(field: Field, object: Arguments, place: Place): Arguments {
    for (const { name, required } of field.kind === 'group' ? field.members() : [])
      if (required && !Object.hasOwn(object, name)) refuse([...place, name], 'is required.');
    return Object.fromEntries(
      Object.entries(object).map(([name, member]) => [
        name,
        plain(memberField(field, name), member, [...place, name]),
      ]),
    );
  }

  if (!isObject(value)) refuse([], 'must be a JSON object.');
  return { arguments: isObject(value) ? plainObject(form, value, []) : {}, problems, remarks };
}

function isLong(value: unknown): boolean {
  if (value instanceof LosslessNumber)
    return !isSafeNumber(value.value, { approx: true }) || mayBeRounded(Number(value.value));
  return typeof value === 'object' && value !== null && Object.values(value).some(isLong);
}

function numberFault({ kind, schema, types }: Field, text: string): string | undefined {
  if (!isSafeNumber(text, { approx: true }))
    return 'has too many digits to arrive exactly, and this tool does not take it as text.';
  if (kind !== 'number') return undefined;
  const number = Number(text);
  const { minimum, maximum, exclusiveMinimum: above, exclusiveMaximum: below } = schema;
  if (!types.includes('number') && !Number.isInteger(number)) return 'must be a whole number.';
  if (typeof minimum === 'number' && number < minimum) return `must be at least ${minimum}.`;
  if (typeof maximum === 'number' && number > maximum) return `must be at most ${maximum}.`;
  if (typeof above === 'number' && number <= above) return `must be above ${above}.`;
  if (typeof below === 'number' && number >= below) return `must be below ${below}.`;
  return undefined;
}
