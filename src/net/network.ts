import { lazy } from '../contract/lazy.ts';
import type { TcpTarget } from '../policy/target.ts';
import type { Settings } from '../store/config-file.ts';
import type { OpenCache } from '../store/store.ts';
import type { HttpClient } from './http/client.ts';
import type { HttpRequest, HttpResult, RequestOptions } from './http/message.ts';
import type { Scope } from './scope.ts';
import type { TcpConnection } from './tcp.ts';

/** A tool's only way out. Whatever it asks for is decided by the policy first. */
export interface Network {
  request(request: HttpRequest, options: RequestOptions): Promise<HttpResult>;
  connect(target: TcpTarget): Promise<TcpConnection>;
}

const loadHttp = lazy(() => import('./http/client.ts'));
const loadEscorts = lazy(() => import('./http/escort.ts'));
const loadTcp = lazy(() => import('./tcp.ts'));

export function openNetwork(openCache: OpenCache) {
  let current: { settings: Settings; client: HttpClient } | undefined;
  const escorts = lazy(async () => (await loadEscorts()).openEscorts());
  /** Stays on when the last secret is removed, since its origin may still echo it. */
  let hasSecrets = false;

  async function request(scope: Scope, request: HttpRequest, options: RequestOptions) {
    hasSecrets ||= options.secret !== undefined || scope.settings.secrets.size > 0;
    const escort = hasSecrets ? (await escorts())(scope, request, options.secret) : undefined;
    const { openHttpClient } = await loadHttp();
    if (current?.settings !== scope.settings) {
      current?.client.close();
      current = { settings: scope.settings, client: openHttpClient(openCache, scope.settings) };
    }
    return current.client.request(scope, request, { escort, ...options });
  }

  return {
    forCall: (scope: Scope): Network => ({
      request: (outgoing, options) => request(scope, outgoing, options),
      connect: async (target) => (await loadTcp()).connectTcp(scope, target),
    }),
    close: () => current?.client.close(),
  };
}
