import { join } from 'node:path';
import { MARKER, records } from './records.ts';
import type { ToolCall } from './session.ts';
import type { Stage } from './stage.ts';

/** One tool on one input. It needs `settingsFor(stage)`, and the stage's workspace as a root. */
export interface ToolCase {
  title: string;
  size: 'small' | 'large';
  call: ToolCall;
  /** The text of a right answer holds this. */
  expected: string;
  /** A call to make first, whose `handle` is one more argument of this one. */
  handleFrom?: ToolCall;
}

/** A limit that is counted, and never refuses. */
export const UNREACHABLE = '1000000/s';

/** An entry of `servers` with the tools echo_0, echo_1 and so on. */
export function echoServer(tools: number) {
  const args = [join(import.meta.dirname, 'hosted-server.mjs'), String(tools)];
  return { command: process.execPath, args };
}

export function ownTool(origin: string) {
  return {
    description: 'Fetches records.',
    input: { bytes: { type: 'integer', minimum: 1 } },
    http: { url: `${origin}/json/{{bytes}}` },
  };
}

/** Policy, limits, cache and audit are all on. */
export function basicSettings({ origin }: Stage) {
  const rateLimits = { http_request: UNREACHABLE, tcp_connect: UNREACHABLE };
  return { network: { allow: [origin] }, rateLimits };
}

/** As in config.json. */
export function settingsFor(stage: Stage) {
  return {
    ...basicSettings(stage),
    databases: { app: { url: `sqlite:${join(stage.workspace, 'app.db')}`, maxRows: 10_000 } },
    commands: {
      show: { program: 'cat', args: ['{{path}}'], input: { path: { type: 'string' } } },
    },
    ownTools: { fetch_records: ownTool(stage.origin) },
    servers: { hosted: { ...echoServer(1), rateLimit: UNREACHABLE } },
  };
}

/** Every built-in tool, a tool of the user's own and a hosted one. */
export function toolCases({ origin, port, workspace }: Stage): ToolCase[] {
  const [small, large] = ['small.log', 'large.log'].map((name) => join(workspace, name));
  const get = (path: string) => ({ url: origin + path });
  const graphql = (bytes: number) => ({ ...get(`/graphql/${bytes}`), query: '{ marker }' });
  const sql = (where: string) => ({ database: 'app', sql: `SELECT * FROM events ${where}` });
  const paged = (bytes: number) => ({
    handleFrom: { name: 'http_request', arguments: get(`/json/${bytes}`) },
  });
  const fetchEach = (count: number) => ({
    steps: [
      {
        id: 'pages',
        tool: 'http_request',
        for_each: Array.from({ length: count }, () => 1000),
        arguments: get('/json/{{item}}'),
      },
    ],
    result: '{{pages[*].body.marker}}',
  });

  type Input = [about: string, input: ToolCall['arguments'], more?: Partial<ToolCase>];
  const inputs: Record<string, [small: Input, large?: Input]> = {
    http_request: [
      ['1 KB', get('/json/1000')],
      ['5 MB', get('/json/5000000')],
    ],
    read_result: [
      ['a page of 50 KB', { offset: 0 }, paged(50_000)],
      ['find in 5 MB', { find: 'project-20000' }, { ...paged(5e6), expected: 'project-20000' }],
    ],
    tcp_connect: [['an open port', { host: '127.0.0.1', port }, { expected: 'SUCCESS' }]],
    read_local_file: [
      ['1 KB', { path: small }],
      ['line 400,000 of 50 MB', { path: large, start_line: 400_000, end_line: 400_100 }],
    ],
    count_words: [
      ['1 KB', { path: small }, { expected: 'words' }],
      ['50 MB', { path: large }, { expected: 'words' }],
    ],
    json_parse: [
      ['1 KB', { text: records(1000), select: '$.marker' }],
      ['1 MB', { text: records(1_000_000), select: '$.marker' }],
    ],
    get_current_time: [['in a zone', { timezone: 'Asia/Tokyo' }, { expected: 'Asia/Tokyo' }]],
    sql_query: [
      ['1 row', sql('WHERE id = 7')],
      ['10,000 rows', sql('')],
    ],
    workflow: [
      ['1 request', fetchEach(1)],
      ['100 requests', fetchEach(100)],
    ],
    graphql_query: [
      ['1 KB', graphql(1000)],
      ['5 MB', graphql(5_000_000)],
    ],
    run_command: [
      ['1 KB of output', { command: 'show', arguments: { path: small } }],
      ['50 MB of output', { command: 'show', arguments: { path: large } }],
    ],
    fetch_records: [
      ['own tool, 1 KB', { bytes: 1000 }],
      ['own tool, 5 MB', { bytes: 5_000_000 }],
    ],
    hosted_echo_0: [
      ['hosted tool, 6 bytes', { message: MARKER }],
      ['hosted tool, 1 MB', { message: `${MARKER} `, times: 150_000 }],
    ],
  };

  return Object.entries(inputs).flatMap(([name, pair]) =>
    (pair as Input[]).map(([about, input, more], index) => ({
      title: `${name}, ${about}`,
      size: index === 0 ? 'small' : 'large',
      call: { name, arguments: input },
      expected: MARKER,
      ...more,
    })),
  );
}
