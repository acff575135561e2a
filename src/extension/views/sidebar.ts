import { commands, Disposable } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { type AuditFilter, isFiltering } from '../../store/audit/filter.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import type { Home } from '../../store/home.ts';
import { cacheContents } from '../activity/cache-contents.ts';
import { feed, switched } from '../activity/feed.ts';
import { recentCalls } from '../activity/recent-calls.ts';
import { searchCalls } from '../activity/search.ts';
import { notify } from '../notify.ts';
import { derived, type Observable, observable } from '../observable.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import { auditContent, filteredContent, PAGE_OF_CALLS } from './audit-view.ts';
import { cacheContent, PAGE_OF_ENTRIES } from './cache-view.ts';
import type { Health } from './health.ts';
import type { Content, Row } from './row.ts';
import { toolsContent } from './tools-view.ts';
import { createTree } from './tree.ts';

/** How often the ages of cache entries are brought up to date. */
const TICK_MS = 10_000;

export interface Sidebar extends Disposable {
  /** Of the Audit Log. */
  filter: Observable<AuditFilter> & { set(filter: AuditFilter): void };
  showOlderCalls(): void;
  showMoreEntries(): void;
  switchTool(row: Row, on: boolean): Promise<void>;
}

/** The views read the home and not the managed server, which is how they show every client. */
export function createSidebar(
  home: Home,
  health: Observable<Health>,
  settings: EditorSettings,
): Sidebar {
  const audit = feed(recentCalls(home));
  const listed = observable(PAGE_OF_ENTRIES);
  const cache = switched(listed, (count) => feed(cacheContents(home, count)));
  const clock = feed({ stamp: () => `${Math.floor(Date.now() / TICK_MS)}`, read: async () => {} });

  const shown = observable(PAGE_OF_CALLS);
  const filter = observable<AuditFilter>({});
  filter.onChange((chosen) => {
    shown.set(PAGE_OF_CALLS);
    void commands.executeCommand('setContext', 'toolgate.auditFiltered', isFiltering(chosen));
  });
  const log = switched(filter, (chosen) => {
    if (!isFiltering(chosen)) return derived([audit], () => auditContent(audit.value, shown.value));
    const found = feed(searchCalls(home, chosen));
    return derived([found], () => filteredContent(found.value, chosen, shown.value));
  });

  const withCalls = (render: (calls: readonly AuditedCall[]) => Content | undefined) => () => {
    const reading = audit.value;
    // The Audit Log is the view that explains a log that cannot be read.
    return reading.kind === 'loading'
      ? undefined
      : render(reading.kind === 'ready' ? reading.data : []);
  };

  const trees = Disposable.from(
    createTree({
      id: 'toolgate.tools',
      inputs: [health, audit],
      render: withCalls((calls) => toolsContent(health.value, calls)),
      onToggle: (row, on) => void switchTool(settings, row, on),
    }),
    createTree({
      id: 'toolgate.cache',
      inputs: [health, audit, cache, clock],
      render: withCalls((calls) =>
        cacheContent(cache.value, calls, health.value.published?.config?.cache),
      ),
    }),
    createTree({
      id: 'toolgate.audit',
      inputs: [log, shown],
      render: () => log.value,
    }),
  );

  return {
    filter,
    showMoreEntries: () => listed.set(listed.value * 2),
    showOlderCalls: () => shown.set(shown.value * 2),
    switchTool: (row, on) => switchTool(settings, row, on),
    dispose: () => void trees.dispose(),
  };
}

async function switchTool(settings: EditorSettings, row: Row, on: boolean): Promise<void> {
  if (row.subject?.kind !== 'tool') return;
  const { name } = row.subject.tool;
  try {
    await settings.update('tools', (switches) => ({
      ...(isRecord(switches) && switches),
      [name]: on ? 'on' : 'off',
    }));
  } catch (error) {
    notify('Error', `${name} is still ${on ? 'off' : 'on'}: ${messageOf(error)}`);
    // Nothing has changed, but the checkbox has to be redrawn.
    await settings.publish();
  }
}
