import { IconButton, LinkButton, Notice } from '../controls.tsx';
import { Choice, TextField } from './fields.tsx';
import { useRun, useStage } from './hooks.ts';
import { Setting } from './layout.tsx';
import type { SettingsState, ToolRow } from './protocol.ts';

const ACCESS = { on: 'On', ask: 'Ask every time', off: 'Off' };

export function Tools({ state: { tools } }: { state: SettingsState }) {
  const run = useRun();
  return (
    <Setting
      id="tools"
      title="Access and Rate Limits"
      isSet={tools?.some(({ access, rate }) => access?.text || rate.text)}
      about={
        <>
          A limit counts the calls of all clients together: <code>10/s</code>, <code>600/min</code>,{' '}
          <code>1000/h</code> or <code>off</code>.
        </>
      }
    >
      {tools ? (
        <table class="tools">
          <thead>
            <tr>
              <th scope="col">Tool</th>
              <th scope="col">Access</th>
              <th scope="col">Rate limit</th>
            </tr>
          </thead>
          <tbody>
            {tools.map((tool) => (
              <Tool key={tool.name} tool={tool} />
            ))}
          </tbody>
        </table>
      ) : (
        <Notice tone="muted">
          The list of tools comes from the server, which is not running.{' '}
          <LinkButton onClick={() => run('startServer')}>Start Server</LinkButton>
        </Notice>
      )}
    </Setting>
  );
}

function Tool({ tool: { name, title, access, rate } }: { tool: ToolRow }) {
  const stage = useStage();
  function forget(): void {
    for (const field of [access, rate]) if (field) void stage({ kind: 'set', path: field.path });
  }
  return (
    <tr>
      <th scope="row">
        <div class="row">
          <span class="mono name">{name}</span>
          {title !== name && (
            <span class={title ? 'muted' : 'warning'}>
              {title ?? 'The server lists no such tool'}
            </span>
          )}
          {!title && <IconButton icon="close" label={`Remove ${name}`} onClick={forget} />}
        </div>
      </th>
      <td>{access && <Choice field={access} label={`Access to ${name}`} choices={ACCESS} />}</td>
      <td>
        <TextField field={rate} label={`Rate limit of ${name}`} />
      </td>
    </tr>
  );
}
