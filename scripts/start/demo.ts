import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const SERVER = join(import.meta.dirname, '../../dist/toolgate.js');

/** The built server under a real MCP client, with a home and a sample service of its own. */
export async function runDemo(): Promise<void> {
  let requests = 0;
  const service = createServer((_request, response) => {
    requests++;
    response.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'max-age=60' });
    response.end('{"orders":[{"id":1,"state":"shipped"}]}');
  });
  await once(service.listen(0, '127.0.0.1'), 'listening');
  const { port } = service.address() as AddressInfo;
  const origin = `http://127.0.0.1:${port}`;

  const home = mkdtempSync(join(tmpdir(), 'toolgate-demo-'));
  const rule = `GET ${origin}/orders`;
  writeFileSync(join(home, 'config.json'), JSON.stringify({ network: { allow: [rule] } }));
  console.log(`A sample service is at ${origin}. The only allow rule is "${rule}".`);

  const client = new Client({ name: 'demo-agent', version: '1.0.0' });
  const args = [SERVER, '--home', home];

  async function show(
    title: string,
    name: string,
    input: Record<string, unknown>,
    fields: string[] = [],
  ) {
    console.log(`\n${title}\n  > ${name} ${JSON.stringify(input)}`);
    const { content, structuredContent } = await client.callTool({ name, arguments: input });
    const failure = content[0]?.type === 'text' ? content[0].text : '';
    console.log(`  < ${structuredContent ? JSON.stringify(structuredContent, fields) : failure}`);
  }

  try {
    const env = { HOME: home, USERPROFILE: home };
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }),
    );
    const orders = { url: `${origin}/orders` };
    await show('1. A port check', 'tcp_connect', { host: '127.0.0.1', port }, [
      'status',
      'message',
      'latency_ms',
    ]);
    await show('2. A request: a cache miss', 'http_request', orders, ['status', 'cache', 'body']);
    await show('3. The same again: a cache hit', 'http_request', orders, [
      'status',
      'cache',
      'body',
    ]);
    await show('4. A refusal', 'http_request', { ...orders, method: 'DELETE' });
    console.log(`\nRequests that reached the service: ${requests}\n\n5. The audit trail\n`);
    execFileSync(process.execPath, [...args, 'audit'], { stdio: 'inherit' });
  } finally {
    await client.close();
    service.close();
    rmSync(home, { recursive: true, force: true });
  }
}
