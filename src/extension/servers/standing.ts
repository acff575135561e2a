import type { ServerSetting } from '../../config/servers.ts';
import type { HostedStatus } from '../../contract/messages.ts';
import { formatTime } from '../../contract/text.ts';
import type { ServerCopy } from '../../store/servers/states.ts';
import type { Icon } from '../views/row.ts';

/** A copy of a server in some process, with the name of that process's client. */
export type Copy = ServerCopy & { client?: string };

interface Standing {
  text: string;
  icon: Icon;
  /** Worth naming beside the view's title. */
  trouble?: true;
  reason?: string;
}

const SLOW_MS = 5000;

/** The worst of its copies, so that one client's trouble is not hidden by another's health. */
export function standingOf(
  setting: ServerSetting,
  copies: Copy[],
  status: HostedStatus | undefined,
  now: number,
): Standing {
  if (setting.disabled) return { text: 'disabled', icon: { name: 'circle-slash', tone: 'muted' } };
  const those = (kind: string) => copies.filter(({ state }) => state.kind === kind);
  const running = those('running').length;

  if (those('signInNeeded').length > 0)
    return { text: 'needs sign-in', icon: { name: 'key', tone: 'warning' }, trouble: true };
  const [failed] = those('failed').sort((a, b) => b.since - a.since);
  if (failed?.state.kind === 'failed') {
    const text = running > 0 ? `failed for ${failed.client ?? 'one client'}` : 'failed';
    return {
      text,
      icon: { name: 'error', tone: 'bad' },
      trouble: true,
      reason: failed.state.reason,
    };
  }
  const starting = those('starting');
  if (starting.some(({ since }) => now - since >= SLOW_MS))
    return { text: 'slow to start', icon: { name: 'watch', tone: 'warning' }, trouble: true };
  if (starting.length > 0) return { text: 'starting', icon: { name: 'loading~spin' } };

  const reason = status?.problem;
  const text = running > 1 ? `running for ${running} clients` : running > 0 ? 'running' : 'idle';
  if (reason) return { text, icon: { name: 'warning', tone: 'warning' }, reason };
  return {
    text,
    icon:
      running > 0
        ? { name: 'pass-filled', tone: 'good' }
        : { name: 'circle-large-outline', tone: 'muted' },
  };
}

export function describeCopy({ client, pid, state, since }: Copy): string {
  const doing = state.kind === 'signInNeeded' ? 'needs sign-in' : state.kind;
  const child = state.kind === 'running' && state.childPid ? `, pid ${state.childPid}` : '';
  return `For ${client ? `"${client}"` : `process ${pid}`}: ${doing} since ${formatTime(since)}${child}`;
}
