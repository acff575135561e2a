import { headerIn } from '../../contract/header.ts';
import { isPlainHeader } from '../../policy/redact.ts';
import { type Attachment, Unsupported } from '../imported.ts';
import { guarded } from './body.ts';
import { type Claim, CREDENTIAL_NAME } from './credentials.ts';
import type { Inputs } from './inputs.ts';

type Field = [name: string, value: string];

const NOT_SENT = /^(host|content-length|x-request-type)$/i;

const isAuthorization = (name: string) => name.toLowerCase() === 'authorization';

export function fieldOf(line: string): Field {
  const field = headerIn(line);
  if (field) return field;
  throw new Unsupported(
    'A line after its URL is not a header. A body needs a blank line before it.',
  );
}

/** The headers to write into the tool, less the one that its secret will supply. */
export function headersOf(fields: Field[], inputs: Inputs, claim: Claim): Record<string, string> {
  const headers: Record<string, string> = {};
  // Authorization has the first claim on the secret.
  const ordered = [
    ...fields.filter(([name]) => isAuthorization(name)),
    ...fields.filter(([name]) => !isAuthorization(name) && !NOT_SENT.test(name)),
  ];
  for (const [name, written] of ordered) {
    const value = inputs.expand(written, true);
    const attachment = isAuthorization(name)
      ? authorizationOf(value)
      : CREDENTIAL_NAME.test(name) && { header: name };
    if (attachment && claim(attachment, value)) continue;
    const safe = isPlainHeader(name) ? value : guarded(name, value, inputs);
    headers[name] = Object.hasOwn(headers, name) ? `${headers[name]}, ${safe}` : safe;
  }
  return headers;
}

function authorizationOf(value: string): Attachment {
  const [, scheme = ''] = /^([a-z][\w-]{1,20})\s+\S/i.exec(value) ?? [];
  if (/^(digest|aws|aws4-.*|ntlm|negotiate|cognito)$/i.test(scheme)) {
    throw new Unsupported(`It signs in with ${scheme}, which a secret cannot do.`);
  }
  if (/^bearer$/i.test(scheme)) return {};
  // The name is left for the user too: many APIs take their key as the name.
  if (/^basic$/i.test(scheme)) return { user: '' };
  return { header: 'Authorization', ...(scheme && { prefix: `${scheme} ` }) };
}
