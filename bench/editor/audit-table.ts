import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homeAt } from '../../src/store/home.ts';
import { median } from '../measure.ts';
import { SERVER } from '../ours.ts';
import { megabytesOf } from '../session.ts';
import type { Stage } from '../stage.ts';
import { format, printHeading, printRow } from '../table.ts';
import { CALLS, fillAudit, RARE } from './audit-log.ts';

const ROUNDS = 3;
const NEWLINE = 0x0a;

const COMMANDS = [
  { about: 'the latest 50', args: [], lines: 1 + 50 },
  { about: 'a rare word', args: ['--text', RARE.word], lines: 1 + RARE.calls },
  { about: 'all as JSON', args: ['--json'], lines: CALLS },
].map((command) => ({ ...command, title: `toolgate audit, a million records, ${command.about}` }));

export async function runAuditTable(stage: Stage, filter: string): Promise<void> {
  const wanted = COMMANDS.filter(({ title }) => title.includes(filter));
  if (wanted.length === 0) return;
  const home = stage.makeHome({});
  fillAudit(homeAt(home));

  printHeading(['ms', 'Peak RSS MB']);
  for (const { title, args, lines } of wanted) {
    const runs = [];
    while (runs.length < ROUNDS) runs.push(await audit(home, args, lines));
    const figures = [runs.map(({ ms }) => ms), runs.map(({ peak }) => peak)];
    printRow([title, ...figures.map(median).map(format)]);
  }
}

async function audit(home: string, args: string[], expected: number) {
  const started = performance.now();
  const child = spawn(process.execPath, [SERVER, '--home', home, 'audit', ...args], {
    env: { HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let [lines, peak] = [0, 0];
  child.stdout.on('data', (chunk: Buffer) => {
    for (let at = 0; (at = chunk.indexOf(NEWLINE, at) + 1); ) lines++;
  });
  // The figure goes with the process, so the last one read stands for its peak.
  const watch = setInterval(() => (peak = Math.max(peak, megabytesOf(child.pid, 'VmHWM'))), 5);
  child.on('exit', () => clearInterval(watch));
  await once(child, 'close');
  if (lines !== expected) throw new Error(`toolgate audit ${args.join(' ')} gave ${lines} lines.`);
  return { ms: performance.now() - started, peak };
}
