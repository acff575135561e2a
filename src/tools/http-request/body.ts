import { type BodyForm, bodyFormOf, flatten, isFilePart } from '../../contract/http-input.ts';
import type { HttpRequest } from '../../net/http/message.ts';
import { invalid } from '../tool.ts';
import { toPairs, toText } from './fields.ts';

/** Adds the body in the form that Content-Type names. Text is never encoded a second time. */
export async function withBody(request: HttpRequest, body: unknown): Promise<HttpRequest> {
  const form = bodyFormOf(request.method, body, request.headers['content-type']);
  if (form.kind === 'none') return request;
  const { type, bytes } = await encode(form, body);
  return { ...request, headers: { ...request.headers, 'content-type': type }, body: bytes };
}

async function encode(form: Exclude<BodyForm, { kind: 'none' }>, body: unknown) {
  if (form.kind === 'multipart') return encodeMultipart(form.fields);
  const text =
    form.kind === 'form'
      ? new URLSearchParams(toPairs('body', form.fields)).toString()
      : toText('body', body);
  return { type: form.type, bytes: Buffer.from(text) };
}

async function encodeMultipart(fields: Record<string, unknown>) {
  const form = new FormData();
  for (const [name, value] of flatten(fields)) {
    if (isFilePart(value)) {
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
