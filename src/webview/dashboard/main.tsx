import { useState } from 'preact/hooks';
import { Notice } from '../controls.tsx';
import { mount, type PageProps } from '../mount.tsx';
import { Chart } from './chart.tsx';
import { MEASURES, timeLabel } from './measures.ts';
import { type DashboardPage, RANGES, type Range, type Trends } from './protocol.ts';
import './style.css';
import { FiguresTable, Leaders } from './tables.tsx';

type Props = PageProps<DashboardPage>;

function Dashboard({ state: { range, trends, fault }, ask }: Props) {
  const progress = trends?.progress ?? 0;
  return (
    <main>
      <header>
        <div class="grow">
          <h1>Dashboard</h1>
          <p class="muted">
            The calls of every client, in steps of {RANGES[range].step}.{' '}
            {!fault && progress < 1 && `Reading the log: ${Math.floor(100 * progress)}%`}
          </p>
        </div>
        <label class="row">
          Range
          <select
            value={range}
            onChange={({ currentTarget }) => void ask('setRange', currentTarget.value as Range)}
          >
            {Object.entries(RANGES).map(([name, { label }]) => (
              <option value={name}>Last {label}</option>
            ))}
          </select>
        </label>
      </header>
      {fault && <Notice tone="bad">Cannot read the audit log: {fault}</Notice>}
      {trends?.total.calls === 0 && progress === 1 ? (
        <Notice tone="muted">
          No calls in the last {RANGES[range].label}. They appear here as they happen.
        </Notice>
      ) : (
        trends && <Overview {...{ range, trends, ask }} />
      )}
    </main>
  );
}

function Overview({ range, trends, ask }: { range: Range; trends: Trends; ask: Props['ask'] }) {
  const [cursor, onCursor] = useState<number>();
  const when = timeLabel(RANGES[range].intervalMs);
  return (
    <>
      <div class="charts">
        {MEASURES.map((measure) => (
          <Chart {...{ measure, trends, when, cursor, onCursor }} />
        ))}
      </div>
      <div class="rankings">
        <Leaders
          title="Busiest tools"
          ranking={trends.tools}
          onChoose={(name) => void ask('showCalls', { tool: [name] })}
        />
        <Leaders
          title="Busiest clients"
          ranking={trends.clients}
          onChoose={(name) => void ask('showCalls', { client: [name] })}
        />
        <Leaders
          title="Most denied hosts"
          ranking={trends.deniedHosts}
          onChoose={(text) => void ask('showCalls', { status: ['DENIED'], text })}
        />
      </div>
      <FiguresTable intervals={trends.intervals} when={when} />
    </>
  );
}

mount<DashboardPage>(Dashboard);
