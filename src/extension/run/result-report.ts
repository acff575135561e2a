import { dotted, formatDuration } from '../../contract/text.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { recordIn } from '../../schema/json-value.ts';
import { asJson, factsOf, type Report } from '../reports/report.ts';

type Result = Record<string, unknown>;

const FOR_PAGING = /^(truncated|next_offset|sketch|outline|tail|(\w+_)?handle)$/;

export function tcpSentence({ status, message, latency_ms }: Result): string {
  const connected = status === 'SUCCESS' && typeof latency_ms === 'number';
  const timing = connected ? ` Connected in ${formatDuration(latency_ms)}.` : '';
  return `${String(status)}: ${String(message)}${timing}`;
}

/** What came with a result's text. The fields that tell a model how to read on are left out. */
export function resultReport(name: string, heading: string, fields: Result): Report {
  const { headers, timing, note, ...rest } = fields;
  const others = Object.entries(rest).filter(
    ([field, value]) => value !== undefined && !FOR_PAGING.test(field),
  );
  const isFact = ([, value]: [string, unknown]) =>
    typeof value === 'string' ? !value.includes('\n') : typeof value !== 'object';
  return {
    name: `${name} details`,
    heading,
    facts: {
      ...factsOf(Object.fromEntries(others.filter(isFact))),
      note:
        typeof note === 'string' ? note.replace(/For [\w ]+, call read_result.*/, '') : undefined,
      timing: isRecord(timing) ? describeTiming(timing) : undefined,
    },
    sections: [
      { title: 'Headers', content: factsOf(recordIn(headers)) },
      ...others
        .filter((field) => !isFact(field))
        .map(([title, value]) => ({
          title,
          content: typeof value === 'string' ? value : asJson(value),
        })),
    ],
  };
}

function describeTiming(timing: Result): string {
  const phases = Object.entries(timing).map(
    ([phase, ms]) =>
      typeof ms === 'number' &&
      `${phase.replace(/_ms$/, '').replaceAll('_', ' ')} ${formatDuration(ms)}`,
  );
  return dotted(...phases);
}
