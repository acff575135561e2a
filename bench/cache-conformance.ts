import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { type Fetch, fetchThrough } from './cache/fetch.ts';
import { installSuite, PACKAGE, type Results } from './cache/suite.ts';

/*
 * Runs the public HTTP cache tests for a private cache through the built server, twice.
 *
 * The suite numbers the requests of a test in a Req-Num header. Toolgate never answers a request
 * with the response to one that had other headers, Vary or not, so the suite as it stands gets no
 * reuse at all. The second run hands that number to the test server directly, and changes nothing
 * else. Only that run shows how freshness, validation and invalidation behave.
 */

const SERVER = resolve(import.meta.dirname, '../dist/toolgate.js');
const KINDS = ['required', 'optimal', 'check'];

const scratch = mkdtempSync(join(tmpdir(), 'toolgate-cache-tests-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const suite = await installSuite(scratch);

/** The Req-Num that was left out of each test's current request, by Test-ID. */
const numbers = new Map<unknown, string>();
const origin = await suite.serve(({ headers }) => {
  const number = numbers.get(headers['test-id']);
  if (number) headers['req-num'] = number;
});

function withNumberAside(fetch: Fetch): Fetch {
  return (url, init) => {
    const { 'Test-ID': id, 'Req-Num': number } = Object.fromEntries(init?.headers ?? []);
    if (number) numbers.set(id, number);
    return fetch(url, { ...init, headers: init?.headers?.filter(([name]) => name !== 'Req-Num') });
  };
}

async function connect(): Promise<Client> {
  const home = join(scratch, 'home');
  mkdirSync(home);
  const config = { network: { allow: [origin] }, rateLimits: { http_request: 'off' } };
  writeFileSync(join(home, 'config.json'), JSON.stringify(config));
  const client = new Client({ name: 'cache-tests', version: '1.0.0' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [SERVER, '--home', home],
      env: { HOME: home, USERPROFILE: home },
      stderr: 'ignore',
    }),
  );
  return client;
}

const ofKind = (wanted: string) => suite.tests.filter(({ kind = 'required' }) => kind === wanted);

function scores(results: Results, dependencies: boolean) {
  const score = (kind: string) => {
    const passed = ofKind(kind).filter((test) => suite.passed(test, results, dependencies));
    return `${passed.length}/${ofKind(kind).length}`;
  };
  return Object.fromEntries(KINDS.map((kind) => [kind, score(kind)]));
}

const client = await connect();
const verbatim = await suite.run(origin, fetchThrough(client));
const aside = await suite.run(origin, withNumberAside(fetchThrough(client)));
await client.close();

const caches = [
  { name: 'Toolgate, suite unchanged', results: verbatim },
  { name: 'Toolgate, Req-Num aside', results: aside },
  ...suite.browsers,
];
console.log(`${PACKAGE}. The browsers' results are those that it publishes.`);
for (const dependencies of [true, false]) {
  console.log(dependencies ? '\nPassed, with all tests depended on:' : '\nPassed, each by itself:');
  console.table(
    Object.fromEntries(caches.map(({ name, results }) => [name, scores(results, dependencies)])),
  );
}

for (const kind of process.argv.includes('--all') ? KINDS : ['required']) {
  console.log(`\nNot passed with Req-Num aside (${kind}):`);
  for (const test of ofKind(kind).filter((test) => !suite.passed(test, aside, true))) {
    const result = aside[test.id];
    const why = result === true ? `depends on ${test.depends_on?.join(', ')}` : result?.[1];
    console.log(`  ${test.id}: ${why}`);
  }
}
// The suite's server keeps timers running.
process.exit();
