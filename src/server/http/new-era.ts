import type { IncomingHttpHeaders } from 'node:http';
import {
  classifyInboundRequest,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  UnsupportedProtocolVersionError,
} from '@modelcontextprotocol/server';
import { isTooDeep, TOO_DEEP } from '../../contract/nesting.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { recordIn } from '../../schema/json-value.ts';
import { Refusal } from './refusal.ts';

/*
 * What 2026-07-28 asks of HTTP. Its headers repeat parts of the body for proxies to route on, so a
 * request whose headers say something else is refused.
 */

const REVISION = '2026-07-28';
const HEADER_MISMATCH = -32020;

/** The parameter that Mcp-Name repeats. */
const NAMED_BY = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tasks/cancel', 'taskId'],
]);

const ERROR_STATUS = new Map<unknown, number>([
  [ProtocolErrorCode.MethodNotFound, 404],
  [ProtocolErrorCode.MissingRequiredClientCapability, 400],
  [ProtocolErrorCode.UnsupportedProtocolVersion, 400],
]);

const ENCODED = /^=\?base64\?(.*)\?=$/;

export const headerOf = (headers: IncomingHttpHeaders, name: string) =>
  headers[name] as string | undefined;

const metaOf = (body: unknown) => isRecord(body) && isRecord(body.params) && body.params._meta;

function claimOf(body: unknown): unknown {
  const meta = metaOf(body);
  return isRecord(meta) ? meta[PROTOCOL_VERSION_META_KEY] : undefined;
}

export function isNewEra(headers: IncomingHttpHeaders, body: unknown): boolean {
  const claims = (message: unknown) => claimOf(message) !== undefined;
  const version = headerOf(headers, 'mcp-protocol-version') ?? '';
  return version >= REVISION || (Array.isArray(body) ? body.some(claims) : claims(body));
}

export function statusOfReply(reply: object): number {
  return ERROR_STATUS.get((reply as { error?: { code: number } }).error?.code) ?? 200;
}

/** Returns the request, or nothing for a message that needs no answer. */
export function checkMessage(headers: IncomingHttpHeaders, body: unknown) {
  if (isTooDeep(metaOf(body)))
    throw new Refusal(400, `params is ${TOO_DEEP}.`, { code: ProtocolErrorCode.InvalidParams });
  const version = headerOf(headers, 'mcp-protocol-version');
  const route = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: version,
    mcpMethodHeader: headerOf(headers, 'mcp-method'),
    body,
  });
  if (route.kind === 'reject') throw new Refusal(route.httpStatus, route.message, route);
  if (route.kind === 'legacy') {
    const message = `Send one request or notification of ${REVISION}, or use an older revision.`;
    throw new Refusal(400, message, { code: ProtocolErrorCode.InvalidRequest });
  }
  const requested = route.classification.revision ?? 'unknown';
  if (requested !== REVISION) {
    const error = new UnsupportedProtocolVersionError({ supported: [REVISION], requested });
    throw new Refusal(400, error.message, error);
  }
  if (route.messageKind !== 'request') return undefined;

  const request: JSONRPCRequest = route.message;
  expectHeader(headers, 'MCP-Protocol-Version', REVISION);
  expectHeader(headers, 'Mcp-Method', request.method);
  const name = request.params?.[NAMED_BY.get(request.method) ?? ''];
  if (typeof name === 'string') expectHeader(headers, 'Mcp-Name', name);
  return request;
}

export interface MirroredArgument {
  header: string;
  path: string[];
}

/** The arguments that a tool's schema marks with `x-mcp-header`. */
export function mirroredIn(schema: unknown, path: string[] = []): MirroredArgument[] {
  if (!isRecord(schema)) return [];
  const name = schema['x-mcp-header'];
  const own = typeof name === 'string' ? [{ header: `Mcp-Param-${name}`, path }] : [];
  const properties = Object.entries(recordIn(schema.properties));
  return [...own, ...properties.flatMap(([key, inner]) => mirroredIn(inner, [...path, key]))];
}

export function checkArguments(
  headers: IncomingHttpHeaders,
  mirrored: readonly MirroredArgument[],
  input: unknown,
): void {
  for (const { header, path } of mirrored) {
    const value = path.reduce((at, key) => (isRecord(at) ? at[key] : undefined), input);
    if (value !== undefined && value !== null) expectHeader(headers, header, value);
  }
}

function expectHeader(headers: IncomingHttpHeaders, name: string, value: unknown): void {
  const given = headerOf(headers, name.toLowerCase());
  const text = given && decode(given);
  const wanted = typeof value === 'string' ? value : JSON.stringify(value);
  if (text === wanted || (typeof value === 'number' && text && Number(text) === value)) return;
  const problem = given === undefined ? 'is missing' : 'does not match the body';
  throw new Refusal(400, `The ${name} header ${problem}.`, { code: HEADER_MISMATCH });
}

/** Undefined if the Base64 is not well formed. */
function decode(text: string): string | undefined {
  const encoded = ENCODED.exec(text)?.[1];
  if (encoded === undefined) return text;
  const bytes = Buffer.from(encoded, 'base64');
  return bytes.toString('base64') === encoded ? bytes.toString() : undefined;
}
