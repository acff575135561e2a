import type { ServerStatus } from '../../contract/messages.ts';
import { PRODUCT } from '../../contract/product.ts';
import type { Listening } from '../server/listening.ts';
import type { ServerState } from '../server/supervisor.ts';
import type { Published } from '../settings/publish.ts';
import type { Icon } from './row.ts';

/** How things stand, for the sidebar and the status bar alike. */
export interface Health {
  state: ServerState;
  status: ServerStatus | undefined;
  published: Published | undefined;
  listening?: Listening;
}

export function describeServer({ state }: Health): {
  label: string;
  detail?: string;
  icon: Icon;
} {
  switch (state.kind) {
    case 'running':
      return {
        label: 'Server running',
        detail: `v${PRODUCT.version} · pid ${state.connection.pid}`,
        icon: { name: 'pass-filled', tone: 'good' },
      };
    case 'starting':
      return { label: 'Server starting', icon: { name: 'loading~spin' } };
    case 'recovering':
      return {
        label: 'Server restarting',
        detail: state.reason,
        icon: { name: 'sync~spin', tone: 'warning' },
      };
    case 'failed':
      return { label: 'Server failed', detail: state.reason, icon: { name: 'error', tone: 'bad' } };
    case 'stopped':
      return {
        label: 'Server stopped',
        detail: 'AI clients run their own copies',
        icon: { name: 'circle-slash', tone: 'muted' },
      };
  }
}

/** The editor's check names the setting, and works with no server. The server's sees the file. */
export function problemsOf({ state, status, published }: Health): string[] {
  if (published?.problems.length) return published.problems;
  return (state.kind === 'running' && status?.problems) || [];
}

export function isPaused({ published }: Health): boolean {
  return published?.paused === true;
}
