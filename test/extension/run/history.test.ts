import { expect, test } from 'vitest';
import { MAX_RUNS, marksIn, runHistory } from '../../../src/extension/run/history.ts';

const OK = { tone: 'good', line: '200 OK' };

function stored() {
  const values = new Map();
  const storage = {
    get: (key, otherwise) => values.get(key) ?? otherwise,
    update: async (key, value) => void values.set(key, value),
  };
  return { values, history: runHistory(storage, (name) => name === 'github') };
}

test('neither a credential nor the result is stored', async () => {
  const { values, history } = stored();
  const args = {
    url: 'https://ada:hush-1@api.test/?api_key=hush-2',
    headers: { 'X-Own-Name': 'hush-3', Accept: 'text/csv' },
    body: '{"password":"hush-4","id":9007199254740993}',
    secret: 'hush-5',
  };
  await history.add('http_request', args, { ...OK, text: 'hush-6' });
  expect(JSON.stringify([...values])).not.toContain('hush');
  expect(JSON.stringify([...values])).toMatch(/text\/csv.*9007199254740993/);
  expect(marksIn(history.value[0].arguments)).toEqual(['[redacted]']);
});

test("a stored secret's name is kept", async () => {
  const { history } = stored();
  await history.add('http_request', { secret: 'github' }, OK);
  expect(history.value[0].arguments).toEqual({ secret: 'github' });
});

test('a value that was cut for its size is marked, and an ellipsis is not', async () => {
  const { history } = stored();
  await history.add('a_tool', { body: 'x'.repeat(5000), note: 'Wait…' }, OK);
  expect(marksIn(history.value[0].arguments)).toEqual(['… (5000 characters)']);
});

test('only the newest runs are kept', async () => {
  const { history } = stored();
  for (let n = 0; n <= MAX_RUNS; n++) await history.add('a_tool', { n }, OK);
  expect(history.value.map((run) => run.arguments.n)).toEqual(
    Array.from({ length: MAX_RUNS }, (_, index) => MAX_RUNS - index),
  );
});
