import type { AuditFilter } from '../../store/audit/filter.ts';
import type { Home } from '../../store/home.ts';
import type { DashboardPage, Range } from '../../webview/dashboard/protocol.ts';
import { derived, observable } from '../observable.ts';
import { pageOpener } from '../page.ts';
import { feed, switched } from './feed.ts';
import { trendsOver } from './trends.ts';

export function dashboardOpener(home: Home, showCalls: (filter: AuditFilter) => Promise<void>) {
  const range = observable<Range>('hour');
  const reading = switched(range, (chosen) => feed(trendsOver(home, chosen)));

  return pageOpener<DashboardPage>({
    name: 'dashboard',
    title: 'Toolgate Dashboard',
    state: derived([reading], () => ({
      range: range.value,
      trends: reading.value.kind === 'ready' ? reading.value.data : undefined,
      fault: reading.value.kind === 'unreadable' ? reading.value.reason : undefined,
    })),
    requests: { setRange: (chosen) => range.set(chosen), showCalls },
  });
}
