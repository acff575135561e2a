import { STDIO_CALLER } from '../../contract/caller.ts';
import { stringifyExactly } from '../../contract/exact-json.ts';
import { FAILURE_CODES, Failure } from '../../contract/failure.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { presenceIn } from '../../store/live.ts';
import { hostsItself } from '../../store/servers/nesting.ts';
import { processLog } from '../json-log.ts';
import { toCallResult } from '../replies.ts';
import { withEngine } from './engine.ts';
import { CLIENT_NAME, type Launch } from './launch.ts';
import { print } from './terminal.ts';

/** Takes the same path as a client's call. A second process would only double the time. */
export async function call(launch: Launch, tool: string, json: string): Promise<void> {
  const input = parseJson((json === '-' ? await readStdin() : json).trim());
  if (!isRecord(input)) {
    const example = `'{"host": "localhost", "port": 5432}'`;
    throw new Failure('INVALID_ARGUMENTS', `The arguments must be a JSON object, like ${example}.`);
  }
  if (hostsItself(launch.home, process.env)) {
    throw new Failure('FAILED', 'A hosted server cannot call the Toolgate that hosts it.');
  }

  try {
    const outcome = await run(launch, tool, input);
    if (outcome instanceof Failure) throw outcome;
    const { isError, structuredContent, ...result } = toCallResult(outcome);
    // A hosted server's tool may give no content, or no structured result.
    const content = result.content ?? [];
    if (isError) throw fromText(content[0]?.type === 'text' ? content[0].text : '');
    await print(stringifyExactly(structuredContent ?? { content }, 2));
  } finally {
    // Explicit, since a DNS query cannot be cancelled and would hold the process.
    setImmediate(() => process.stdout.write('', () => process.exit()));
  }
}

/** A signal still ends the process, but only once the call is audited and its programs are gone. */
async function run(launch: Launch, tool: string, input: object) {
  const cancel = new AbortController();
  let received: string | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(name, () => cancel.abort((received = name)));
  }
  processLog();
  const presence = presenceIn(launch.home);
  presence.announce({ kind: 'server', client: CLIENT_NAME, since: Date.now() });
  const caller = { ...STDIO_CALLER, profile: launch.profile };
  const request = { tool, arguments: input, client: CLIENT_NAME, caller, signal: cancel.signal };
  try {
    // A workflow in the background has answered, and is still running.
    return await withEngine(launch, (engine) => engine.call(request).finally(() => cancel.abort()));
  } finally {
    presence.withdraw();
    if (received) process.kill(process.pid, received);
  }
}

async function readStdin(): Promise<string> {
  return (await import('node:stream/consumers')).text(process.stdin);
}

/** The failure that a server's text stands for. */
export function fromText(message: string): Failure {
  const code = FAILURE_CODES.find((known) => message.startsWith(`${known}: `));
  return new Failure(code ?? 'FAILED', code ? message.slice(code.length + 2) : message);
}
