import type { Pool } from 'undici';
import { splitLines } from '../src/contract/line-splitter.ts';
import { openClient, type Receive } from './session.ts';

const JSON_TYPE = { 'content-type': 'application/json' };

const dataIn = (line: string) => (line.startsWith('data:') ? line.slice(5).trim() : '');

/** Streamable HTTP with a session: each reply comes in the response to its POST. */
export function streamableClient(pool: Pool, token: string) {
  const headers: Record<string, string> = {
    ...JSON_TYPE,
    accept: 'application/json, text/event-stream',
    authorization: `Bearer ${token}`,
  };

  async function post(body: string, receive: Receive): Promise<void> {
    const response = await pool.request({ path: '/mcp', method: 'POST', headers, body });
    const text = await response.body.text();
    if (response.statusCode >= 300) throw new Error(`${response.statusCode}: ${text}`);
    headers['mcp-session-id'] ??= String(response.headers['mcp-session-id']);
    for (const json of text.startsWith('{') ? [text] : text.split('\n').map(dataIn)) {
      if (json) receive(json);
    }
  }
  return openClient((receive, fail) => (json) => post(json, receive).catch(fail));
}

/** Legacy SSE: every reply comes on one stream, whose first event says where to post. */
export async function sseClient(pool: Pool) {
  const stream = (await pool.request({ path: '/mcp', method: 'GET' })).body;
  let onData: Receive;
  const lines = splitLines(Infinity, {
    line(line) {
      const data = dataIn(line);
      if (data) onData(data);
    },
    overflow() {},
  });
  const path = await new Promise<string>((resolve, reject) => {
    onData = resolve;
    stream.on('data', (chunk: Buffer) => lines.write(chunk)).on('error', reject);
  });
  return openClient((receive, fail) => {
    onData = receive;
    stream.on('close', () => fail('the stream ended'));
    return (body) =>
      pool
        .request({ path, method: 'POST', headers: JSON_TYPE, body })
        .then((response) => response.body.dump(), fail);
  });
}
