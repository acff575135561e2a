import { type Contender, contenders } from './contenders.ts';
import { interleave, latency, type Measure, measureOn, throughput, timeOf } from './measure.ts';
import { OURS } from './ours.ts';
import { MARKER } from './records.ts';
import type { Session, ToolCall } from './session.ts';
import type { Stage } from './stage.ts';
import { format, JUDGEMENT, judge, printHeading, printRow, type Row } from './table.ts';

/* Beside the servers that do the same work. */

interface PeerRow extends Row {
  measureFor: (contender: Contender) => Measure | undefined;
}

type Timer = (call: () => Promise<unknown>, session: Session) => Promise<number>;

/** Measures one way of fetching a path, for those that have it. */
function fetching(how: 'get' | 'markdown', path: string, timer: Timer): PeerRow['measureFor'] {
  return (contender) => {
    const call = contender[how]?.(path);
    return call && ((session) => timer(() => session.call(call, MARKER), session));
  };
}

function reading(file: string, timer: Timer, tail?: number): PeerRow['measureFor'] {
  return ({ read }) =>
    read && ((session) => timer(() => session.call(read(file, tail), MARKER), session));
}

function oursOnly(
  measure: (session: Session, get: (path: string) => ToolCall) => ReturnType<Measure>,
): PeerRow['measureFor'] {
  return ({ name, get }) => (name === OURS && get ? (session) => measure(session, get) : undefined);
}

function selecting(call: ToolCall): ToolCall {
  return { ...call, arguments: { ...call.arguments, select: '$.items[1000].name' } };
}

const ROWS: PeerRow[] = [
  {
    title: 'spawn to tools/list, ms',
    rounds: 15,
    targets: [
      { times: 1, of: 'server-curl' },
      { times: 2, of: 'filesystem' },
    ],
    measureFor: () => (session) => session.startMs,
  },
  // Ahead of the rows that leave a first call 100,000 of their tickets to read.
  {
    title: '1 KB GET, first call, ms',
    rounds: 7,
    measureFor: fetching('get', '/json/1000', timeOf),
  },
  {
    title: '1 KB GET, 32 in flight, calls/s',
    rounds: 5,
    higherIsBetter: true,
    targets: [{ times: 2 }],
    measureFor: fetching('get', '/json/1000', (call) => throughput(8000, call)),
  },
  {
    title: '1 KB GET, p50 ms',
    rounds: 5,
    targets: [{ times: 1 }],
    measureFor: fetching('get', '/json/1000', (call) => latency(1500, call)),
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
    targets: [{ times: 4 }],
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
    targets: [{ times: 2 }],
    measureFor: fetching('get', '/json/50000000', (call, session) =>
      call().then(session.peakMegabytes),
    ),
  },
  {
    title: 'one field of 500 KB JSON, bytes shown',
    rounds: 1,
    targets: [{ under: 1500 }],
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
    targets: [{ times: 2 }],
    measureFor: reading('small.log', (call) => latency(500, call)),
  },
  // Toolgate answers with the first page, and the peer with the whole file.
  {
    title: '50 MB file, first reply, ms',
    rounds: 3,
    measureFor: reading('large.log', timeOf),
  },
  {
    title: '50 MB file, first reply, peak RSS MB',
    rounds: 3,
    targets: [{ times: 2 }],
    measureFor: reading('large.log', (call, session) => call().then(session.peakMegabytes)),
  },
  {
    title: '50 MB file, last 100 lines, p50 ms',
    rounds: 3,
    targets: [{ times: 2 }],
    measureFor: reading('large.log', (call) => latency(200, call), 100),
  },
  {
    title: 'default tools/list, bytes',
    rounds: 1,
    targets: [{ under: 10_000 }],
    measureFor: oursOnly((session) => session.listBytes),
  },
];

export async function runPeerTable(stage: Stage, filter: string): Promise<void> {
  const wanted = ROWS.filter(({ title }) => title.includes(filter));
  const all = contenders(stage);
  const names = all.map(({ name }) => name);
  if (wanted.length > 0) printHeading([...names, ...JUDGEMENT]);
  for (const row of wanted) {
    const able = all.flatMap((contender) => {
      const measure = row.measureFor(contender);
      return measure ? { name: contender.name, trial: measureOn(contender.launch, measure) } : [];
    });
    const medians = await interleave(
      row.rounds,
      able.map(({ trial }) => trial),
    );
    const figures = new Map(able.map(({ name }, index) => [name, medians[index] as number]));
    printRow([
      row.title,
      ...names.map((name) => format(figures.get(name))),
      ...judge(row, figures),
    ]);
  }
}
