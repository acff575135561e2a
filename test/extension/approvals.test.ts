import { expect, test } from 'vitest';
import { promptTurns } from '../../src/extension/approvals/turns.ts';
import { fitsInPrompt, promptText, questionReport } from '../../src/extension/approvals/wording.ts';

function turnsAt() {
  const clock = { time: 0 };
  const ask = (fingerprint, subject) => ({ fingerprint, subject, expires: clock.time + 45_000 });
  return { clock, ask, turns: promptTurns(() => clock.time) };
}

test('one question is asked at a time, and the next as soon as it is allowed', () => {
  const { clock, ask, turns } = turnsAt();
  const [a, b] = [ask('a', 'one'), ask('b', 'two')];
  expect(turns.next([a, b])).toBe(a);
  clock.time += 30_000;
  expect(turns.next([a, b])).toBeUndefined();
  turns.allowed(a);
  expect(turns.next([b])).toBe(b);
});

test.each([
  ['its arguments', () => 'same', 2],
  ['the host', (second) => `host ${second}`, 6],
])('an agent that cancels and varies %s gets few prompts a minute', (_what, subject, most) => {
  const { clock, ask, turns } = turnsAt();
  let prompts = 0;
  for (let second = 0; second < 60; second++, clock.time += 1000) {
    if (turns.next([ask(`call ${second}`, subject(second))])) prompts++;
  }
  expect(prompts).toBe(most);
});

test('a prompt shows the query, and padding does not push out the target', () => {
  const text = promptText({
    target: 'GET http://app.test/a',
    scope: 'GET http://app.test',
    reason: 'it is plain HTTP',
    client: 'x'.repeat(80),
    tool: 'http_request',
    count: 1,
    arguments: { method: 'GET', url: 'http://app.test/a?drop=1', body: 'y'.repeat(5000) },
  } as never);
  expect(text).toMatch(/^Allow GET http:\/\/app.test\/a\?.*url: http:\/\/app.test\/a\?drop=1/);
  expect(text.length).toBeLessThan(900);
});

const query = (sql) =>
  ({
    target: `app: ${sql.replaceAll('\n', ' ').slice(0, 190)}`,
    scope: 'every call of sql_query',
    reason: 'sql_query is set to ask every time',
    client: 'codex',
    tool: 'sql_query',
    expires: 0,
    arguments: { database: 'app', sql, write: true },
  }) as never;

test('a statement that the target holds is not repeated', () => {
  expect(promptText(query('DELETE FROM t'))).toMatch(/of sql_query\. write: true$/);
  expect(fitsInPrompt(query('DELETE FROM t'))).toBe(true);
});

test('a long statement does not hide that it writes, and is known not to fit', () => {
  const long = query(`DELETE FROM t WHERE id IN (${'1, '.repeat(200)}1) OR true`);
  expect(promptText(long)).toContain('write: true');
  expect(fitsInPrompt(long)).toBe(false);
});

test('the line after a comment does not pass for part of it', () => {
  expect(promptText(query('DELETE FROM t WHERE id = 1 -- not\nOR true'))).toContain('not ↵ OR');
});

test('the page of a call names what it does not show', () => {
  const notShown = (sql) => questionReport(query(sql)).facts['Not shown'];
  expect(notShown('DELETE FROM t WHERE… (3000 characters)')).toContain('has sql cut short');
  expect(notShown('DELETE FROM t WHERE token = [redacted]')).toContain('has sql redacted');
  expect(notShown('DELETE FROM t')).toBeUndefined();
});
