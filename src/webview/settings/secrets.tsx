import { dotted } from '../../contract/text.ts';
import { Icon, IconButton } from '../controls.tsx';
import { Problem } from './fields.tsx';
import { useRun } from './hooks.ts';
import { Setting } from './layout.tsx';
import { ChipList } from './lists.tsx';
import type { SecretRow, SettingsState } from './protocol.ts';

export function Secrets({ state: { secrets } }: { state: SettingsState }) {
  const run = useRun();
  return (
    <Setting
      id="secrets"
      title="Credentials"
      isSet={secrets.length > 0}
      about="Agents use these by name and never see them, and each goes only to its own origins. A value is typed into a password box: it is never on this page or in the settings."
    >
      <ul>
        {secrets.map((secret) => (
          <Secret key={secret.name} secret={secret} />
        ))}
      </ul>
      <button type="button" onClick={() => run('setSecret', '')}>
        Add Secret…
      </button>
    </Setting>
  );
}

function Secret({ secret }: { secret: SecretRow }) {
  const { name, source, sentAs, value, problem, origins } = secret;
  const run = useRun();
  const verb = value === 'stored' ? 'Change Value' : 'Set Value';
  return (
    <li class="card" aria-label={`Secret ${name}`}>
      <div class="row">
        {value === 'missing' ? <Icon name="warning" tone="warning" /> : <Icon name="key" />}
        <strong class="mono">{name}</strong>
        <span class="grow muted">{dotted(source, sentAs)}</span>
        {value !== 'elsewhere' && (
          <button
            type="button"
            aria-label={`${verb} of ${name}`}
            onClick={() => run('setSecret', name)}
          >
            {verb}…
          </button>
        )}
        <IconButton
          icon="trash"
          label={`Delete ${name}`}
          onClick={() => run('deleteSecret', name)}
        />
      </div>
      {problem ? (
        <Problem text={problem} />
      ) : (
        <ChipList list={origins} noun={`origin of ${name}`} example="api.example.com" />
      )}
    </li>
  );
}
