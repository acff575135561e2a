import type { Memento } from 'vscode';
import { MASK, redactText } from '../../policy/redact.ts';
import { CUT, redactArguments } from '../../policy/redact-arguments.ts';
import type { Arguments, Ending, PastRun } from '../../webview/run/protocol.ts';
import { type Observable, observable } from '../observable.ts';

const KEY = 'runs.v1';
export const MAX_RUNS = 50;

export interface History extends Observable<PastRun[]> {
  add(tool: string, args: Arguments, ending: Ending): Promise<void>;
  clear(): Promise<void>;
}

/** The user's own runs, newest first. The editor shares the storage between windows. */
export function runHistory(
  storage: Pick<Memento, 'get' | 'update'>,
  isSecretName: (name: string) => boolean,
): History {
  const changes = observable<PastRun[]>([]);
  const read = () => storage.get<PastRun[]>(KEY, []);

  async function write(runs: PastRun[]): Promise<void> {
    await storage.update(KEY, runs);
    changes.set(runs);
  }

  return {
    get value() {
      return read();
    },
    onChange: (listener) => changes.onChange(listener),
    add(tool, args, { tone, line }) {
      const { secret } = args;
      const kept = {
        ...(redactArguments(args) as Arguments),
        // The name of a stored secret is no secret. Anything else in its place may be one.
        ...(typeof secret === 'string' && isSecretName(secret) && { secret }),
      };
      const when = { id: crypto.randomUUID(), time: Date.now() };
      const run = { ...when, tool, arguments: kept, tone, line: redactText(line) };
      return write([run, ...read()].slice(0, MAX_RUNS));
    },
    clear: () => write([]),
  };
}

/** The marks that redaction left in these arguments, each in place of a value or the end of one. */
export function marksIn(args: Arguments): string[] {
  const json = JSON.stringify(args);
  const cuts = json.match(new RegExp(`${CUT} \\(\\d+ characters\\)(?=")|(?<=")${CUT}(?=")`, 'g'));
  return [...new Set([...(json.includes(MASK) ? [MASK] : []), ...(cuts ?? [])])];
}
