import type { HttpRequest } from '../../net/http/message.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { invalid } from '../tool.ts';
import { flatten, toPairs, toText } from './fields.ts';

/** Adds the body in the form that Content-Type names. Text is never encoded a second time. */
export async function withBody(request: HttpRequest, body: unknown): Promise<HttpRequest> {
  if (body === undefined || body === '') return request;
  // Models fill in every argument, and CDNs refuse a GET that has a body.
  const isBlank = body === '{}' || (isRecord(body) && Object.keys(body).length === 0);
  if (isBlank && (request.method === 'GET' || request.method === 'HEAD')) return request;
  const stated = request.headers['content-type'];
  const { type, bytes } = await encode(body, stated);
  return { ...request, headers: { ...request.headers, 'content-type': type }, body: bytes };
}

async function encode(body: unknown, stated?: string): Promise<{ type: string; bytes: Buffer }> {
  // Some clients can only send a string here, so the fields of a form may come as JSON.
  const value =
    typeof body === 'string' && /^\s*[[{]/.test(body) ? (parseJson(body) ?? body) : body;
  const type =
    stated ?? (typeof value === 'string' ? 'text/plain; charset=utf-8' : 'application/json');

  if (isRecord(value) && /^multipart\/form-data/i.test(type)) return encodeMultipart(value);
  if (isRecord(value) && /^application\/x-www-form-urlencoded/i.test(type)) {
    return { type, bytes: Buffer.from(new URLSearchParams(toPairs('body', value)).toString()) };
  }
  return { type, bytes: Buffer.from(toText('body', body)) };
}

async function encodeMultipart(fields: Record<string, unknown>) {
  const form = new FormData();
  for (const [name, value] of flatten(fields)) {
    if (isRecord(value) && typeof value.filename === 'string') {
      form.append(name, toBlob(name, value), value.filename);
    } else {
      form.append(name, toText(`body.${name}`, value));
    }
  }
  const encoded = new Response(form);
  return {
    type: encoded.headers.get('content-type') ?? '',
    bytes: Buffer.from(await encoded.arrayBuffer()),
  };
}

function toBlob(name: string, { content, base64, type }: Record<string, unknown>): Blob {
  const options = { type: typeof type === 'string' ? type : undefined };
  if (typeof content === 'string') return new Blob([content], options);
  if (typeof base64 === 'string' && /^[\w+/\s-]*=?=?\s*$/.test(base64)) {
    return new Blob([Buffer.from(base64, 'base64')], options);
  }
  throw invalid(
    `body.${name} is a file, so it needs its text in content or valid base64 in base64.`,
  );
}
