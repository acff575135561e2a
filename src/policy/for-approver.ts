import { isRecord } from '../schema/json-schema.ts';
import { isSecretName, MASK, redactText } from './redact.ts';
import { redactArguments } from './redact-arguments.ts';

const MAX_CHARACTERS = 256_000;
/** A longer value, or one with a space, could carry more than a credential. */
const CREDENTIAL = /^(\w{1,20} )?\S{1,4096}$/;

/**
 * A call's arguments for the user who must judge it. The audit's redaction guesses inside text, and
 * would let an agent hide half a statement behind `token =`. Here only a URL's credentials are
 * masked, and a value that is named as one and is nothing else.
 */
export function forApprover(input: unknown): unknown {
  return JSON.stringify(input ?? {}).length > MAX_CHARACTERS ? redactArguments(input) : mask(input);
}

function mask(value: unknown, name = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => mask(item));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mask(item, key)]));
  }
  if (typeof value !== 'string') return value;
  if (name === 'url') return redactText(value);
  return isSecretName(name) && CREDENTIAL.test(value) ? MASK : value;
}
