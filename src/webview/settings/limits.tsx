import { useId, useState } from 'preact/hooks';
import { IconButton } from '../controls.tsx';
import { Problem, Quantity, TextField } from './fields.tsx';
import { useCheck, useStage } from './hooks.ts';
import { InlineForm, reveal, Setting } from './layout.tsx';
import type { Edit, Field, SettingsState } from './protocol.ts';

const HOST_LIMITS = ['network', 'hostRateLimits'];
const SOME_RATE = '60/min';

export function Limits({ state: { fields, hostLimits } }: { state: SettingsState }) {
  return (
    <>
      <HostLimits limits={hostLimits} />
      <Quantity
        field={fields.timeout}
        title="Timeout"
        unit="seconds"
        about="How long a call may take, unless it gives a timeout of its own."
      />
      <Quantity
        field={fields['approvals.waitSeconds']}
        title="Wait for Approval"
        unit="seconds"
        about="How long a call waits for your answer. With 0 you are never asked, and it is refused."
      />
    </>
  );
}

function HostLimits({ limits }: { limits: Field[] }) {
  const stage = useStage();
  const id = HOST_LIMITS.join('.');
  return (
    <Setting
      id={id}
      title="Host Rate Limits"
      isSet={limits.length > 0}
      about="Requests that may reach a host, across all tools and clients. Cache hits do not count."
    >
      <ul class="rows">
        {limits.map((field) => {
          const host = field.path.at(-1);
          return (
            <li key={host} class="row">
              <span class="mono grow">{host}</span>
              <TextField field={field} label={`Rate limit of ${host}`} />
              <IconButton
                icon="close"
                label={`Remove the limit of ${host}`}
                onClick={() => {
                  void stage({ kind: 'set', path: field.path });
                  reveal(id);
                }}
              />
            </li>
          );
        })}
      </ul>
      <NewHostLimit />
    </Setting>
  );
}

function NewHostLimit() {
  const stage = useStage();
  const id = useId();
  const [host, setHost] = useState('');
  const [rate, setRate] = useState('');
  const edit: Edit | undefined = host.trim()
    ? { kind: 'set', path: [...HOST_LIMITS, host.trim()], value: rate.trim() || SOME_RATE }
    : undefined;
  const problem = useCheck(edit)?.problem;

  async function submit(): Promise<void> {
    if (!edit || !(await stage(edit))) return;
    setHost('');
    setRate('');
  }

  return (
    <InlineForm onSubmit={submit}>
      <div class="row">
        <input
          class="mono grow"
          aria-label="Host to limit"
          aria-describedby={id}
          placeholder="A host, like api.github.com"
          spellcheck={false}
          value={host}
          onInput={({ currentTarget }) => setHost(currentTarget.value)}
        />
        <input
          class="short"
          aria-label="Its rate limit"
          aria-describedby={id}
          placeholder={SOME_RATE}
          spellcheck={false}
          value={rate}
          onInput={({ currentTarget }) => setRate(currentTarget.value)}
        />
        <button type="submit" aria-label="Add host limit">
          Add
        </button>
      </div>
      <Problem id={id} text={problem} />
    </InlineForm>
  );
}
