import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../contract/failure.ts';
import type { Log } from '../../engine/log.ts';
import { redactLine } from '../../policy/redact.ts';
import { accessFor } from './access.ts';
import { DOWN, healthReport } from './health.ts';
import { bind } from './listener.ts';
import { jsonPage, LIVE, LIVE_PATH, pathOf, sendPage } from './monitor-routes.ts';

const RETRY_MS = 500;
const UNAVAILABLE = jsonPage(503, healthReport(DOWN, 0));

/**
 * Tries `read` until it succeeds. The service cannot start without its settings, which say who may
 * come in. So a stand-in holds the port, alive but not healthy, and a supervisor leaves it be.
 */
export async function waitForSettings<T>(
  read: () => Promise<T>,
  where: { host: string; port: number; auth: boolean },
  log: Log,
): Promise<T> {
  // No wait would mend the flags, so they are refused now.
  accessFor(where, { allowedHosts: [], allowedOrigins: [] });
  const server = createServer((request, response) =>
    sendPage(response, pathOf(request) === LIVE_PATH ? LIVE : UNAVAILABLE),
  );
  let fault: string | undefined;
  for (;;) {
    try {
      const settings = await read();
      if (!server.listening) return settings;
      server.close().closeAllConnections();
      await once(server, 'close');
      return settings;
    } catch (error) {
      if (!server.listening) await bind(server, where);
      const reason = redactLine(messageOf(error));
      const { port } = server.address() as AddressInfo;
      if (reason !== fault) log('error', 'waiting for the settings', { reason, port });
      fault = reason;
    }
    await sleep(RETRY_MS);
  }
}
