import { expect, test } from 'vitest';
import { renderReport } from '../../../src/extension/reports/report.ts';
import { forReading } from '../../../src/extension/run/language.ts';
import { showable } from '../../../src/extension/run/result.ts';
import { openResults } from '../../../src/store/results.ts';
import { allowing, startEngine } from '../../support/engine.ts';
import { scratchHome } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { fc } from '../../support/property.ts';

const show = (run, home = scratchHome()) =>
  showable({ tool: 'a_tool', arguments: {}, text: '', durationMs: 12, ...run }, openResults(home));

test('a long response is shown whole, with all of its headers', async () => {
  const body = 'é line\n'.repeat(50_000);
  const origin = await startOrigin(reply(body, { 'x-long': 'h'.repeat(9000) }, 404));
  const { http, home } = startEngine(allowing(origin));
  const shown = await show({ value: await http(origin.url) }, home);

  expect(shown).toMatchObject({ tone: 'warning', name: `${origin.host} · 404 Not Found` });
  expect(shown.line).toMatch(/^404 Not Found · 12 ms · cache \w+$/);
  expect(shown.text === body).toBe(true);
  expect(shown.shortfall).toBeUndefined();
  expect(renderReport(shown.details)).toMatch(/^x-long +hhh/m);
  expect(renderReport(shown.details)).not.toMatch(/res_|read_result/);
});

test('a result whose rest has expired says that it is only the start', async () => {
  const value = { body: 'start', truncated: true, handle: `res_${'0'.repeat(32)}` };
  expect(await show({ value })).toMatchObject({
    text: 'start',
    shortfall: expect.stringMatching(/^Only the start: .*expired/),
  });
});

test('a long result with no text of its own is shown whole, from its handle', async () => {
  const home = scratchHome();
  const handle = openResults(home).save(Buffer.from('{"rows":[1,2]}'));
  const { text } = await show({ value: { rows: [1], truncated: true, handle } }, home);
  expect(JSON.parse(text)).toEqual({ rows: [1, 2] });
});

test.each([
  [{ exit_code: 2, body: '', stderr: 'no\nway' }, 'Exit 2 · wrote to stderr', 'no\nway'],
  [{ timed_out: true, body: 'half' }, 'Timed out', 'half'],
  [{ status: 200, errors: ['a', 'b'], body: 'x' }, '200 OK · 2 errors', 'x'],
])('%j is a warning', async (value, start, text) => {
  expect(await show({ value })).toMatchObject({ tone: 'warning', line: `${start} · 12 ms`, text });
});

test.each([
  [{ value: { rows: [] } }, 'json', '{\n  "rows": []\n}'],
  [{ value: { text: '# Hi' }, arguments: { path: 'notes.md' } }, 'markdown', '# Hi'],
  [{ text: '[9007199254740993]' }, 'json', '[\n  9007199254740993\n]'],
  [{ text: 'Done.' }, 'plaintext', 'Done.'],
])('%j is shown as %s', async (run, language, text) => {
  expect(await show(run)).toMatchObject({ language, text, line: 'OK · 12 ms' });
});

test.each([
  ['{"a":1}', 'text/html', 'json'],
  ['12', 'application/json', 'json'],
  ['12', 'text/plain', 'plaintext'],
  ['[Home](/)', 'text/html; charset=utf-8', 'markdown'],
  ['<p>Hi', 'text/html', 'html'],
  ['<feed></feed>', '', 'xml'],
  ['<svg/>', 'image/svg+xml', 'xml'],
  ['{"a": [1, ', 'application/json', 'jsonl'],
  ['{"\\u0024schema": "https://elsewhere.test/"}', 'application/json', 'jsonl'],
])('%j of type %s is %s', (text, type, language) => {
  expect(forReading(text, type).language).toBe(language);
});

test('JSON is indented as JSON.stringify would', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(forReading(JSON.stringify([value])).text).toBe(JSON.stringify([value], null, 2));
    }),
  );
});

test('JSON too deep to indent is left as it is', () => {
  const deep = '['.repeat(20_000) + ']'.repeat(20_000);
  expect(forReading(deep).text === deep).toBe(true);
});
