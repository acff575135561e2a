import { formatCount, oneLine } from '../../contract/text.ts';
import { MEASURES, valueText } from './measures.ts';
import type { Interval, Ranking } from './protocol.ts';

interface LeadersProps {
  title: string;
  ranking: Ranking;
  onChoose(this: void, name: string): void;
}

export function Leaders({ title, ranking, onChoose }: LeadersProps) {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {ranking.length === 0 && <p class="muted">None</p>}
      <ol class="leaders">
        {ranking.map(([name, calls]) => {
          const shown = oneLine(name) || '(no name)';
          const label = `${shown}, ${formatCount(calls, 'call')}. Show in the Audit Log`;
          return (
            <li key={name}>
              <button
                type="button"
                class="item"
                aria-label={label}
                title={label}
                onClick={() => onChoose(name)}
              >
                <span class="grow">{shown}</span>
                <span class="muted">{calls.toLocaleString('en')}</span>
              </button>
            </li>
          );
        })}
      </ol>
    </section>
  );
}

/** All that the charts draw, as text. */
export function FiguresTable(props: {
  intervals: Interval[];
  when(this: void, time: number): string;
}) {
  const columns = MEASURES.flatMap((measure) => measure.series.map((one) => ({ measure, one })));
  return (
    <details>
      <summary>The charts as a table</summary>
      <table>
        <caption class="muted">Newest first. Intervals with no calls are left out.</caption>
        <thead>
          <tr>
            <th scope="col">From</th>
            {columns.map(({ one }) => (
              <th scope="col">{one.name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.intervals
            .filter(({ calls }) => calls > 0)
            .toReversed()
            .map((interval) => (
              <tr key={interval.start}>
                <th scope="row">{props.when(interval.start)}</th>
                {columns.map(({ measure, one }) => (
                  <td>{valueText(measure, one, interval)}</td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
    </details>
  );
}
