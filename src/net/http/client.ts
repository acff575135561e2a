import { Failure } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import { decideOnName } from '../../policy/decide.ts';
import { hostOf, httpTarget, type Target } from '../../policy/target.ts';
import type { Settings } from '../../store/config-file.ts';
import type { OpenCache } from '../../store/store.ts';
import { clear, clientCertificateFor, isPublic } from '../guard.ts';
import { proxyFor } from '../proxy.ts';
import type { Scope } from '../scope.ts';
import { uphold } from '../verdict.ts';
import { type Hop, throughCache } from './cached.ts';
import { openConnections } from './connections.ts';
import type { Escort } from './escort.ts';
import { exchange, type OnHead } from './exchange.ts';
import {
  type CachedResponse,
  type HttpRequest,
  type HttpResult,
  type RequestOptions,
  type Timing,
} from './message.ts';
import { isRedirect, MAX_REDIRECTS, redirected } from './redirects.ts';

type Options = RequestOptions & { escort?: Escort };

export interface HttpClient {
  request(scope: Scope, request: HttpRequest, options: Options): Promise<HttpResult>;
  close(): void;
}

/** A client serves one version of the settings, so that no socket outlives the terms it was made on. */
export function openHttpClient(openCache: OpenCache, { config }: Settings): HttpClient {
  const connections = openConnections();
  const answering = lazy(async () =>
    config.cache.enabled ? throughCache(await openCache(config.cache)) : uncached,
  );

  /** The policy comes before the cache, so that a revoked host is refused even when it is cached. */
  async function hop(scope: Scope, request: HttpRequest, options: Options, timing: Timing) {
    options.beforeHop?.(request);
    const { url } = request;
    const target = httpTarget(request.method, url);
    screenHostHeader(scope, target, request.headers.host);
    const proxy = proxyFor(scope, target);
    const clearance = await clear(scope, target, proxy !== undefined);
    if (clearance.lookupMs !== undefined) timing.dns = (timing.dns ?? 0) + clearance.lookupMs;

    const client = clientCertificateFor(scope, clearance);
    const route = { scope, url, clearance, proxy, client, timing };
    const cover = options.escort && (await options.escort(request, target));
    const answer = await answering();
    return answer({
      request: cover?.request ?? request,
      signal: scope.signal,
      terms: {
        owner: scope.owner,
        isPublic: isPublic(clearance),
        hasClientCertificate: client !== undefined,
        defaultTtl: config.cache.defaultTtl,
        cacheTtl: options.cacheTtl,
        secrecy: cover?.secrecy,
      },
      send(outgoing, onHead) {
        const wantsBody: OnHead = (status, headers) => {
          onHead?.(status, headers);
          return !(options.followRedirects && isRedirect(status, headers));
        };
        if (!cover) return exchange(connections, route, outgoing, wantsBody);
        return cover.send(outgoing, (wire, filter) =>
          exchange(connections, { ...route, url: wire.url, filter }, wire, wantsBody),
        );
      },
    });
  }

  return {
    async request(scope, first, options) {
      const timing: Timing = {};
      const redirects: HttpResult['redirects'] = [];
      for (let request = first; redirects.length <= MAX_REDIRECTS; ) {
        const response = await hop(scope, request, options, timing).catch((error: unknown) => {
          throw afterRedirects(error, redirects);
        });
        const { status, headers } = response;
        if (!options.followRedirects || !isRedirect(status, headers)) {
          scope.note({ cache: response.cache.outcome });
          return { url: request.url, redirects, timing, ...response };
        }
        redirects.push({ status, url: request.url.href, set_cookie: headers['set-cookie'] });
        request = redirected(request, status, headers.location ?? '');
      }
      const next = 'Set follow_redirects to false to see the first one.';
      throw new Failure('NETWORK', `HTTP: more than ${MAX_REDIRECTS} redirects. ${next}`, {
        layer: 'HTTP',
      });
    },
    close: () => connections.close(),
  };
}

async function uncached(hop: Hop): Promise<CachedResponse> {
  const response = await hop.send(hop.request);
  return { cache: { outcome: 'bypass', reason: 'cache.enabled is off' }, ...response };
}

/** A Host header can reach a denied site through an address that it shares with an allowed one. */
function screenHostHeader(scope: Scope, target: Target, header: string | undefined): void {
  const url = header === undefined ? null : URL.parse(`http://${header}`);
  const named = url && { ...target, host: hostOf(url) };
  const ruling = named && decideOnName(scope.settings.policy, named);
  if (named && ruling?.verdict === 'deny') uphold(scope, named, ruling);
}

/** The earlier hops did happen, which matters if the first was a POST. */
function afterRedirects(error: unknown, redirects: HttpResult['redirects']): unknown {
  if (!(error instanceof Failure) || redirects.length === 0) return error;
  const chain = redirects.map(({ status, url }) => `${url} answered ${status}`).join(', then ');
  return new Failure(error.code, `${error.message} A redirect led there: ${chain}.`, error.details);
}
