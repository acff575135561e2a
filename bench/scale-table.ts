import { basicSettings, ownTool } from './cases.ts';
import { interleave, latency, type Measure, measureOn, timeOf } from './measure.ts';
import { oursWith } from './ours.ts';
import { MARKER } from './records.ts';
import type { Session } from './session.ts';
import type { Stage } from './stage.ts';
import { format, printHeading, printRow } from './table.ts';

/* How time and memory grow, up to ten times the usual size. */

interface Subject {
  title: string;
  /** The largest. It is also measured at a tenth and a hundredth of that. */
  size: number;
  settings(size: number): object;
  measures: Record<string, (size: number) => Measure>;
}

const ROUNDS = 3;
const PARTS = [100, 10, 1];

const many = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

/** Each form in turn. None covers the origin, so no call is decided early. */
function rule(index: number): string {
  const forms = [
    `api${index}.example.com`,
    `*.zone${index}.example.com`,
    `10.${index >> 8}.${index & 255}.0/24`,
    `GET,POST https://files.example.com/team${index}/`,
    String.raw`/^node\d+-${index}\.example\.com$/`,
  ];
  return forms[index % forms.length] as string;
}

function subjects(stage: Stage): Subject[] {
  const { origin } = stage;
  const basic = basicSettings(stage);
  const start = () => (session: Session) => session.startMs;
  const calling = (name: string, input: Record<string, unknown>) => () => (session: Session) =>
    latency(500, () => session.call({ name, arguments: input }, MARKER));
  const select = (megabytes: number, { call }: Session) => {
    const input = { url: `${origin}/json/${megabytes * 1e6}`, select: '$.items[-1].summary' };
    return call({ name: 'http_request', arguments: input }, 'A record');
  };

  return [
    {
      title: '1,000 network rules',
      size: 1000,
      settings(size) {
        const rules = many(size, rule);
        const allow = [...rules.slice(size / 2), origin];
        return { ...basic, network: { allow, deny: rules.slice(0, size / 2) } };
      },
      measures: {
        'spawn to tools/list, ms': start,
        '1 KB GET, p50 ms': calling('http_request', { url: `${origin}/json/1000` }),
      },
    },
    {
      title: '500 own tools',
      size: 500,
      settings(size) {
        const tool = (index: number) => {
          const { input, http, ...rest } = ownTool(origin);
          const option = `option_${index}`;
          return {
            ...rest,
            input: { ...input, [option]: { type: 'string', optional: true } },
            http: { ...http, headers: { 'x-option': `{{${option}}}` } },
          };
        };
        const entries = many(size, (index) => [`fetch_${index}`, tool(index)]);
        return { ...basic, ownTools: Object.fromEntries(entries) };
      },
      measures: {
        'spawn to tools/list, ms': start,
        'a call, p50 ms': calling('fetch_0', { bytes: 1000 }),
      },
    },
    {
      title: '50 MB of JSON with select',
      size: 50,
      settings: () => basic,
      measures: {
        'first call, ms': (size) => (session) => timeOf(() => select(size, session)),
        'peak RSS MB': (size) => (session) => select(size, session).then(session.peakMegabytes),
      },
    },
  ];
}

export async function runScaleTable(stage: Stage, filter: string): Promise<void> {
  const wanted = subjects(stage)
    .flatMap((subject) =>
      Object.entries(subject.measures).map(([name, measureAt]) => ({
        ...subject,
        title: `${subject.title}, ${name}`,
        measureAt,
      })),
    )
    .filter(({ title }) => title.includes(filter));
  if (wanted.length > 0) printHeading(['A hundredth', 'A tenth', 'All']);
  for (const row of wanted) {
    const trials = PARTS.map((part) => {
      const size = row.size / part;
      return measureOn(oursWith(stage, row.settings(size)).launch(), row.measureAt(size));
    });
    printRow([row.title, ...(await interleave(ROUNDS, trials)).map(format)]);
  }
}
