import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { type Contender, OURS } from './contenders.ts';
import { latency, type Measure, throughput } from './measure.ts';
import type { Session, ToolCall } from './session.ts';

export interface Row {
  title: string;
  rounds: number;
  higherIsBetter?: boolean;
  /** How many times better than the best peer we aim to be, or a figure to stay under. */
  target?: { times: number } | { under: number };
  measureFor: (contender: Contender) => Measure | undefined;
}

/** Every body that the origin serves, and every line of the workspace's files, has this. */
const MARKER = 'needle';

type Timer = (call: () => Promise<unknown>, session: Session) => Promise<number>;

/** Measures one way of fetching a path, for those that have it. */
function fetching(how: 'get' | 'markdown', path: string, timer: Timer): Row['measureFor'] {
  return (contender) => {
    const call = contender[how]?.(path);
    return call && ((session) => timer(() => session.call(call, MARKER), session));
  };
}

function reading(file: string, timer: Timer, tail?: number): Row['measureFor'] {
  return ({ read }) =>
    read && ((session) => timer(() => session.call(read(file, tail), MARKER), session));
}

async function firstCall(call: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await call();
  return performance.now() - started;
}

function oursOnly(
  measure: (
    session: Session,
    get: (path: string) => ToolCall,
    ours: Contender,
  ) => ReturnType<Measure>,
): Row['measureFor'] {
  return (contender) => {
    const { name, get } = contender;
    return name === OURS && get ? (session) => measure(session, get, contender) : undefined;
  };
}

function selecting(call: ToolCall): ToolCall {
  return { ...call, arguments: { ...call.arguments, select: '$.items[1000].name' } };
}

export function rows(port: number): Row[] {
  return [
    {
      title: 'spawn to tools/list, ms',
      rounds: 15,
      target: { times: 1 },
      measureFor: () => (session) => session.startMs,
    },
    {
      title: '1 KB GET, 32 in flight, calls/s',
      rounds: 5,
      higherIsBetter: true,
      target: { times: 2 },
      measureFor: fetching('get', '/json/1000', (call) => throughput(8000, call)),
    },
    {
      title: '1 KB GET, p50 ms',
      rounds: 5,
      target: { times: 1 },
      measureFor: fetching('get', '/json/1000', (call) => latency(1500, call)),
    },
    {
      title: '1 KB GET, first call, ms',
      rounds: 7,
      measureFor: fetching('get', '/json/1000', firstCall),
    },
    {
      title: '1 KB GET, cacheable, p50 ms',
      rounds: 3,
      measureFor: fetching('get', '/json/1000/cached', (call) => latency(1500, call)),
    },
    {
      title: '500 KB GET, p50 ms',
      rounds: 3,
      measureFor: fetching('get', '/json/500000', (call) => latency(30, call)),
    },
    {
      title: '108 KB page to Markdown, ms',
      rounds: 3,
      target: { times: 4 },
      measureFor: fetching('markdown', '/html/108000', (call) => latency(20, call)),
    },
    {
      title: '1 MB page to Markdown, ms',
      rounds: 3,
      measureFor: fetching('markdown', '/html/1000000', (call) => latency(3, call)),
    },
    {
      title: '50 MB body, peak RSS MB',
      rounds: 3,
      target: { times: 2 },
      measureFor: fetching('get', '/json/50000000', (call, session) =>
        call().then(session.peakMegabytes),
      ),
    },
    {
      title: 'one field of 500 KB JSON, bytes shown',
      rounds: 1,
      target: { under: 1500 },
      measureFor: oursOnly(async (session, get) => {
        const { content, structuredContent } = await session.call(
          selecting(get('/json/500000')),
          'project-1000',
        );
        // A client shows the model one or the other.
        return Math.max(JSON.stringify(structuredContent).length, JSON.stringify(content).length);
      }),
    },
    {
      title: 'one field of 500 KB JSON, p50 ms',
      rounds: 3,
      measureFor: oursOnly((session, get) =>
        latency(30, () => session.call(selecting(get('/json/500000')), 'project-1000')),
      ),
    },
    {
      title: '1 KB file, p50 ms',
      rounds: 3,
      measureFor: reading('small.log', (call) => latency(500, call)),
    },
    // Toolgate answers with the first page, and the peer with the whole file.
    {
      title: '50 MB file, first reply, ms',
      rounds: 3,
      measureFor: reading('large.log', firstCall),
    },
    {
      title: '50 MB file, first reply, peak RSS MB',
      rounds: 3,
      measureFor: reading('large.log', (call, session) => call().then(session.peakMegabytes)),
    },
    {
      title: '50 MB file, last 100 lines, p50 ms',
      rounds: 3,
      measureFor: reading('large.log', (call) => latency(200, call), 100),
    },
    {
      title: 'tcp_connect, p50 ms',
      rounds: 3,
      measureFor: oursOnly((session) =>
        latency(500, () =>
          session.call({ name: 'tcp_connect', arguments: { host: '127.0.0.1', port } }, 'SUCCESS'),
        ),
      ),
    },
    {
      title: 'toolgate call, 1 KB GET, ms',
      rounds: 1,
      measureFor: oursOnly((_session, get, { launch: { args, env } }) => {
        const command = [
          ...args,
          'call',
          'http_request',
          JSON.stringify(get('/json/1000').arguments),
        ];
        return latency(7, () => promisify(execFile)(process.execPath, command, { env }));
      }),
    },
    {
      title: 'default tools/list, bytes',
      rounds: 1,
      target: { under: 10_000 },
      measureFor: oursOnly((session) => session.listBytes),
    },
  ];
}
