import { settingsFor, toolCases, UNREACHABLE } from './cases.ts';
import { MARKER } from './records.ts';
import type { Session } from './session.ts';
import type { Stage } from './stage.ts';

type Step = (call: Session['call'], index: number) => Promise<unknown>;

export const AUDIT_MEGABYTES = 32;
export const CACHE_MEGABYTES = 16;
/** More than the cache holds, so that it never stops evicting. */
const CACHEABLE_URLS = 5000;

/** The audit and the cache are small, so that they are full early in the run. */
export function soakSettings(stage: Stage) {
  const settings = settingsFor(stage);
  return {
    ...settings,
    network: { ...settings.network, hostRateLimits: { '127.0.0.1': UNREACHABLE } },
    timeout: 600,
    audit: { maxMegabytes: AUDIT_MEGABYTES },
    cache: { diskMegabytes: CACHE_MEGABYTES },
  };
}

/** One round of the soak, to be repeated. Each step is one call, and rejects on a wrong answer. */
export function soakMix(stage: Stage): Step[] {
  const request = (path: string, more = {}) => ({
    name: 'http_request',
    arguments: { url: stage.origin + path, ...more },
  });
  const everyTool = toolCases(stage)
    .filter(({ size, handleFrom }) => size === 'small' && !handleFrom)
    .map(({ call: made, expected }): [number, Step] => [
      // Starting a program takes as long as many other calls.
      made.name === 'run_command' ? 1 : 8,
      (call) => call(made, expected),
    ]);
  const handles = new WeakMap<Session['call'], unknown>();

  const fetchLong: Step = async (call) => {
    const { structuredContent } = await call(request('/json/50000'), MARKER);
    handles.set(call, structuredContent?.handle);
  };
  const readOn: Step = (call, index) =>
    handles.has(call)
      ? call({ name: 'read_result', arguments: { handle: handles.get(call), offset: 0 } }, MARKER)
      : fetchLong(call, index);
  const post: Step = (call, index) =>
    call(request('/json/1000', { method: 'POST', body: `${index}` }), MARKER).catch((error) => {
      // The origin closes idle connections, and a POST that meets one is rightly not sent again.
      if (!String(error).includes('the other side closed the connection')) throw error;
    });
  const refused =
    (url: string, code: string): Step =>
    async (call) => {
      const made = { name: 'http_request', arguments: { url } };
      const answer = await call(made, '').then(() => 'a result', String);
      if (!answer.includes(code)) throw new Error(`${url} gave ${answer}, not ${code}`);
    };

  const weighted: [number, Step][] = [
    ...everyTool,
    [30, (call) => call(request('/json/1000/cached'), MARKER)],
    [12, (call, index) => call(request(`/json/1000/cached/${index % CACHEABLE_URLS}`), MARKER)],
    [16, post],
    [4, (call) => call(request('/html/5000'), MARKER)],
    [18, fetchLong],
    [8, readOn],
    [4, refused('file:///none', 'DENIED')],
    [4, refused('', 'INVALID_ARGUMENTS')],
  ];
  // Spreads each kind evenly over the round.
  return weighted
    .flatMap(([weight, step]) =>
      Array.from({ length: weight }, (_, place) => ({ step, at: (place + 0.5) / weight })),
    )
    .sort((a, b) => a.at - b.at)
    .map(({ step }) => step);
}
