import { STATUS_CODES } from 'node:http';
import { messageOf } from '../../contract/failure.ts';
import { dotted, formatBytes, formatDuration, oneLine } from '../../contract/text.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { Results } from '../../store/results.ts';
import type { Arguments, Ending } from '../../webview/run/protocol.ts';
import type { Report } from '../reports/report.ts';
import { resultReport } from '../reports/templates.ts';
import { forReading } from './language.ts';

/** A call that gave a result. */
export interface Finished {
  tool: string;
  arguments: Arguments;
  /** Undefined from a tool that gives only text. */
  value: Record<string, unknown> | undefined;
  text: string;
  durationMs: number;
}

export interface ShownResult extends Ending {
  name: string;
  language: string;
  text: string;
  /** All of the result but its text. */
  details: Report;
  /** Why the text is not all there is. */
  shortfall?: string;
  /** Holds the whole of a text that is too long for a tab. */
  handle?: string;
}

export const MAX_SHOWN_BYTES = 8 * 2 ** 20;

/** Goes by the fields that a result has, and not by its tool, so that any tool's is shown alike. */
export async function showable(run: Finished, results: Results): Promise<ShownResult> {
  const { value } = run;
  const main = ['body', 'text'].find((name) => typeof value?.[name] === 'string');
  const { [main ?? '']: content, ...fields }: Arguments = {
    ...value,
    ...(await head(run, results)),
  };
  const whole = main
    ? await wholeText(String(content), fields, results)
    : { text: value ? JSON.stringify(value) : run.text };

  const { url, headers } = fields;
  const type = isRecord(headers) ? headers['content-type'] : run.arguments.path;
  const name = (typeof url === 'string' && URL.parse(url)?.host) || run.tool;
  const ending = endingOf(run);
  return {
    ...ending,
    ...whole,
    ...forReading(whole.text, typeof type === 'string' ? type : undefined),
    name: dotted(name, statusOf(fields) ?? 'result'),
    details: resultReport(name, dotted(run.tool, ending.line), main ? fields : {}),
  };
}

export function endingOf({ value = {}, durationMs }: Finished): Ending {
  const { status, cache } = value;
  const isPoor =
    typeof status === 'number' ? status >= 400 : /^(FAILED|TIMEOUT|ERROR)$/i.test(String(status));
  return {
    tone: isPoor ? 'warning' : 'good',
    line: dotted(
      statusOf(value) ?? 'OK',
      formatDuration(durationMs),
      typeof cache === 'string' && `cache ${oneLine(cache, 20)}`,
    ),
  };
}

function statusOf({ status }: Arguments): string | undefined {
  if (typeof status === 'number') return `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  return typeof status === 'string' ? oneLine(status, 30) : undefined;
}

/** Reads the store itself: paging with read_result would put a call in the audit for each 20 KB. */
async function wholeText(first: string, fields: Arguments, results: Results) {
  const { truncated, handle, cut } = fields;
  const shortfall = typeof cut === 'string' ? `Cut short: ${cut}` : undefined;
  if (!truncated) return { text: first };
  if (typeof handle !== 'string') return { text: first, shortfall: shortfall ?? 'Only the start' };
  try {
    const { bytes, size } = await results.read(handle, 0, MAX_SHOWN_BYTES);
    const text = bytes.toString();
    if (bytes.length === size) return { text, shortfall };
    const part = `The first ${formatBytes(bytes.length)} of ${formatBytes(size)}`;
    return { text, handle, shortfall: dotted(part, shortfall) };
  } catch (error) {
    return { text: first, shortfall: `Only the start: ${messageOf(error)}` };
  }
}

/** The URL, headers and redirects in full, where the reply had room only for some. */
async function head({ value }: Finished, results: Results): Promise<Arguments> {
  if (typeof value?.headers_handle !== 'string') return {};
  return results.read(value.headers_handle).then(
    ({ bytes }) => JSON.parse(bytes.toString()) as Arguments,
    () => ({}),
  );
}
