import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../contract/failure.ts';
import { formatCount } from '../../contract/text.ts';
import { Problem } from './fields.tsx';
import { useAsk } from './hooks.ts';
import { VERDICTS, VerdictLabel } from './layout.tsx';
import type { Preview, SettingsState } from './protocol.ts';

/** The unsaved changes, and what they would have done to recent calls. */
export function SaveBar({ state: { changes, preview } }: { state: SettingsState }) {
  const ask = useAsk();
  const [fault, setFault] = useState<string>();

  function send(request: 'save' | 'discard'): void {
    setFault(undefined);
    ask(request).catch((error: unknown) => setFault(`Not saved. ${messageOf(error)}`));
  }

  useEffect(() => {
    function saveOnKey({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): void {
      if (key !== 's' || !(ctrlKey || metaKey) || shiftKey) return;
      // A field that is being typed in stages its text first.
      if (document.activeElement?.matches('input:not([type])'))
        document.activeElement.dispatchEvent(new Event('change'));
      send('save');
    }
    addEventListener('keydown', saveOnKey);
    return () => removeEventListener('keydown', saveOnKey);
  }, []);

  if (changes.length === 0) return null;
  return (
    <footer aria-label="Unsaved changes">
      <div class="row">
        <div class="grow" role="status">
          <strong>{formatCount(changes.length, 'unsaved change')}.</strong> {summaryOf(preview)}
        </div>
        <button type="button" class="primary" onClick={() => send('save')}>
          Save
        </button>
        <button type="button" onClick={() => send('discard')}>
          Discard
        </button>
      </div>
      <Problem text={fault} />
      <div class="review" role="group" aria-label="Changes and their effect" tabIndex={0}>
        <ul class="mono muted">
          {changes.map((change) => (
            <li key={change}>{change}</li>
          ))}
        </ul>
        {preview && preview.shifts.length > 0 && <Shifts preview={preview} />}
      </div>
    </footer>
  );
}

function summaryOf(preview: Preview | undefined): string {
  if (!preview) return 'The settings would still be invalid.';
  const { replayed, totals } = preview;
  if (replayed === 0) return 'There are no recent calls to compare.';
  const effects = [
    totals.allow && `${totals.allow} more would be allowed`,
    totals.ask && `${totals.ask} would need approval`,
    totals.deny && `${totals.deny} would be refused`,
  ].filter(Boolean);
  const outcome = effects.join(', ') || 'none would be decided otherwise';
  return `Of ${formatCount(replayed, 'recent call')}, ${outcome}.`;
}

function Shifts({ preview: { shifts, omitted } }: { preview: Preview }) {
  return (
    <table aria-label="Recent calls that would be decided otherwise">
      <thead>
        <tr>
          <th scope="col">Would be</th>
          <th scope="col">Call</th>
          <th scope="col">Now</th>
          <th scope="col">Times</th>
        </tr>
      </thead>
      <tbody>
        {shifts.map(({ target, from, to, rule, calls, caveat }) => (
          <tr key={[target, from, to, rule].join()} title={`Decided by ${rule}`}>
            <td>
              <VerdictLabel verdict={to} />
            </td>
            <td>
              <span class="mono">{target}</span> <span class="muted">{caveat}</span>
            </td>
            <td class="muted count">{VERDICTS[from].word}</td>
            <td>{calls}</td>
          </tr>
        ))}
        {omitted > 0 && (
          <tr>
            <td colSpan={4} class="muted">
              and {formatCount(omitted, 'more target')}
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}
