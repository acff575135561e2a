import { Failure } from '../../contract/failure.ts';
import { isBound, sharesOrigin } from '../../policy/binding.ts';
import type { Masker } from '../../policy/mask.ts';
import type { HttpTarget } from '../../policy/target.ts';
import type { Scope } from '../scope.ts';
import { admit, attach } from './attach.ts';
import type { Secrecy } from './cache-slot.ts';
import type { BodyFilter } from './collect.ts';
import { maskInto, openEchoes } from './echoes.ts';
import type { Headers, HttpRequest, HttpResponse } from './message.ts';

/*
 * A value exists only between the cache and the wire: it is attached to a copy of one hop's
 * request, and masked in that hop's response. So redirects, the cache, results and the audit
 * never meet it.
 */

const CODING_HEADER = /^(accept-encoding|te)$/;
const RANGE_HEADER = /^(request-|x-ms-)?range$/;

type Send = (request: HttpRequest, filter: BodyFilter) => Promise<HttpResponse>;

/** How one hop is made, when its origin may be sent a secret or may echo one. */
export interface Cover {
  /** To be used in place of the hop's own. It holds no value. */
  request: HttpRequest;
  secrecy: Secrecy;
  send(request: HttpRequest, send: Send): Promise<HttpResponse>;
}

/** Call it only for a hop that the policy has cleared: it may run a helper or unlock a keychain. */
export type Escort = (request: HttpRequest, target: HttpTarget) => Promise<Cover | undefined>;

/** Gives each call its escort, or refuses the secret that it names. Outlives changes of settings. */
export function openEscorts(): (scope: Scope, first: HttpRequest, name?: string) => Escort {
  const echoes = openEchoes();

  return (scope, first, name) => {
    const secret = name === undefined ? undefined : admit(scope, name, first);

    async function load(target: HttpTarget) {
      if (!secret || !isBound(secret.origins, target)) return undefined;
      const value = await scope.readSecret(secret, scope.signal);
      return { secret, value, id: echoes.expect(secret, value) };
    }

    return async (request, target) => {
      const own = await load(target);
      const current = () => echoes.from(target, name)?.mask;
      const ids = echoes.from(target, name)?.ids;
      const bound = [...scope.settings.secrets.values()].some(({ origins }) =>
        sharesOrigin(origins, target),
      );
      if (ids === undefined && !bound) return undefined;

      return {
        request: { ...request, headers: forWholeBody(request.headers) },
        secrecy: { attached: own !== undefined, variant: `${own?.id ?? ''}/${ids ?? ''}` },
        async send(outgoing, send) {
          const wire = own ? attach(outgoing, own.secret, own.value) : outgoing;
          const response = await send(wire, (body) => maskInto(body, current)).catch(
            (error: unknown) => {
              throw maskFailure(error, current());
            },
          );
          return { ...response, headers: maskHeaders(response.headers, current()) };
        },
      };
    };
  };
}

/**
 * A slice of an echo cannot be recognised, nor can an echo in a coding that is not undone here.
 * HTTP lets a range be answered with the whole. A Range with no unit counts rows, not bytes.
 */
function forWholeBody(headers: Headers): Headers {
  const kept = Object.entries(headers).filter(
    ([name, value]) =>
      !CODING_HEADER.test(name) && !(RANGE_HEADER.test(name) && value.includes('=')),
  );
  return Object.fromEntries(kept);
}

function maskHeaders(headers: Headers, mask: Masker | undefined): Headers {
  if (!mask) return headers;
  const fields = Object.entries(headers).map((field) =>
    field.map((text) => mask(text, 'end').masked),
  );
  return Object.fromEntries(fields) as Headers;
}

function maskFailure(error: unknown, mask: Masker | undefined): unknown {
  if (!mask || !(error instanceof Failure)) return error;
  const { masked } = mask(Buffer.from(error.message).toString('latin1'), 'end');
  return new Failure(error.code, Buffer.from(masked, 'latin1').toString(), error.details);
}
