import { text } from 'node:stream/consumers';
import { FAILURE_CODES, Failure, messageOf } from '../../contract/failure.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { type Launch, withClient } from './client.ts';
import { print } from './terminal.ts';

/** Longer than any deadline of the server's, which gives the better message. */
const CLIENT_TIMEOUT_MS = 700_000;

export async function call(launch: Launch, name: string, json: string): Promise<void> {
  const input = parseJson((json === '-' ? await text(process.stdin) : json).trim());
  if (!isRecord(input)) {
    const example = `'{"host": "localhost", "port": 5432}'`;
    throw new Failure('INVALID_ARGUMENTS', `The arguments must be a JSON object, like ${example}.`);
  }
  const result = await withClient(launch, (client) =>
    client.callTool({ name, arguments: input }, { timeout: CLIENT_TIMEOUT_MS }),
  ).catch((error: unknown) => {
    throw fromText(messageOf(error));
  });

  const [first] = result.content;
  if (result.isError) throw fromText(first?.type === 'text' ? first.text : '');
  // A hosted server's tool may have no structured result.
  await print(JSON.stringify(result.structuredContent ?? { content: result.content }, null, 2));
}

export function fromText(message: string): Failure {
  const code = FAILURE_CODES.find((known) => message.startsWith(`${known}: `));
  return new Failure(code ?? 'FAILED', code ? message.slice(code.length + 2) : message);
}
