import { window } from 'vscode';
import { lazy } from '../../contract/lazy.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import { clearCache, evictCacheFile } from '../../store/cache/files.ts';
import type { Home } from '../../store/home.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { Sidebar } from '../views/sidebar.ts';
import type { RowHandle } from '../views/tree.ts';
import { callReport } from './call-report.ts';

interface ActivityParts {
  home: Home;
  settings: EditorSettings;
  sidebar: Sidebar;
  tabs: ReportTabs;
}

export function activityCommands({ home, settings, sidebar, tabs }: ActivityParts) {
  const actions = lazy(async () =>
    (await import('./audit-actions.ts')).auditActions(home, settings, sidebar.filter),
  );

  return {
    'toolgate.openDashboard': async () => (await actions()).openDashboard(),
    'toolgate.searchAudit': async () => (await actions()).search(),
    'toolgate.filterAudit': async () => (await actions()).filter(),
    'toolgate.clearAuditFilter': () => sidebar.filter.set({}),
    'toolgate.exportAudit': async () => (await actions()).export(),
    'toolgate.showOlderCalls': () => sidebar.showOlderCalls(),
    'toolgate.openCall': onCall((call) => tabs.show(callReport(call))),
    'toolgate.runAgain': onCall(async (call) => (await actions()).runAgain(call)),
    'toolgate.copyAsCurl': onCall(async (call) => (await actions()).copyAsCurl(call)),
    'toolgate.allowHost': onCall(async (call) => (await actions()).allowHost(call)),

    'toolgate.showMoreEntries': () => sidebar.showMoreEntries(),
    async 'toolgate.evictEntry'({ row: { subject } }: RowHandle) {
      if (subject?.kind === 'entry') await evictCacheFile(subject.path);
    },
    async 'toolgate.clearCache'() {
      await clearCache(home);
      window.setStatusBarMessage('$(check) Cleared the cache of every client', 3000);
    },
  };
}

function onCall(act: (call: AuditedCall) => unknown) {
  return ({ row: { subject } }: RowHandle) => subject?.kind === 'call' && act(subject.call);
}
