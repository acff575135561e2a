import type { Measure, Series } from './measures.ts';
import type { Interval } from './protocol.ts';

interface PlotProps {
  measure: Measure;
  intervals: Interval[];
  top: number;
}

const BAR_GAP = 0.2;

/** The highest point that a chart draws, and the interval that it is in. */
export function peakOf({ shape, series }: Measure, intervals: Interval[]) {
  const heights = intervals.map((interval) => {
    const values = series.map((one) => one.value(interval) ?? 0);
    return shape === 'bars' ? values.reduce((sum, value) => sum + value) : Math.max(...values);
  });
  const height = Math.max(...heights);
  return { height, interval: intervals[heights.indexOf(height)] };
}

/** A round number, no less than `height`, whose half is a whole number too. */
export function roundTop(height: number): number {
  if (height <= 2) return 2;
  const magnitude = 10 ** Math.floor(Math.log10(height));
  return magnitude * ([1, 2, 4, 6, 8].find((step) => step * magnitude >= height) ?? 10);
}

/** An interval is one unit wide and the scale one unit high. CSS stretches them to fit. */
export function Plot({ cursor, ...props }: PlotProps & { cursor: number | undefined }) {
  const width = props.intervals.length;
  return (
    <svg viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden="true">
      {cursor !== undefined && <rect class="cursor" x={cursor} width={1} height={1} />}
      <path class="grid" d={[0, 0.5, 1].map((y) => `M0 ${y}H${width}`).join('')} />
      {props.measure.shape === 'bars' ? (
        <Bars {...props} />
      ) : (
        props.measure.series.toReversed().map((one) => <Line {...props} series={one} />)
      )}
    </svg>
  );
}

function Bars({ measure, intervals, top }: PlotProps) {
  const bars = intervals.flatMap((interval, index) => {
    let y = 1;
    return measure.series.flatMap((series) => {
      const height = (series.value(interval) ?? 0) / top;
      y -= height;
      const box = { x: index + BAR_GAP / 2, y, width: 1 - BAR_GAP, height };
      return height > 0 ? <rect class={`bar ${series.look}`} {...box} /> : [];
    });
  });
  return <g>{bars}</g>;
}

/** The line breaks where nothing was measured. Each point is also a dot, so that a lone one shows. */
function Line({ series, intervals, top }: PlotProps & { series: Series }) {
  const points = intervals.map((interval, index) => {
    const value = series.value(interval);
    return value === undefined ? '' : `${index + 0.5} ${1 - value / top}`;
  });
  const line = points.map((point, index) => point && `${points[index - 1] ? 'L' : 'M'}${point}`);
  return (
    <g class={series.look}>
      <path class="line" d={line.join('')} />
      <path class="dots" d={points.map((point) => point && `M${point}h0`).join('')} />
    </g>
  );
}
