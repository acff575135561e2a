import { Checkbox, Quantity } from './fields.tsx';
import { useRun } from './hooks.ts';
import { Setting } from './layout.tsx';
import type { SettingsState } from './protocol.ts';

export function Cache({ state: { fields } }: { state: SettingsState }) {
  const run = useRun();
  const enabled = fields['cache.enabled'];
  return (
    <>
      <Setting id="cache.enabled" title="Enabled" isSet={enabled.text !== ''}>
        <div class="row spread">
          <Checkbox field={enabled} label="Keep and reuse HTTP responses" />
          <button type="button" onClick={() => run('clearCache')}>
            Clear Cache
          </button>
        </div>
      </Setting>
      <Quantity
        field={fields['cache.defaultTtl']}
        title="Default Lifetime"
        unit="seconds"
        about="For a GET to a public host, with no credentials, whose response states no freshness."
      />
      <Quantity
        field={fields['cache.memoryMegabytes']}
        title="Memory Size"
        unit="MB"
        about="In each server process."
      />
      <Quantity
        field={fields['cache.diskMegabytes']}
        title="Disk Size"
        unit="MB"
        about="Shared by all clients."
      />
    </>
  );
}
