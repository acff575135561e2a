import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from './home.ts';

/** The entry of a server whose tool `say` sends the members that it is given. `tools` are JSON. */
export function verbatim(...tools: string[]) {
  const file = join(scratchDirectory(), 'tools.json');
  writeFileSync(file, `[${['{"name":"say","inputSchema":{"type":"object"}}', ...tools].join()}]`);
  return {
    command: process.execPath,
    args: [join(import.meta.dirname, 'verbatim-server.mjs'), file],
  };
}

export const answer = (result = '{"content":[]}') => `"id":$ID,"result":${result}`;

export const progress = (members) =>
  `"method":"notifications/progress","params":{"progressToken":$ID,${members}}`;

export const logged = (data) =>
  `"method":"notifications/message","params":{"level":"info","data":${data}}`;

/** The parameters of a tools/call to that server, hosted under the key `v`. */
export const saying = (...lines: string[]) => ({ name: 'v_say', arguments: { lines } });
