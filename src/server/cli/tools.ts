import { brokenSettings } from '../../engine/parts.ts';
import type { Home } from '../../store/home.ts';
import { inspect } from './inspect.ts';
import { print, printTable } from './terminal.ts';

export async function tools(home: Home, json: boolean): Promise<void> {
  const status = await inspect(home);
  if (status.problems.length > 0) throw brokenSettings(home, status.problems);
  if (json) return print(JSON.stringify(status.tools, null, 2));

  const rows = status.tools.map(({ name, enabled, rateLimit, inputSchema }) => [
    name,
    enabled ? 'on' : 'off',
    rateLimit,
    Object.keys(inputSchema.properties)
      .map((key) => (inputSchema.required?.includes(key) ? key : `[${key}]`))
      .join(' '),
  ]);
  await printTable([['TOOL', 'STATE', 'LIMIT', 'ARGUMENTS'], ...rows]);
}
