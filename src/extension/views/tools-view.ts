import type { Config } from '../../config/schema.ts';
import type { ServerStatus } from '../../contract/messages.ts';
import { dotted, formatCount, formatDuration } from '../../contract/text.ts';
import { type ObjectSchema, typesOf } from '../../schema/json-schema.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import { callFigures } from '../activity/figures.ts';
import { attentionRows, definitionRows, fileRows, sourceName } from '../own-tools/rows.ts';
import { withPort } from '../server/port-rows.ts';
import { describeServer, type Health, isPaused, problemsOf } from './health.ts';
import { type Content, coverage, type Row } from './row.ts';

const PAUSED: Row = {
  id: 'paused',
  label: 'All tools are paused',
  description: 'select to resume',
  icon: { name: 'debug-pause', tone: 'warning' },
  command: 'toolgate.resume',
};

export function toolsContent(health: Health, calls: readonly AuditedCall[]): Content {
  // Those of hosted servers are in the Servers view.
  const listed = (health.status?.tools ?? []).filter(({ server }) => server === undefined);
  const tools = listed.map((tool) =>
    toolRow(
      tool,
      health.published?.config,
      calls.filter((call) => call.tool_name === tool.name),
    ),
  );
  const own = health.status?.ownTools ?? { files: [], faults: [] };
  return {
    rows: [
      ...withPort(serverRow(health), health),
      ...(isPaused(health) ? [PAUSED] : []),
      ...problemsOf(health).map(problemRow),
      ...attentionRows(own),
      ...tools,
      ...fileRows(own),
    ],
    description: coverage(calls),
  };
}

function serverRow(health: Health): Row {
  const { label, detail, icon } = describeServer(health);
  const context = `server:${health.state.kind}`;
  return { id: 'server', label, description: detail, tooltip: [label, detail], icon, context };
}

function problemRow(problem: string, index: number): Row {
  return {
    id: `problem ${index}`,
    label: 'Fix settings',
    description: problem,
    tooltip: [problem],
    icon: { name: 'warning', tone: 'warning' },
    command: 'toolgate.openSettings',
  };
}

function toolRow(
  tool: ServerStatus['tools'][number],
  config: Config | undefined,
  calls: AuditedCall[],
): Row {
  // The settings outrank the status, which stands still while the server is stopped.
  const enabled = config ? config.tools[tool.name] !== 'off' : tool.enabled;
  const limit = config?.rateLimits[tool.name] ?? tool.rateLimit;
  const { calls: count, errors, refused, latency } = callFigures(calls);
  const subject = { kind: 'tool', tool } as const;

  return {
    id: `tool ${tool.name}`,
    label: tool.name,
    description: dotted(
      tool.source && sourceName(tool.source),
      !enabled && 'off',
      config?.tools[tool.name] === 'ask' && 'asks every time',
      formatCount(count, 'call'),
      errors > 0 && formatCount(errors, 'error'),
      refused > 0 && `${refused} refused`,
      latency && formatDuration(latency.median),
    ),
    tooltip: [tool.title, tool.description],
    context: `tool:${tool.name}${tool.source ? ':own' : ''}`,
    checked: enabled,
    subject,
    children: [
      ...definitionRows(tool),
      {
        id: 'calls',
        label: 'Calls',
        description: dotted(`${count}`, formatCount(errors, 'error'), `${refused} refused`),
        icon: { name: 'pulse' },
      },
      {
        id: 'latency',
        label: 'Latency',
        description: latency
          ? `median ${formatDuration(latency.median)} · p95 ${formatDuration(latency.p95)}`
          : 'no successful call yet',
        icon: { name: 'watch' },
      },
      {
        id: 'limit',
        label: 'Rate limit',
        description: limit === 'off' ? 'none' : `${limit} across all clients`,
        icon: { name: 'dashboard' },
      },
      {
        id: 'schema',
        label: 'Schema',
        description: formatCount(Object.keys(tool.inputSchema.properties).length, 'argument'),
        icon: { name: 'json' },
        context: 'schema',
        subject,
        children: argumentRows(tool.inputSchema),
      },
    ],
  };
}

function argumentRows({ properties, required }: ObjectSchema): Row[] {
  return Object.entries(properties).map(([name, schema]) => ({
    id: name,
    label: name,
    description: dotted(typesOf(schema).join(' | '), required?.includes(name) && 'required'),
    tooltip: [name, schema.description],
    icon: { name: 'symbol-field' },
  }));
}
