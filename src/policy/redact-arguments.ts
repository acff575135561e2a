import { isRecord } from '../schema/json-schema.ts';
import { isPlainHeader, isSecretName, MASK, redactLine } from './redact.ts';

/** Stands where something was left out for its size. */
export const CUT = '…';

const MAX_CHARACTERS = 16_000;
const MAX_DEPTH = 10;
const MAX_NAME = 100;
/** What a member costs beside its text, so that a million empty ones are not free. */
const MEMBER_COST = 8;
/** `me:password@host`. Anywhere but in a URL this may well be `from:ann@example.com`. */
const LOGIN_WITH_NO_SCHEME = /^[^/:]{0,200}:(?!\/\/).{1,200}(?=@)/;

/** A copy of a call's arguments that is safe to keep: masked, and cut to a bounded size. */
export function redactArguments(input: unknown): unknown {
  let room = MAX_CHARACTERS;

  function copy(value: unknown, depth: number, inHeaders = false): unknown {
    if (typeof value === 'string') {
      const text = redactLine(value);
      room -= text.length;
      return text;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (depth === MAX_DEPTH) return CUT;

    const object = value as Record<string, unknown>;
    const members: [string, unknown][] = [];
    for (const key in object) {
      if (room <= 0) {
        members.push([CUT, CUT]);
        break;
      }
      // A whole header line is sometimes given as the name.
      const name = (inHeaders ? key.replace(/[:\s].*/s, `: ${MASK}`) : key).slice(0, MAX_NAME);
      room -= name.length + MEMBER_COST;
      const isHeaders = /^headers?$/i.test(key);
      const hidden = inHeaders
        ? !isPlainHeader(key)
        : isHeaders
          ? !isRecord(object[key])
          : isSecret(object, key);
      const given = object[key];
      const member =
        key === 'url' && typeof given === 'string'
          ? given.replace(LOGIN_WITH_NO_SCHEME, MASK)
          : given;
      members.push([name, hidden ? MASK : copy(member, depth + 1, isHeaders)]);
    }
    return Array.isArray(value) ? members.map(([, item]) => item) : Object.fromEntries(members);
  }

  return copy(input, 0);
}

/** `{name: "password", value: "…"}` and `["password", "…"]` keep the telling word in another member. */
function isSecret(object: Record<string, unknown>, key: string): boolean {
  const isPair = Array.isArray(object) && object.length === 2 && key === '1';
  const isValue = /^value$/i.test(key);
  const label: unknown = isPair
    ? object[0]
    : isValue && (object.name ?? object.Name ?? object.key ?? object.Key);
  return isSecretName(typeof label === 'string' ? label.slice(0, MAX_NAME) : key);
}
