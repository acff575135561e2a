import { Failure } from '../../contract/failure.ts';
import { isBound } from '../../policy/binding.ts';
import type { Secret } from '../../policy/secrets.ts';
import { httpTarget, urlOf } from '../../policy/target.ts';
import { suggestName } from '../../schema/nearest.ts';
import type { Scope } from '../scope.ts';
import type { HttpRequest } from './message.ts';

/** Headers by which a server, or a proxy before it, picks another site or path than the URL's. */
const REROUTING =
  /^(forwarded|x[-_](host|forwarded[-_](host|server|prefix|uri)|(original|rewrite)[-_](ur[il]|host)))$/;

/** The secret that a call names, if its request may carry it. Needs no DNS query and no value. */
export function admit(scope: Scope, name: string, request: HttpRequest): Secret {
  const { secrets } = scope.settings;
  const secret = secrets.get(name);
  if (!secret) {
    // What was given is not repeated: it may be a credential itself.
    const next =
      secrets.size > 0
        ? suggestName(name, [...secrets.keys()])
        : 'The user can add one with "MCP Toolgate: Set Secret" in the editor, or in the secrets setting.';
    throw new Failure('INVALID_ARGUMENTS', `secret is not the name of a secret. ${next}`);
  }
  scope.note({ secret: name });

  const reason = whyRefused(secret, request);
  if (!reason) return secret;
  const rule = `secrets.${name}.origins`;
  const target = urlOf(httpTarget(request.method, request.url));
  scope.note({ target, verdict: 'deny', rule, reason });
  const message = `The secret "${name}" is not sent to ${target}: ${reason}.`;
  throw new Failure('DENIED', `${message} Only the user can change ${rule}.`, { rule });
}

function whyRefused({ origins }: Secret, { method, url, headers }: HttpRequest) {
  if (!isBound(origins, httpTarget(method, url))) {
    return `it is bound to ${origins.map(({ text }) => text).join(', ') || 'no origin'}`;
  }
  const rerouting = Object.keys(headers).find((name) =>
    name === 'host' ? headers.host?.toLowerCase() !== url.host : REROUTING.test(name),
  );
  return rerouting && `the ${rerouting} header could lead it elsewhere, so leave that out`;
}

/** The `user:password` that a Basic secret is sent in. */
export function basicPair({ attachment }: Secret, value: string): string | undefined {
  return attachment.kind === 'basic' ? `${attachment.user}:${value}` : undefined;
}

/** The request as it goes on the wire. The secret replaces whatever the caller put in its place. */
export function attach(request: HttpRequest, secret: Secret, value: string): HttpRequest {
  const { attachment } = secret;
  const withHeader = (name: string, text: string) => ({
    ...request,
    headers: { ...request.headers, [name]: text },
  });

  switch (attachment.kind) {
    case 'basic':
      return withHeader('authorization', `Basic ${btoa(bytesOf(basicPair(secret, value) ?? ''))}`);
    case 'header':
      if (!/(?!\t)\p{Cc}/u.test(value)) {
        return withHeader(attachment.name, attachment.prefix + bytesOf(value));
      }
      throw new Failure(
        'CONFIG',
        `The value of the secret "${secret.name}" has a line break or control character, which ` +
          'a header cannot carry. The user must set it to one line.',
      );
    case 'query': {
      const url = new URL(request.url);
      // Edited as text, so that the other parameters keep their exact encoding.
      const others = url.search
        .slice(1)
        .split('&')
        .filter((pair) => pair && !new URLSearchParams(pair).has(attachment.name));
      url.search = [...others, [attachment.name, value].map(encodeURIComponent).join('=')].join(
        '&',
      );
      return { ...request, url };
    }
  }
}

/** Header bytes are written as Latin-1, so this sends UTF-8. */
export function bytesOf(text: string): string {
  return Buffer.from(text).toString('latin1');
}
