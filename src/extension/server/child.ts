import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { LOG_LEVELS, type Log } from '../log.ts';
import type { Launch } from './launch.ts';

export interface Child {
  pid: number | undefined;
  stdin: Writable;
  stdout: Readable;
  /** Settles when the process has gone, with how: "exited with code 1". */
  ended: Promise<string>;
  /** Ends input, then signals, more firmly each time, until the process has gone. */
  end(): Promise<void>;
}

const GRACE_MS = 1500;
/** What the runtime and the network need. The rest of the editor's environment may hold secrets. */
const PASSED_ON =
  /^((https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|LD_LIBRARY_PATH|TMPDIR|LANG|TZ)$/i;

/**
 * The server exits when its input ends, and the system ends that input when this process dies in
 * any way. That, and no clean-up code, is why a killed editor leaves no orphan.
 */
export function spawnChild({ command, args, env }: Launch, log: Log): Child {
  const passedOn = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
  const child = spawn(command, args, {
    cwd: homedir(),
    env: { ...getDefaultEnvironment(), ...Object.fromEntries(passedOn), ...env },
    windowsHide: true,
  });
  // A write to a dead process fails, and `ended` says why.
  child.stdin.on('error', () => undefined);

  let outOfMemory = false;
  createInterface({ input: child.stderr }).on('line', (line) => {
    outOfMemory ||= /^FATAL ERROR:.*out of memory/.test(line);
    relay(line, log);
  });

  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(`could not be run (${error.message})`));
    child.on('exit', (code, signal) => {
      if (outOfMemory) resolve('ran out of memory (see toolgate.editor.memoryMegabytes)');
      else resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`);
    });
  });

  return {
    pid: child.pid,
    stdin: child.stdin,
    stdout: child.stdout,
    ended,
    async end() {
      child.stdin.end();
      const timers = (['SIGTERM', 'SIGKILL'] as const).map((signal, stage) =>
        setTimeout(() => child.kill(signal), (stage + 1) * GRACE_MS),
      );
      await ended;
      for (const timer of timers) clearTimeout(timer);
    },
  };
}

/** The server logs JSON lines. Anything else is the runtime's own, such as a stack trace. */
function relay(line: string, log: Log): void {
  const record = parseJson(line);
  if (!isRecord(record) || !('message' in record))
    return line.trim() ? log.warn(`[server] ${line}`) : undefined;
  const { time: _time, level, message, ...facts } = record;
  const detail = Object.keys(facts).length > 0 ? ` ${JSON.stringify(facts)}` : '';
  const known = LOG_LEVELS.find((name) => name === level) ?? 'info';
  log[known](`[server] ${String(message)}${detail}`);
}
