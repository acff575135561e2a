import { STATUS_CODES } from 'node:http';
import type { ToolListing } from '../../contract/messages.ts';
import { dotted, formatDuration } from '../../contract/text.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { type Facts, indentIfJson, type Report } from './report.ts';

type Result = Record<string, unknown>;

export function tcpSentence({ status, message, latency_ms }: Result): string {
  const connected = status === 'SUCCESS' && typeof latency_ms === 'number';
  const timing = connected ? ` Connected in ${formatDuration(latency_ms)}.` : '';
  return `${String(status)}: ${String(message)}${timing}`;
}

export function httpReport(method: string, result: Result): Report {
  const { url, status, cache, cache_reason, age, timing, redirects, headers, body } = result;
  const address = String(url);
  return {
    name: `${method} ${URL.canParse(address) ? new URL(address).host : 'response'}`,
    heading: `${method} ${address}`,
    facts: {
      Status: `${String(status)} ${STATUS_CODES[String(status)] ?? ''}`,
      Cache: dotted(
        String(cache),
        typeof age === 'number' && `${age} s old`,
        typeof cache_reason === 'string' && cache_reason,
      ),
      Timing: isRecord(timing) ? describeTiming(timing) : undefined,
      Redirects: Array.isArray(redirects) && redirects.length > 0 ? asText(redirects) : undefined,
      Truncated: result.truncated
        ? asText(result.cut ?? 'only the start of the body is shown')
        : undefined,
    },
    sections: [
      { title: 'Headers', content: isRecord(headers) ? factsOf(headers) : {} },
      { title: 'Body', content: typeof body === 'string' ? indentIfJson(body) : '' },
    ],
  };
}

export function schemaReport(tool: ToolListing): Report {
  return {
    name: `${tool.name} schema`,
    heading: dotted(tool.name, tool.title),
    facts: factsOf(tool.annotations),
    sections: [
      { title: 'Description', content: tool.description },
      { title: 'Input schema', content: asJson(tool.inputSchema) },
      { title: 'Output schema', content: asJson(tool.outputSchema) },
    ],
  };
}

function describeTiming(timing: Result): string {
  const phases = Object.entries(timing).map(
    ([phase, ms]) =>
      typeof ms === 'number' &&
      `${phase.replace(/_ms$/, '').replaceAll('_', ' ')} ${formatDuration(ms)}`,
  );
  return dotted(...phases);
}

function factsOf(values: Result): Facts {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, asText(value)]));
}

function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map(asText).join(', ');
  return isRecord(value) ? Object.values(value).map(asText).join(' ') : String(value);
}

function asJson(value: unknown): string {
  return JSON.stringify(value ?? {}, null, 2);
}
