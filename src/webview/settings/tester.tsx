import { useId, useState } from 'preact/hooks';
import { Notice } from '../controls.tsx';
import { useAnswer, useAsk } from './hooks.ts';
import { Setting, VerdictLabel } from './layout.tsx';
import type { Case, SettingsState, Trial } from './protocol.ts';

export function Tester({ state }: { state: SettingsState }) {
  const ask = useAsk();
  const id = useId();
  const [text, setText] = useState('');
  const [access, setAccess] = useState('GET');
  const question = text.trim() ? () => ask('test', { text, access }) : undefined;
  const trial = useAnswer(question, [text, access, state.revision]);
  const isTcp = access === 'probe' || access === 'send';
  return (
    <Setting
      title="Test a URL"
      about="See what the rules on this page would decide. Nothing is sent, and no name is looked up."
    >
      <div class="row">
        <select
          aria-label="Method"
          value={access}
          onChange={({ currentTarget }) => setAccess(currentTarget.value)}
        >
          {state.methods.map((method) => (
            <option key={method}>{method}</option>
          ))}
          <option value="probe">TCP check</option>
          <option value="send">TCP send</option>
        </select>
        <input
          class="mono grow"
          aria-label="URL to test"
          aria-describedby={id}
          placeholder={isTcp ? 'localhost:5432' : 'https://api.example.com/v1/users'}
          spellcheck={false}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      </div>
      <div id={id} role="status" aria-label="Verdict">
        {trial && <Outcome trial={trial} />}
      </div>
    </Setting>
  );
}

function Outcome({ trial }: { trial: Trial }) {
  if (trial.kind === 'unclear') return <Notice tone="warning">{trial.problem}</Notice>;
  const { target, likely, otherwise, note } = trial;
  return (
    <div class="outcome">
      <div>
        <VerdictLabel verdict={likely.verdict} /> <span class="mono">{target}</span>
        {likely.when && `, if the name resolves to ${likely.when}`}
      </div>
      <div class="detail">
        <Grounds decided={likely} />
      </div>
      {otherwise.map((other) => (
        <div key={other.when} class="detail muted">
          <VerdictLabel verdict={other.verdict} /> if it resolves to {other.when}
          {other.rule !== 'default' && (
            <>
              , by <code>{other.rule}</code>
            </>
          )}
        </div>
      ))}
      {note && <Notice tone="warning">{note}</Notice>}
    </div>
  );
}

function Grounds({ decided: { verdict, rule, reason, remedy } }: { decided: Case }) {
  // A refusal by the mode or by a blocked port comes with a remedy, and one by a deny rule with none.
  if (rule !== 'default' && !remedy) {
    return (
      <>
        By the {verdict} rule <code>{rule}</code>
      </>
    );
  }
  return (
    <>
      {rule === 'default' ? 'By default:' : 'Because'} {reason}.{' '}
      {remedy && (
        <>
          The rule <code>{remedy}</code> would allow it.
        </>
      )}
    </>
  );
}
