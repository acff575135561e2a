import { formatFault } from '../../authoring/review.ts';
import { brokenSettings } from '../../engine/parts.ts';
import type { Launch } from './client.ts';
import { inspect } from './inspect.ts';
import { plain, print, printTable } from './terminal.ts';

export async function tools({ home, roots }: Launch, json: boolean): Promise<void> {
  const status = await inspect(home, roots);
  if (status.problems.length > 0) throw brokenSettings(home, status.problems);

  const anyOwn = status.tools.some(({ source }) => source);
  const rows = status.tools.map(({ name, enabled, rateLimit, inputSchema, source }) => [
    name,
    enabled ? 'on' : 'off',
    rateLimit,
    ...(anyOwn ? [source ?? 'built in'] : []),
    Object.keys(inputSchema.properties)
      .map((key) => (inputSchema.required?.includes(key) ? key : `[${key}]`))
      .join(' '),
  ]);
  const heading = ['TOOL', 'STATE', 'LIMIT', ...(anyOwn ? ['DEFINED IN'] : []), 'ARGUMENTS'];
  await (json ? print(JSON.stringify(status.tools, null, 2)) : printTable([heading, ...rows]));

  const { files, faults } = status.ownTools;
  const notes = [
    ...files
      .filter(({ approved }) => !approved)
      .map(({ path }) => `${path} waits for approval. Run "toolgate tools approve" on it.`),
    ...faults.map(formatFault),
  ];
  for (const note of notes) {
    if (json) process.stderr.write(`${plain(note)}\n`);
    else await print(plain(note));
  }
}
