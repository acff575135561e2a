// An MCP server to host in tests. Its options make it misbehave as real ones do.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

const flag = { type: 'boolean' };
const { values: options } = parseArgs({
  allowPositionals: true,
  options: {
    era: { type: 'string', default: 'both' },
    /** A file to which it adds its process id, and that of any child. */
    pids: { type: 'string' },
    /** Milliseconds before it reads its input. */
    delay: { type: 'string', default: '0' },
    /** At the probe for the new era: `exit` or `ignore`. */
    probe: { type: 'string' },
    banner: flag,
    /** Outlives the end of input and SIGTERM, as does a child in a session of its own. */
    stubborn: flag,
    /** Lists malformed tools and prompts too. */
    sloppy: flag,
    conformance: flag,
  },
});

const record = (pid) => options.pids && appendFileSync(options.pids, `${pid}\n`);
record(process.pid);
if (options.banner) process.stdout.write('Fixture 1.0 is ready\n{"level":"info"}\nno newline: ');
if (options.stubborn) {
  const script = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 60_000);";
  record(spawn(process.execPath, ['-e', script], { detached: true, stdio: 'ignore' }).pid);
  process.on('SIGTERM', () => {});
  setTimeout(() => process.exit(), 60_000);
} else {
  process.stdin.on('end', () => process.exit());
}

const input = new PassThrough();
process.stdin.on('data', (chunk) => {
  if (!options.probe || !chunk.includes('server/discover')) input.write(chunk);
  else if (options.probe === 'exit') process.exit(1);
});

const { serveStdio, StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
const { createServer } = await import('./server.mjs');
const { offer } = await import(options.conformance ? './conformance.mjs' : './everyday.mjs');
if (options.sloppy) {
  offer.tools.union = { inputSchema: { oneOf: [{ type: 'object' }, { required: ['a'] }] } };
  offer.tools.scalar = { inputSchema: { type: 'string' } };
  offer.prompts.nulls = { description: null, arguments: [{ name: 'a', required: null }] };
  offer.prompts.broken = { arguments: 'none' };
}
await sleep(Number(options.delay));

const transport = new StdioServerTransport(input, process.stdout);
const legacy = options.era === 'new' ? 'reject' : 'serve';
if (options.era === 'old') await createServer(offer).connect(transport);
else serveStdio(() => createServer(offer), { transport, legacy });
