import { STATUS_CODES } from 'node:http';
import { messageOf } from '../../contract/failure.ts';
import { dotted, formatBytes, formatCount, formatDuration, oneLine } from '../../contract/text.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { recordIn } from '../../schema/json-value.ts';
import type { Results } from '../../store/results.ts';
import type { Arguments, Ending } from '../../webview/run/protocol.ts';
import type { Report } from '../reports/report.ts';
import { forReading } from './language.ts';
import { resultReport } from './result-report.ts';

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

const MAX_SHOWN_BYTES = 8 * 2 ** 20;
/** The first of these that holds something is the tab's text. */
const MAIN_FIELDS = ['body', 'text', 'stderr'];

/** Goes by the fields that a result has, and not by its tool, so that any tool's is shown alike. */
export async function showable(run: Finished, results: Results): Promise<ShownResult> {
  const value = run.value && (await withPartsInFull(run.value, results));
  const { main, fields } = splitMain(value ?? {});
  const first = main ?? (value ? JSON.stringify(value) : run.text);
  const whole = await wholeText(first, fields, results);

  const { url, headers, note } = fields;
  const type = isRecord(headers) ? headers['content-type'] : run.arguments.path;
  const name = (typeof url === 'string' && URL.parse(url)?.host) || run.tool;
  const ending = endingOf(run);
  return {
    ...ending,
    ...whole,
    ...forReading(whole.text, typeof type === 'string' ? type : undefined),
    name: dotted(name, statusOf(fields) ?? 'result'),
    details: resultReport(
      name,
      dotted(run.tool, ending.line),
      main === undefined ? { note } : fields,
    ),
  };
}

/** Takes the tab's text out of a result. With none, the tab shows the whole result as JSON. */
function splitMain(value: Arguments): { main?: string; fields: Arguments } {
  const texts = MAIN_FIELDS.filter((name) => typeof value[name] === 'string');
  const name = texts.find((each) => value[each] !== '') ?? texts[0];
  if (name === undefined) return { fields: value };
  const { [name]: main, ...fields } = value;
  return { main: String(main), fields };
}

export function endingOf({ value = {}, durationMs }: Finished): Ending {
  const { status, exit_code = 0, signal, timed_out, errors, stderr, cache } = value;
  const errorCount = Array.isArray(errors) ? errors.length : 0;
  const hasPoorStatus =
    typeof status === 'number' ? status >= 400 : /^(FAILED|TIMEOUT|ERROR)$/i.test(String(status));
  const isPoor = hasPoorStatus || exit_code !== 0 || signal || timed_out || errorCount > 0;
  return {
    tone: isPoor ? 'warning' : 'good',
    line: dotted(
      statusOf(value) ?? 'OK',
      errorCount > 0 && formatCount(errorCount, 'error'),
      Boolean(stderr) && 'wrote to stderr',
      formatDuration(durationMs),
      typeof cache === 'string' && `cache ${oneLine(cache, 20)}`,
    ),
  };
}

function statusOf({ status, exit_code, signal, timed_out }: Arguments): string | undefined {
  if (typeof status === 'number') return `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (typeof exit_code === 'number') return `Exit ${exit_code}`;
  const word = timed_out ? 'Timed out' : (status ?? signal);
  return typeof word === 'string' ? oneLine(word, 30) : undefined;
}

/** Reads the store itself: paging with read_result would put a call in the audit for each 20 KB. */
async function wholeText(first: string, fields: Arguments, results: Results) {
  const { truncated, handle, next_offset, cut } = fields;
  const shortfall = typeof cut === 'string' ? `Cut short: ${cut}` : undefined;
  if (!truncated || typeof handle !== 'string') {
    const more = typeof next_offset === 'number' ? `More from offset ${next_offset}` : undefined;
    return { text: first, shortfall: shortfall ?? more ?? (truncated ? 'Cut short' : undefined) };
  }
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

/** Where the reply had room for only some of the headers or of stderr. An expired part stays short. */
async function withPartsInFull(value: Arguments, results: Results): Promise<Arguments> {
  async function stored(handle: unknown): Promise<string | undefined> {
    if (typeof handle !== 'string') return undefined;
    const part = await results.read(handle, 0, MAX_SHOWN_BYTES).catch(() => undefined);
    return part?.bytes.toString();
  }
  const head = parseJson((await stored(value.headers_handle)) ?? '');
  const stderr = await stored(value.stderr_handle);
  return { ...value, ...recordIn(head), ...(stderr && { stderr }) };
}
