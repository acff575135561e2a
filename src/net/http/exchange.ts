import type { Transform } from 'node:stream';
import { onAbort, timedOut } from '../../contract/abort.ts';
import { codeOf, Failure, messageOf } from '../../contract/failure.ts';
import { PRODUCT } from '../../contract/product.ts';
import type { Results } from '../../store/results.ts';
import { DROPPED, networkFailure } from '../faults.ts';
import { chargeHost } from '../guard.ts';
import { collect } from './collect.ts';
import { type Connection, type Outgoing, UNSENT } from './connection.ts';
import type { Connections } from './connections.ts';
import { ACCEPT_ENCODING, decompressors } from './decompress.ts';
import {
  addTime,
  type Headers,
  type HttpRequest,
  type HttpResponse,
  SAFE_METHODS,
} from './message.ts';
import { proxyHeaders, type Route } from './route.ts';
import { holdGzip } from './trailing-junk.ts';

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
  const results = await scope.results(scope.owner);
  await chargeHost(scope, route.clearance);

  return overConnection(connections, route, request, async (connection) => {
    const { response, whole } = await transfer(connection, route, request, onHead, results);
    if (whole) connections.giveBack(route, connection);
    else connection.destroy();
    return response;
  });
}

/** Has `send` use an idle connection or a new one, and puts any failure into words. */
export async function overConnection<Response>(
  connections: Connections,
  route: Route,
  request: HttpRequest,
  send: (connection: Connection) => Promise<Response>,
): Promise<Response> {
  for (let idle = connections.reuse(route); ; idle = undefined) {
    let connection = idle;
    try {
      connection ??= await connections.open(route);
      return await send(connection);
    } catch (error) {
      connection?.destroy();
      if (idle && maySendAgain(request, error)) continue;
      const failure = networkFailure('HTTP', route.url.host, error, route.scope.signal);
      throw connection && codeOf(error) !== UNSENT ? afterSending(request, failure) : failure;
    }
  }
}

/** An origin may close an idle connection as we write to it. Only a read may go out twice. */
function maySendAgain({ method }: HttpRequest, error: unknown): boolean {
  const code = codeOf(error) ?? '';
  return code === UNSENT || (DROPPED.test(code) && (method === 'GET' || method === 'HEAD'));
}

/** An agent that is told only to try again would place its order twice. */
export function afterSending({ method }: HttpRequest, failure: Failure): Failure {
  if (SAFE_METHODS.has(method) || failure.details.layer !== 'HTTP') return failure;
  const warning = `The ${method} was sent and may have taken effect, so check that first.`;
  return new Failure(failure.code, `${failure.message} ${warning}`, failure.details);
}

/** Once the headers are in, only a cancellation fails: any other end gives the body so far. */
function transfer(
  connection: Connection,
  route: Route,
  request: HttpRequest,
  onHead: OnHead,
  results: Results,
): Promise<{ response: HttpResponse; whole: boolean }> {
  const { scope, timing, filter = (collector) => collector } = route;
  const { signal, settings } = scope;
  const { maxMegabytes } = settings.config.results;
  const body = filter(collect(Math.floor(maxMegabytes * 2 ** 20), results));

  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let head: Omit<HttpResponse, 'body'> | undefined;
    let decoders: Transform[] | undefined;
    let held: ReturnType<typeof holdGzip> | undefined;
    let keptBytes = 0;
    let phaseStart = performance.now();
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
      addTime(timing, 'download', phaseStart);
      resolve({ response: { body: collected, ...head }, whole });
    }

    function keep(chunk: Buffer): void {
      keptBytes += chunk.length;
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

    function onUndecodable({ message }: Error): void {
      const content = settled ? undefined : held?.content();
      if (content) {
        keep(content.subarray(keptBytes));
        return settle();
      }
      const fault = `the body is not valid ${head?.headers['content-encoding']}: ${message}`;
      settle(broken ?? `${fault}. Try Accept-Encoding: identity`);
    }

    function startDecoders(chunk: Buffer): Transform[] {
      const encoding = head?.headers['content-encoding'];
      const chain = encoding ? decompressors(encoding, chunk[0] ?? 0) : [];
      if (chain.length === 1 && /gzip/i.test(encoding ?? '')) held = holdGzip();
      for (const [index, decoder] of chain.entries()) {
        decoder.on('error', onUndecodable);
        const next = chain[index + 1];
        if (next) decoder.pipe(next);
        else decoder.on('data', keep).on('end', () => settle(broken));
      }
      chain[0]?.on('drain', resume);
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
      else settle(undefined, signal.reason);
    });

    const resume = connection.send(outgoingFor(route, request), {
      onHead(status, fields) {
        addTime(timing, 'wait', phaseStart);
        phaseStart = performance.now();
        head = { status, headers: joinFields(fields), protocol: connection.protocol };
        const cheapToRead = Number(head.headers['content-length']) <= DRAIN_BYTES;
        if (!onHead(status, head.headers) && !cheapToRead) settle('it was not wanted');
      },
      onData(chunk) {
        if (settled || chunk.length === 0) return true;
        decoders ??= startDecoders(chunk);
        held?.add(chunk);
        if (decoders[0]) return decoders[0].write(chunk);
        keep(chunk);
        return true;
      },
      onEnd() {
        whole = true;
        endOfInput();
      },
      onError(error) {
        if (!head) return settle(undefined, error);
        broken = `the connection broke (${error.message})`;
        endOfInput();
      },
    });
  });
}

export function outgoingFor({ url, proxy }: Route, request: HttpRequest): Outgoing {
  // A proxy takes plain HTTP in absolute form, and HTTPS through a tunnel.
  const viaProxy = proxy && url.protocol === 'http:';
  return {
    method: request.method,
    path: (viaProxy ? url.origin : '') + url.pathname + url.search,
    headers: { ...DEFAULT_HEADERS, ...request.headers, ...(viaProxy && proxyHeaders(proxy)) },
    body: request.body,
  };
}

export function joinFields(fields: Record<string, string | string[] | undefined>): Headers {
  for (const name in fields) {
    const value = fields[name];
    if (Array.isArray(value)) fields[name] = value.join(name === 'set-cookie' ? '\n' : ', ');
  }
  return fields as Headers;
}
