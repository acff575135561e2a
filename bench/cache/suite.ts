import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import spawn from 'cross-spawn';
import type { Fetch } from './fetch.ts';

export const PACKAGE = 'http-cache-tests@0.4.5';

export interface Test {
  id: string;
  kind?: 'required' | 'optimal' | 'check';
  browser_skip?: boolean;
  depends_on?: string[];
}

/** By test id: true, or the kind of failure and its message. */
export type Results = Record<string, true | [string, string]>;

type Handler = (path: string[], request: IncomingMessage, response: ServerResponse) => void;

const AT_ONCE = 100;

/** Installs the public HTTP cache tests. Their own code runs, serves and judges each test. */
export async function installSuite(directory: string) {
  const flags = ['--prefix', directory, '--ignore-scripts', '--no-audit', '--no-fund', '--silent'];
  const { status } = spawn.sync('npm', ['install', ...flags, PACKAGE], { stdio: 'inherit' });
  if (status !== 0) throw new Error(`npm could not install ${PACKAGE}.`);

  const root = join(directory, 'node_modules', 'http-cache-tests');
  const load = (path: string) => import(pathToFileURL(join(root, `${path}.mjs`)).href);
  const groups: { tests: Test[] }[] = (await load('tests/index')).default;
  const tests = groups.flatMap((group) => group.tests).filter((test) => !test.browser_skip);
  const { determineTestResult } = await load('lib/display');
  const published: Record<string, string>[] = (await load('results/index')).default;

  return {
    /** Those for a private cache. */
    tests,
    browsers: published
      .filter(({ type }) => type === 'browser')
      .map(({ name, version = '', file = '' }) => ({
        name: `${name} ${Number.parseInt(version, 10)}`,
        results: JSON.parse(readFileSync(join(root, 'results', file), 'utf8')) as Results,
      })),

    /** With `dependencies`, as on the suite's site, a pass counts only if those it builds on do. */
    passed: ({ id }: Test, results: Results, dependencies: boolean): boolean =>
      ['✅', 'Y'].includes(determineTestResult(groups, id, results, dependencies)[2]),

    /** The package's own entry point binds every interface, so its handlers are mounted here. */
    async serve(onRequest: (request: IncomingMessage) => void): Promise<string> {
      const handlers = new Map<string | undefined, Handler>();
      for (const name of ['config', 'state', 'test'])
        handlers.set(name, (await load(`server/handle-${name}`)).default);
      const server = createServer((request, response) => {
        onRequest(request);
        const [, name, ...path] = request.url?.split('?')[0]?.split('/') ?? [];
        const handler = handlers.get(name);
        if (handler) handler(path, request, response);
        else response.writeHead(404).end();
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    },

    async run(origin: string, fetch: Fetch): Promise<Results> {
      const config = await load('client/config');
      config.setFetch(fetch);
      config.setBaseUrl(origin);
      config.setUseBrowserCache(true);
      const { makeCacheTest, testResults } = await load('client/test');
      // A run changes its tests and adds to one table, so a second run needs both afresh.
      for (const id of Object.keys(testResults)) delete testResults[id];
      for (let start = 0; start < tests.length; start += AT_ONCE) {
        const batch = tests.slice(start, start + AT_ONCE);
        await Promise.all(batch.map((test) => makeCacheTest(structuredClone(test))));
      }
      return { ...testResults };
    },
  };
}
