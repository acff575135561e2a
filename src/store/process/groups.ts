import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface Listed {
  pid: number;
  parent: number;
  group: number;
  /** Linux tells it. It traces a process whose parent has gone. */
  session?: number;
}

/**
 * The process groups `known`, and those that their members have started. `timeout`, shells with job
 * control and test runners put their children in new groups, which a signal to the first would miss.
 */
export function groupsUnder(known: Iterable<number>, processes = listProcesses()): Set<number> {
  const groups = new Set(known);
  const groupOf = new Map(processes.map(({ pid, group }) => [pid, group]));
  // A set's iterator also visits what is added on the way.
  for (const visited of groups) {
    for (const { parent, group, session } of processes) {
      if (groupOf.get(parent) === visited || session === visited) groups.add(group);
    }
  }
  return groups;
}

/** Synchronous, since it is needed while the server exits. */
export function listProcesses(platform = process.platform): Listed[] {
  return (platform === 'linux' ? fromProc() : fromPs()).flatMap((line) => {
    const [pid = 0, parent = 0, group = 0, session] = line.trim().split(/\s+/, 4).map(Number);
    // To kill(2), group 0 is our own and group 1 is every process.
    return group > 1 ? { pid, parent, group, session } : [];
  });
}

/** Containers often have no `ps`. */
function fromProc(): string[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        // Drops the name, which may hold any character, and the state.
        return readFileSync(`/proc/${pid}/stat`, 'latin1').replace(/\(.*\) \S/s, '');
      } catch {
        return []; // It has just ended.
      }
    });
}

function fromPs(): string[] {
  const columns = ['pid=', 'ppid=', 'pgid='].flatMap((column) => ['-o', column]);
  return spawnSync('/bin/ps', ['-A', ...columns], { encoding: 'utf8' }).stdout?.split('\n') ?? [];
}
