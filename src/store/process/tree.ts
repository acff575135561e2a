import { type ChildProcessByStdio, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import spawnInCmd from 'cross-spawn';
import { codeOf, messageOf } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import { systemProgram } from './environment.ts';
import { groupsUnder } from './groups.ts';
import { isBatchFile, locateProgram, type Whereabouts } from './locate.ts';
import { startWarden } from './warden.ts';

export interface Launch extends Whereabouts {
  args: readonly string[];
  stderr?: 'pipe' | 'ignore';
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

type Child = ChildProcessByStdio<Writable, Readable, Readable | null>;

/** A program and all that it starts. Until it is ended or released, it ends when we do. */
export interface ProcessTree {
  child: Child;
  /** The program itself has ended. What it started may go on, and hold its pipes open. */
  exited: Promise<Exit>;
  /** It has ended, and its output has been read to the end. */
  closed: Promise<Exit>;
  /** Notes its descendants now, before it is asked in some other way to end and they lose their parent. */
  trace(this: void): void;
  /** Asks the tree to end, and kills what is left once its pipes close or `graceMs` has passed. */
  stop(this: void, graceMs: number): Promise<void>;
  /** Call this or `release` soon after the program ends, while its id is still its own. */
  kill(this: void): void;
  /** Leaves alone whatever still runs, such as an agent that a password manager started. */
  release(this: void): void;
}

const WINDOWS = process.platform === 'win32';

/** What kills each tree, and its first process group. */
const living = new Map<() => void, number>();
process.on('exit', () => {
  for (const kill of living.keys()) kill();
});
const warden = lazy(() => (WINDOWS ? undefined : startWarden()));
const tellWarden = () => warden()?.([...living.values()]);

/** Starts a program with no shell. The message of a rejection completes a sentence about it. */
export async function startTree(launch: Launch): Promise<ProcessTree> {
  const { args, cwd, env, stderr = 'pipe' } = launch;
  const program = locateProgram(launch);
  // Some clients do not pass this on, and cross-spawn would then look for cmd.exe in `cwd`.
  if (WINDOWS) process.env.COMSPEC ??= systemProgram('cmd.exe', process.env);
  // cross-spawn would also give cmd.exe a program that it cannot `stat`, such as a Store app.
  const start = isBatchFile(program, process.platform) ? spawnInCmd : spawn;
  // It starts first, so that a program is unknown to it only for an instant.
  warden();
  try {
    const child = start(program, args, {
      cwd,
      env,
      stdio: ['pipe', 'pipe', stderr],
      detached: !WINDOWS,
      windowsHide: true,
    });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    return treeOf(child as Child, child.pid);
  } catch (error) {
    throw new Error(`could not be started (${codeOf(error) ?? messageOf(error)})`, {
      cause: error,
    });
  }
}

function treeOf(child: Child, pid: number): ProcessTree {
  const ending = (event: 'exit' | 'close') =>
    new Promise<Exit>((resolve) =>
      child.once(event, () => resolve({ code: child.exitCode, signal: child.signalCode })),
    );
  const [exited, closed] = [ending('exit'), ending('close')];
  let groups = [pid];

  function send(signal: NodeJS.Signals): void {
    if (!living.has(kill)) return;
    if (WINDOWS) {
      // Once it has ended, its id may be another program's.
      if (child.exitCode !== null || child.signalCode !== null) return;
      spawnSync(systemProgram('taskkill.exe', process.env), ['/pid', `${pid}`, '/t', '/f'], {
        windowsHide: true,
      });
      return;
    }
    trace();
    groups = groups.filter((group) => signalGroup(group, signal));
    if (groups.length === 0) release();
  }

  /** Remembered, since a child whose parent obeys the first signal can no longer be traced. */
  function trace(): void {
    if (WINDOWS || !living.has(kill)) return;
    // Only Linux tells what an empty group has left, so others are spared a run of `ps` at each end.
    const isTraceable = process.platform === 'linux' || groups.some((id) => signalGroup(id, 0));
    if (isTraceable) groups = [...groupsUnder(groups)];
  }

  function release(): void {
    if (living.delete(kill)) tellWarden();
  }

  function kill(): void {
    send('SIGKILL');
    release();
  }

  async function stop(graceMs: number): Promise<void> {
    send('SIGTERM');
    await settledWithin(graceMs, closed);
    kill();
  }

  living.set(kill, pid);
  tellWarden();
  // A program need not read its input.
  child.stdin.on('error', () => {});
  return { child, exited, closed, trace, stop, kill, release };
}

/** Waits for `work`, but no longer than `ms`. */
export function settledWithin(ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    void work.finally(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/** False if nothing is left in the group that we may signal. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
