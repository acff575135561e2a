import { type Measure, valueText } from './measures.ts';
import { Plot, peakOf, roundTop } from './plot.tsx';
import type { Interval, Trends } from './protocol.ts';

interface ChartProps {
  measure: Measure;
  trends: Trends;
  when(this: void, time: number): string;
  /** The interval that is pointed at, in every chart at once. */
  cursor: number | undefined;
  onCursor(this: void, index: number | undefined): void;
}

/** To a keyboard or a screen reader, a chart is a slider along its intervals. */
export function Chart({ measure, trends, when, cursor, onCursor }: ChartProps) {
  const { title, series, format } = measure;
  const { intervals, total } = trends;
  const last = intervals.length - 1;
  const place = cursor ?? last;
  const pointed = cursor === undefined ? undefined : intervals[cursor];
  const spoken = intervals[place];
  const [figure, remark] = measure.headline(total);
  const peak = peakOf(measure, intervals);
  const top = measure.top ?? roundTop(peak.height);
  const highest =
    peak.interval && peak.height > 0
      ? `, highest ${format(peak.height)} at ${when(peak.interval.start)}`
      : '';
  const moveTo = (index: number) => onCursor(Math.max(0, Math.min(last, index)));

  function describe(interval: Interval): string {
    const values = series.map((one) => `${one.name} ${valueText(measure, one, interval)}`);
    return `${when(interval.start)}: ${values.join(', ')}`;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const [back, on] = [place - 1, place + 1];
    const moves = { ArrowLeft: back, ArrowDown: back, ArrowRight: on, ArrowUp: on };
    const index = { ...moves, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    moveTo(index);
  }

  return (
    <section class="card" aria-label={title}>
      <div class="row">
        <h2 class="grow">{title}</h2>
        <span class="muted">{pointed && when(pointed.start)}</span>
      </div>
      <p>
        <strong class="figure">{figure}</strong> <span class="muted">{remark}</span>
      </p>
      <div class="chart">
        <div class="scale muted" aria-hidden="true">
          {[top, top / 2, 0].map((value) => (
            <span>{format(value)}</span>
          ))}
        </div>
        <div
          class="plot"
          role="slider"
          tabIndex={0}
          aria-label={`${title} over time${highest}`}
          aria-valuemin={0}
          aria-valuemax={last}
          aria-valuenow={place}
          aria-valuetext={spoken && describe(spoken)}
          onKeyDown={onKeyDown}
          onFocus={() => onCursor(place)}
          onBlur={() => onCursor(undefined)}
          onPointerLeave={() => onCursor(undefined)}
          onPointerMove={({ clientX, currentTarget }) => {
            const { left, width } = currentTarget.getBoundingClientRect();
            moveTo(Math.floor(((clientX - left) / width) * intervals.length));
          }}
        >
          <Plot {...{ measure, intervals, top, cursor }} />
        </div>
        <div class="times muted" aria-hidden="true">
          {[intervals[0], intervals[Math.floor(intervals.length / 2)]].map((interval) => (
            <span>{interval && when(interval.start)}</span>
          ))}
          <span>now</span>
        </div>
      </div>
      <ul class="legend">
        {series.map((one) => (
          <li>
            <span class={`key ${measure.shape} ${one.look}`} />
            <span class="muted">{one.name}</span> {valueText(measure, one, pointed ?? total)}
          </li>
        ))}
      </ul>
    </section>
  );
}
