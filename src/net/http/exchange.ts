import type { Transform } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import type { Dispatcher } from 'undici';
import { onAbort, timedOut } from '../../contract/abort.ts';
import { codeOf, Failure, messageOf } from '../../contract/failure.ts';
import { PRODUCT } from '../../contract/product.ts';
import type { Results } from '../../store/results.ts';
import { networkFailure } from '../faults.ts';
import { chargeHost } from '../guard.ts';
import { collect } from './collect.ts';
import type { Connection, Connections } from './connections.ts';
import { ACCEPT_ENCODING, decompressors } from './decompress.ts';
import { addTime, type Headers, type HttpRequest, type HttpResponse } from './message.ts';
import { proxyHeaders, type Route } from './route.ts';

/** Told of the status and headers as they arrive. Returns whether the body is wanted. */
export type OnHead = (status: number, headers: Headers) => boolean;

const DEFAULT_HEADERS = {
  accept: '*/*',
  'accept-encoding': ACCEPT_ENCODING,
  'user-agent': `${PRODUCT.name}/${PRODUCT.version}`,
};

/** An unwanted body up to this size is read anyway, to keep the connection. */
const DRAIN_BYTES = 16 * 1024;

/** Sends one request on a cleared route, and reads its response. */
export async function exchange(
  connections: Connections,
  route: Route,
  request: HttpRequest,
  onHead: OnHead,
): Promise<HttpResponse> {
  const { scope } = route;
  const results = await scope.results();
  chargeHost(scope, route.clearance);

  for (let attempt = 1; ; attempt++) {
    const connection = connections.lend(route);
    const reused = connection.socket !== undefined;
    try {
      const { response, whole } = await transfer(connection, route, request, onHead, results);
      if (whole) connections.giveBack(connection);
      else void connection.client.destroy();
      return response;
    } catch (error) {
      void connection.client.destroy();
      // The origin closed an idle socket as we wrote to it. Only a read may be sent again.
      const wasStale = reused && /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(codeOf(error) ?? '');
      if (wasStale && attempt === 1 && /^(GET|HEAD)$/.test(request.method)) continue;
      throw networkFailure('HTTP', route.url.host, error, scope.signal);
    }
  }
}

/** Once the headers are in, only a cancellation fails: any other end gives the body so far. */
function transfer(
  connection: Connection,
  { scope, url, proxy, timing, filter = (collector) => collector }: Route,
  request: HttpRequest,
  onHead: OnHead,
  results: Results,
): Promise<{ response: HttpResponse; whole: boolean }> {
  const { signal, settings } = scope;
  const { maxMegabytes } = settings.config.results;
  const body = filter(collect(Math.floor(maxMegabytes * 2 ** 20), results));

  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let head: Omit<HttpResponse, 'body'> | undefined;
    let decoders: Transform[] | undefined;
    let phaseStart: number | undefined;
    let whole = false;
    let settled = false;
    let broken: string | undefined;

    function settle(cut?: string, error?: unknown): void {
      if (settled) return;
      settled = true;
      stopWaiting();
      for (const decoder of decoders ?? []) decoder.destroy();
      const collected = body.finish(cut);
      if (error !== undefined || !head) return reject(error);
      addTime(timing, 'download', phaseStart ?? 0);
      resolve({ response: { ...head, body: collected }, whole });
    }

    function keep(chunk: Buffer): void {
      try {
        if (!settled && !body.add(chunk))
          settle(`the limit of ${maxMegabytes} MB (results.maxMegabytes) was reached`);
      } catch (error) {
        settle(
          undefined,
          new Failure('FAILED', `The body could not be stored: ${messageOf(error)}.`),
        );
      }
    }

    function startDecoders(controller: Dispatcher.DispatchController, chunk: Buffer): Transform[] {
      const encoding = head?.headers['content-encoding'];
      const chain = encoding ? decompressors(encoding, chunk[0] ?? 0) : [];
      for (const [index, decoder] of chain.entries()) {
        decoder.on('error', (error) =>
          settle(broken ?? `the body is not valid ${encoding}: ${error.message}`),
        );
        const next = chain[index + 1];
        if (next) decoder.pipe(next);
        else decoder.on('data', keep).on('end', () => settle(broken));
      }
      chain[0]?.on('drain', () => controller.resume());
      return chain;
    }

    /** The decoders may still hold bytes that did arrive. */
    function endOfInput(): void {
      const first = settled ? undefined : decoders?.[0];
      // Ended at once, zlib would drop the last chunk's output if the stream stops short.
      if (first) first.write(Buffer.alloc(0), () => first.end());
      else settle(broken);
    }

    const stopWaiting = onAbort(signal, () => {
      if (head && timedOut(signal)) settle('the deadline passed');
      // While connecting, the dialer fails by itself, and can say at which layer.
      else if (phaseStart !== undefined || connection.socket) settle(undefined, signal.reason);
    });

    // A proxy takes plain HTTP in absolute form, and HTTPS through a tunnel.
    const viaProxy = proxy && url.protocol === 'http:';
    const options: Dispatcher.DispatchOptions = {
      method: request.method,
      path: (viaProxy ? url.origin : '') + url.pathname + url.search,
      headers: { ...DEFAULT_HEADERS, ...request.headers, ...(viaProxy && proxyHeaders(proxy)) },
      body: request.body,
    };

    connection.client.dispatch(options, {
      onRequestStart(controller) {
        phaseStart = performance.now();
        if (signal.aborted) controller.abort(signal.reason as Error);
      },
      onResponseStart(_controller, status, fields) {
        if (status < 200) return;
        addTime(timing, 'wait', phaseStart ?? 0);
        phaseStart = performance.now();
        const isH2 = (connection.socket as TLSSocket).alpnProtocol === 'h2';
        head = { status, headers: joinFields(fields), protocol: isH2 ? 'HTTP/2' : 'HTTP/1.1' };
        const cheapToRead = Number(head.headers['content-length']) <= DRAIN_BYTES;
        if (!onHead(status, head.headers) && !cheapToRead) settle('it was not wanted');
      },
      onResponseData(controller, chunk) {
        if (settled || chunk.length === 0) return;
        decoders ??= startDecoders(controller, chunk);
        if (!decoders[0]) keep(chunk);
        else if (!decoders[0].write(chunk)) controller.pause();
      },
      onResponseEnd() {
        whole = true;
        endOfInput();
      },
      onResponseError(_controller, error) {
        if (!head) return settle(undefined, error);
        broken = `the connection broke (${error.message})`;
        endOfInput();
      },
    });
  });
}

function joinFields(fields: Record<string, string | string[] | undefined>): Headers {
  for (const name in fields) {
    const value = fields[name];
    if (Array.isArray(value)) fields[name] = value.join(name === 'set-cookie' ? '\n' : ', ');
  }
  return fields as Headers;
}
