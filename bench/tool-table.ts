import { settingsFor, type ToolCase, toolCases } from './cases.ts';
import { streamableClient } from './http-clients.ts';
import { latencyWithin } from './measure.ts';
import { type Ours, oursWith } from './ours.ts';
import { PORT, startService } from './service.ts';
import { openSession, type Session } from './session.ts';
import type { Stage } from './stage.ts';
import { format, printHeading, printRow } from './table.ts';

/* Every tool through every way in. */

type Call = Session['call'];

const CELL_MS = 1200;

export async function runToolTable(stage: Stage, filter: string): Promise<void> {
  const titleOf = ({ title }: ToolCase) => `tool ${title}, p50 ms`;
  const wanted = toolCases(stage).filter((each) => titleOf(each).includes(filter));
  if (wanted.length === 0) return;

  const ours = oursWith(stage, settingsFor(stage));
  const token = ours.command(['token', 'create', 'bench']);
  const stdio = await openSession(ours.launch());
  const http = await startService(ours.launch('serve', '--port', PORT), (pool) =>
    streamableClient(pool, token),
  );
  printHeading(['stdio', 'HTTP', 'toolgate call']);
  try {
    for (const each of wanted) {
      const figures = [];
      for (const call of [stdio.call, http.connected.call, byCommand(ours)]) {
        figures.push(await time(each, call));
      }
      printRow([titleOf(each), ...figures.map(format)]);
    }
  } finally {
    await Promise.all([stdio.close(), http.close()]);
  }
}

async function time({ call: given, expected, handleFrom }: ToolCase, call: Call) {
  const handle = handleFrom && (await call(handleFrom, '')).structuredContent?.handle;
  const whole = { name: given.name, arguments: { handle, ...given.arguments } };
  return latencyWithin(CELL_MS, () => call(whole, expected));
}

function byCommand({ command }: Ours): Call {
  return async ({ name, arguments: input }, expected) => {
    const text = command(['call', name, '-'], JSON.stringify(input));
    if (!text.includes(expected)) throw new Error(`${name}: ${text.slice(0, 300)}`);
    return { content: [{ text }], structuredContent: JSON.parse(text) };
  };
}
