import { dotted, formatCount } from '../../contract/text.ts';
import { LinkButton } from '../controls.tsx';
import { Choice } from './fields.tsx';
import { useStage } from './hooks.ts';
import { reveal, Setting } from './layout.tsx';
import { ChipList, RowList } from './lists.tsx';
import type { SettingsState } from './protocol.ts';
import { Tester } from './tester.tsx';

const MODES = {
  standard: 'Standard: public HTTPS and port checks need no rule',
  allowlistOnly: 'Allowlist only: every target needs a rule',
};

export function Network({ state }: { state: SettingsState }) {
  const { allow, deny, ports, fields } = state;
  const mode = fields['network.mode'];
  const stage = useStage();
  return (
    <>
      <Tester state={state} />
      <Setting
        id="network.allow"
        title="Allow Rules"
        isSet={allow.items.length > 0}
        about={
          <>
            A <code>host</code>, <code>host:port</code>, <code>*.domain</code>, CIDR, URL prefix or{' '}
            <code>/regex/</code>, optionally after methods.
          </>
        }
      >
        <RowList list={allow} noun="allow rule" example="GET,HEAD https://api.example.com/v1/" />
      </Setting>
      <Suggestions state={state} />
      <Setting
        id="network.deny"
        title="Deny Rules"
        isSet={deny.items.length > 0}
        about="In the same forms. A deny rule always wins, and you are never asked to lift it."
      >
        <RowList list={deny} noun="deny rule" example="*.prod.example.com" />
      </Setting>
      <Setting
        id="network.mode"
        title="Mode"
        isSet={mode.text !== ''}
        about="What is allowed when no rule matches. The rest needs your approval."
      >
        <Choice field={mode} label="Mode" choices={MODES} />
      </Setting>
      <Setting
        id="network.blockedLocalPorts"
        title="Blocked Local Ports"
        isSet={ports.isSet}
        about={
          <>
            Ports on this machine that stay shut unless an allow rule names the port.{' '}
            {ports.isSet && (
              <LinkButton
                onClick={() => {
                  void stage({ kind: 'set', path: ports.path });
                  reveal('network.blockedLocalPorts');
                }}
              >
                Restore the defaults
              </LinkButton>
            )}
          </>
        }
      >
        <ChipList list={ports} noun="blocked port" example="New port" numeric />
      </Setting>
    </>
  );
}

function Suggestions({ state: { suggestions, allow } }: { state: SettingsState }) {
  const stage = useStage();
  if (suggestions.length === 0) return null;
  function add(rule: string): void {
    void stage({ kind: 'item', path: allow.path, add: rule });
    document.getElementById('network.allow')?.focus({ preventScroll: true });
  }
  // Sorted, so that a busy agent cannot move another rule under the pointer by repeating a call.
  const sorted = suggestions.toSorted((a, b) => a.rule.localeCompare(b.rule));
  return (
    <Setting title="Suggested from Recent Refusals">
      <ul class="rows">
        {sorted.map(({ rule, host, reason, calls, clients }) => (
          <li key={rule} class="row suggestion">
            <div class="grow">
              <div class="mono">{rule}</div>
              <div class="muted">
                {dotted(formatCount(calls, 'call'), clients.join(', '), reason)}
              </div>
            </div>
            <button type="button" aria-label={`Allow ${rule}`} onClick={() => add(rule)}>
              Allow
            </button>
            <button
              type="button"
              aria-label={`Allow Host ${host}`}
              title={`Allow everything to ${host}`}
              onClick={() => add(host)}
            >
              Allow Host
            </button>
          </li>
        ))}
      </ul>
    </Setting>
  );
}
