import { formatFault } from '../../authoring/review.ts';
import { brokenSettings } from '../../engine/parts.ts';
import { profileOf } from '../../policy/profiles.ts';
import { configIn, inspectListed } from './inspect.ts';
import type { Launch } from './launch.ts';
import { plain, print, printTable } from './terminal.ts';

export async function tools(launch: Launch, json: boolean): Promise<void> {
  const { home, profile } = launch;
  const status = await inspectListed(launch);
  if (status.problems.length > 0) throw brokenSettings(home, status.problems);

  const config = await configIn(home);
  const offered = status.tools.filter(profileOf(config, { profile }).hasTool);
  const anyOwn = offered.some(({ source, server }) => source ?? server);
  const rows = offered.map(({ name, rateLimit, inputSchema, source, server }) => [
    name,
    config.tools[name] ?? 'on',
    rateLimit,
    ...(anyOwn ? [source ?? (server ? `servers.${server}` : 'built in')] : []),
    Object.keys(inputSchema.properties)
      .map((key) => (inputSchema.required?.includes(key) ? key : `[${key}]`))
      .join(' '),
  ]);
  const heading = ['TOOL', 'STATE', 'LIMIT', ...(anyOwn ? ['DEFINED IN'] : []), 'ARGUMENTS'];
  await (json ? print(JSON.stringify(offered, null, 2)) : printTable([heading, ...rows]));

  const { files, faults } = status.ownTools;
  const notes = [
    ...files
      .filter(({ approved }) => !approved)
      .map(({ path }) => `${path} waits for approval. Run "toolgate tools approve" on it.`),
    ...faults.map(formatFault),
    ...Object.entries(status.servers).flatMap(
      ([key, { listed, problem }]) =>
        problem ?? (listed ? [] : `The server ${key} has not been listed.`),
    ),
  ];
  for (const note of notes) {
    if (json) process.stderr.write(`${plain(note)}\n`);
    else await print(plain(note));
  }
}
