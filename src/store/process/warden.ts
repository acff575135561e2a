import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/*
 * A process that gets SIGKILL can end nothing that it started. So a shell waits beside it, in a
 * session of its own, and is sent a line of process groups whenever they change. Its input ends
 * when we do, however we die, and it then ends the groups of the last line.
 */

const SCRIPT = `
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
kill -TERM $groups
sleep 1
kill -KILL $groups`;

/** Not for Windows. Gives a function that sets the groups which must not outlive this process. */
export function startWarden(): (groups: readonly number[]) => void {
  const warden = spawn('/bin/sh', ['-c', SCRIPT, 'toolgate-warden'], {
    cwd: '/',
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  // A container may have no shell. Its processes end with its first one anyway.
  warden.on('error', () => {}).unref();
  const input = warden.stdin as Socket | undefined;
  input?.on('error', () => {}).unref();
  return (groups) => void input?.write(`${groups.map((group) => -group).join(' ')}\n`);
}
