import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { nameDrafts } from '../../src/authoring/candidates.ts';
import { renderToolFile } from '../../src/authoring/tool-file.ts';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import { allowing, startEngine } from './engine.ts';
import { scratchDirectory } from './home.ts';
import { startOrigin } from './origin.ts';

export const SECRET = 'value-of-the-secret';

export function named({ drafts }, more = {}) {
  const builtIn = BUILT_IN_TOOLS.map(({ name }) => name);
  return nameDrafts(drafts, { stem: 'api', builtIn, own: [], secrets: {}, ...more });
}

/** Writes the tools that `convert` makes for a loopback origin, and loads them in a real engine. */
export async function imported(convert) {
  const origin = await startOrigin();
  const converted = convert(origin);
  const { candidates, secrets } = named(converted);
  const file = join(scratchDirectory(), 'tools.yaml');
  writeFileSync(file, renderToolFile(candidates, 'the test', 'yaml'));

  const fromEnv = Object.entries(secrets).map(([name, setting]) => [
    name,
    { ...setting, ...(setting.user === '' && { user: 'ann' }), env: 'SECRET' },
  ]);
  const config = { ...allowing(origin), toolFiles: [file], secrets: Object.fromEntries(fromEnv) };
  const { engine, call } = startEngine(config, { env: { SECRET } });
  const { problems, ownTools, tools } = await engine.status();
  expect([...problems, ...ownTools.faults]).toEqual([]);

  return {
    ...converted,
    candidates,
    secrets,
    origin,
    text: readFileSync(file, 'utf8'),
    inputsOf: (name) => tools.find((tool) => tool.name === name).inputSchema,
    /** What reached the origin. */
    async send(tool, input = {}) {
      await call(tool, input);
      return origin.requests.at(-1);
    },
  };
}
