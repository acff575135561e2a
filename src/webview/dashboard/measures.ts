import { formatCount, formatDuration } from '../../contract/text.ts';
import type { Figures } from './protocol.ts';

export interface Series {
  name: string;
  /** A class of style.css. */
  look: string;
  /** Undefined where there was nothing to measure, which is not the same as zero. */
  value(figures: Figures): number | undefined;
}

/** What one chart shows. */
export interface Measure {
  title: string;
  /** Bars are stacked. */
  shape: 'bars' | 'lines';
  series: Series[];
  /** The top of the scale, if it does not follow the data. */
  top?: number;
  format(this: void, value: number): string;
  /** The main figure, and what qualifies it. */
  headline(figures: Figures): [string, string];
}

const NONE = '–';

const count = (value: number) => value.toLocaleString('en');
const refusals = ({ denied, limited }: Figures) => denied + limited;

/** Never rounds a few to none, or most to all. */
function percent(share: number): string {
  if (share > 0 && share < 0.01) return '<1%';
  return share > 0.99 && share < 1 ? '>99%' : `${Math.round(100 * share)}%`;
}

export const MEASURES: Measure[] = [
  {
    title: 'Calls',
    shape: 'bars',
    series: [
      { name: 'No error', look: 'blue', value: (of) => of.calls - refusals(of) - of.errors },
      { name: 'Refused', look: 'yellow', value: refusals },
      { name: 'Errors', look: 'red', value: ({ errors }) => errors },
    ],
    format: count,
    headline: ({ calls, errors }) => [count(calls), formatCount(errors, 'error')],
  },
  {
    title: 'Latency',
    shape: 'lines',
    series: [
      { name: 'Median', look: 'blue', value: ({ latency }) => latency?.median },
      { name: 'p95', look: 'purple dashed', value: ({ latency }) => latency?.p95 },
      { name: 'p99', look: 'grey dotted', value: ({ latency }) => latency?.p99 },
    ],
    format: formatDuration,
    headline: ({ latency }) =>
      latency ? [formatDuration(latency.median), 'median'] : [NONE, 'no successful calls'],
  },
  {
    title: 'Cache hit rate',
    shape: 'lines',
    series: [
      {
        name: 'Hit rate',
        look: 'green',
        value: ({ hits, lookups }) => (lookups > 0 ? hits / lookups : undefined),
      },
    ],
    top: 1,
    format: percent,
    headline: ({ hits, lookups }) =>
      lookups > 0
        ? [percent(hits / lookups), `${count(hits)} of ${formatCount(lookups, 'lookup')}`]
        : [NONE, 'no lookups'],
  },
  {
    title: 'Refusals',
    shape: 'bars',
    series: [
      { name: 'Denied', look: 'yellow', value: ({ denied }) => denied },
      { name: 'Rate limited', look: 'purple', value: ({ limited }) => limited },
    ],
    format: count,
    headline: (of) => [count(refusals(of)), `${percent(refusals(of) / (of.calls || 1))} of calls`],
  },
];

export function valueText({ format }: Measure, series: Series, figures: Figures): string {
  const value = series.value(figures);
  return value === undefined ? NONE : format(value);
}

/** When an interval starts, as exactly as tells it from its neighbours. */
export function timeLabel(intervalMs: number): (time: number) => string {
  const minutes = intervalMs / 60_000;
  const clock = minutes < 24 * 60 && ({ hour: '2-digit', minute: '2-digit' } as const);
  const style = new Intl.DateTimeFormat('en', {
    hourCycle: 'h23',
    ...clock,
    ...(minutes < 1 && { second: '2-digit' }),
    ...(minutes >= 30 && { month: 'short', day: 'numeric' }),
  });
  return (time) => style.format(time);
}
