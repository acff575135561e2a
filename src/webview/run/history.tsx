import { dotted, formatTime, oneLine } from '../../contract/text.ts';
import type { Ask } from '../bridge.ts';
import { Icon, IconButton } from '../controls.tsx';
import { TONE_ICONS } from '../tone.ts';
import type { PastRun, RunPage } from './protocol.ts';

/** A run is muted if it was cancelled. */
const ICONS = { ...TONE_ICONS, muted: 'circle-slash' };

export function History({ runs, ask }: { runs: PastRun[]; ask: Ask<RunPage> }) {
  return (
    <section class="history" aria-label="History">
      <div class="row">
        <h2 class="grow">History</h2>
        <IconButton
          icon="clear-all"
          label="Clear history"
          disabled={runs.length === 0}
          onClick={() => void ask('clearHistory')}
        />
      </div>
      <p class="muted">Select a run to fill in the form again. Credentials are not kept.</p>
      <ul>
        {runs.map((run) => (
          <li key={run.id}>
            <button type="button" class="item" onClick={() => void ask('recall', run.id)}>
              <Icon name={ICONS[run.tone]} tone={run.tone} />
              <span>
                <b>{run.tool}</b> {gistOf(run)}
              </span>
              <span class="muted">{dotted(run.line, formatTime(run.time))}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function gistOf(run: PastRun): string {
  const isWord = (value: unknown) => typeof value === 'string' || typeof value === 'number';
  return oneLine(Object.values(run.arguments).filter(isWord).join(' '));
}
