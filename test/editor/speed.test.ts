import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type AuditLine, AUDIT_VERSION as v } from '../../src/store/audit/record.ts';
import { type Home, makeDirectory } from '../../src/store/home.ts';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { type Editor, startEditor } from './harness/editor.ts';
import { type Service, startService } from './harness/service.ts';
import type { EditorWindow } from './harness/window.ts';

// The figures are printed. The bounds are several times the targets, since a shared machine runs
// the editor, the browser and the test at once: they catch work that grows with the log.

const FILES = 50;
const CALLS_PER_FILE = 10_000;

let service: Service;
let editor: Editor;
let window: EditorWindow;

/** A million records: a start and an end for each call. */
function fillAudit(home: Home): void {
  makeDirectory(home.audit);
  let clock = Date.now() - 3_600_000;
  for (let file = 0; file < FILES; file++) {
    const path = join(home.audit, `${clock}-${9_000_000 + file}-0.jsonl`);
    const lines = Array.from({ length: CALLS_PER_FILE }, (): AuditLine[] => {
      const time = new Date(++clock).toISOString();
      const call = { time, client: 'earlier-agent', tool_name: 'http_request', arguments: {} };
      return [
        { v, event: 'start', request_id: time, ...call },
        { v, event: 'end', request_id: time, status: 'OK', duration_ms: 5, cache: 'hit' },
      ];
    });
    writeFileSync(
      path,
      lines
        .flat()
        .map((line) => `${JSON.stringify(line)}\n`)
        .join(''),
    );
    utimesSync(path, new Date(clock), new Date(clock));
  }
}

/** Starts watching the sidebar from inside the page. `at` settles with when `text` is there. */
async function watchFor(text: string) {
  const watch = await window.page.evaluateHandle((wanted) => {
    const at = new Promise<number>((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector('.part.sidebar')?.textContent?.includes(wanted)) return;
        observer.disconnect();
        resolve(Date.now());
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    });
    return { at };
  }, text);
  return { at: () => watch.evaluate(({ at }) => at) };
}

beforeAll(async () => {
  service = await startService();
  editor = await startEditor('CODE_SERVER_PREFIX', { 'toolgate.network.allow': [service.address] });
  fillAudit(editor.home);
  window = await editor.openWindow();
  await window.page.locator('.statusbar-item[aria-label*="Server running"]').waitFor();
  // The editor is still busy with its own start.
  await sleep(3000);
});

afterAll(async () => {
  await editor?.close();
  service?.close();
});

test('the views open at once on a million records, and say what their figures cover', async () => {
  const rows = await watchFor('earlier-agent');
  const clicked = Date.now();
  await window.execute('workbench.view.extension.toolgate');
  const elapsed = (await rows.at()) - clicked;
  console.info(`views open: ${elapsed} ms`);
  expect(elapsed).toBeLessThan(2000);
  await window.view('Cache').getByText('last 1,000 calls').waitFor();
});

test('a call reaches the sidebar at once, also while others keep coming', async () => {
  const agent = await connectAgent(editor, await copyEntry(window), 'agent');
  onTestFinished(() => agent.close());
  const get = (path: string) =>
    agent.callTool({ name: 'http_request', arguments: { url: service.url + path } });

  const delays: number[] = [];
  for (let index = 0; index < 20; index++) {
    await sleep(500 + 7 * index);
    const row = await watchFor(`/call-${index}/`);
    const sent = Date.now();
    await get(`/call-${index}/`);
    delays.push((await row.at()) - sent);
  }
  delays.sort((a, b) => a - b);
  console.info(`call to sidebar: median ${delays[10]} ms, worst ${delays[19]} ms`);
  expect(delays[10]).toBeLessThan(600);

  const seen = new Set<string | undefined>();
  for (let index = 0, until = Date.now() + 4000; Date.now() < until; index++) {
    await get(`/stream-${index}`);
    await sleep(20);
    seen.add((await window.rows('Audit Log'))[0]);
  }
  console.info(`redraws in a 4 s stream of calls: ${seen.size}`);
  expect(seen.size).toBeGreaterThan(4);
});

test('activation is quick', async () => {
  await window.execute('workbench.action.showRuntimeExtensions');
  const entry = window.page.locator('.runtime-extensions-editor .extension', {
    hasText: 'MCP Toolgate',
  });
  const elapsed = Number(/(\d+)ms/.exec(await entry.locator('.activation-time').innerText())?.[1]);
  console.info(`activation: ${elapsed} ms`);
  expect(elapsed).toBeLessThan(1000);
  // Unlike a time, this holds on a busy machine: no large library has joined the first files.
  const first = readFileSync('dist/extension.cjs', 'utf8').match(/extension-\w+\.cjs/g);
  expect(first.reduce((sum, name) => sum + statSync(`dist/${name}`).size, 0)).toBeLessThan(200_000);
});
