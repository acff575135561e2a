import { listIn, recordIn } from '../../schema/json-value.ts';
import { type Attachment, Unsupported } from '../imported.ts';
import { type Node, resolve, textOf } from './document.ts';

/** The first way to sign in that one secret can serve. A token is preferred to a password. */
export function credentialOf(
  document: Node,
  security: unknown,
  notes: string[],
): Attachment | undefined {
  const choices = listIn(security).map((choice) => Object.keys(recordIn(choice)));
  if (choices.every((names) => names.length === 0)) return undefined;
  if (choices.some((names) => names.length === 0)) {
    notes.push('It may be called with a credential, and has none.');
    return undefined;
  }
  const schemes = recordIn(recordIn(document.components).securitySchemes);
  const usable = choices.flatMap(([name = '', ...more]) =>
    more.length > 0 ? [] : (attachmentOf(resolve(document, schemes[name])) ?? []),
  );
  const found = usable.find(({ user }) => user === undefined) ?? usable[0];
  if (found) return found;
  const needs = choices.map((names) => names.join(' and ')).join(' or ');
  throw new Unsupported(`It signs in with ${needs}, which one secret cannot do.`);
}

function attachmentOf({ type, scheme, in: place, name }: Node): Attachment | undefined {
  const kind = textOf(type === 'http' ? scheme : type).toLowerCase();
  if (['bearer', 'oauth2', 'openidconnect'].includes(kind)) return {};
  if (kind === 'basic') return { user: '' };
  if (kind !== 'apikey' || !textOf(name)) return undefined;
  if (place === 'cookie') return { header: 'Cookie', prefix: `${textOf(name)}=` };
  return place === 'query' ? { query: textOf(name) } : { header: textOf(name) };
}
