import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Engine } from '../../engine/engine.ts';
import type { Log } from '../../engine/log.ts';
import type { Tokens } from '../../store/tokens.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { type Access, authenticate, checkSite } from './access.ts';
import type { Clients } from './clients.ts';
import { DOWN, healthReport, openHealth } from './health.ts';
import { Refusal } from './refusal.ts';

export interface Monitoring {
  metrics: Metrics;
  log: Log;
}

interface Options {
  access: Access;
  engine: Engine;
  tokens: Tokens;
  clients: Clients;
  profile?: string;
  whyClosed(this: void): string | undefined;
}

interface Page {
  status: number;
  type: string;
  body: string;
}

export const LIVE_PATH = '/health/live';
/** Lets a scraper have a token that can call no tool. */
const METRICS_PROFILE = 'metrics';

export const pathOf = ({ url = '' }: IncomingMessage) => url.split('?', 1)[0];

export function jsonPage(status: number, value: object): Page {
  return { status, type: 'application/json', body: JSON.stringify(value) };
}

export const LIVE = jsonPage(200, { status: 'UP' });

export function sendPage(response: ServerResponse, { status, type, body }: Page): void {
  const length = Buffer.byteLength(body);
  response.writeHead(status, {
    'content-type': type,
    'content-length': length,
    'cache-control': 'no-store',
  });
  response.end(body);
}

/** Gives the handler of a request for /health, /health/live or /metrics, and none for any other. */
export function openMonitorRoutes(options: Options, { metrics, log }: Monitoring) {
  const { access, tokens, clients, whyClosed } = options;
  const check = openHealth(options, log);
  const health = async () => (whyClosed() ? DOWN : check());

  async function healthPage(): Promise<Page> {
    const found = await health();
    return jsonPage(found.isHealthy ? 200 : 503, healthReport(found, metrics.cacheHitRate()));
  }

  async function metricsPage({ headers }: IncomingMessage): Promise<Page> {
    const profile = authenticate(access, tokens, headers)?.profile ?? options.profile;
    // The labels name tools that a profile may be there to hide.
    if (profile !== undefined && profile !== METRICS_PROFILE) {
      const message = `The profile "${profile}" cannot read metrics. Use a token with the profile "${METRICS_PROFILE}".`;
      throw new Refusal(403, message);
    }
    const body = await metrics.render({ ...(await health()), sessions: clients.sessionCount() });
    return { status: 200, type: metrics.contentType, body };
  }

  const pages = new Map<string | undefined, (request: IncomingMessage) => Page | Promise<Page>>([
    ['/health', healthPage],
    [LIVE_PATH, () => LIVE],
    ['/metrics', metricsPage],
  ]);

  return (request: IncomingMessage) => {
    const page = pages.get(pathOf(request));
    if (!page) return undefined;
    return async (response: ServerResponse): Promise<void> => {
      // A probe names any of the machine's addresses, or over HTTP/1.0 no host at all.
      checkSite({ ...access, exposed: true }, { host: 'localhost', ...request.headers });
      if (request.method !== 'GET' && request.method !== 'HEAD') {
        throw new Refusal(405, 'Use GET.', { headers: { allow: 'GET, HEAD' } });
      }
      sendPage(response, await page(request));
    };
  };
}
