import { parseSelect } from '../shape/show.ts';
import type { ToolContext } from '../tool.ts';
import { operationIn } from './operation.ts';
import { present } from './present.ts';
import { type Endpoint, send } from './send.ts';

interface Asked {
  query: string;
  operation_name?: string;
  variables?: unknown;
  select?: string;
}

export async function runQuery(endpoint: Endpoint, asked: Asked, context: ToolContext) {
  const operation = operationIn(asked.query, asked.operation_name);
  const select = await parseSelect(asked.select);
  const result = await send(endpoint, operation, asked.variables, context);
  const label = [operation.kind, operation.name].filter(Boolean).join(' ');
  return present(result, { label, select }, context);
}
