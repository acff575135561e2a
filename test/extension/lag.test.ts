import { expect, test } from 'vitest';
import { catchUp } from '../../src/extension/settings/lag.ts';

const DENY = 'toolgate.network.deny';
const WITH_RULE = `{ // mine\n "${DENY}": ["a.example", "b.example"], }`;

/** A window that has `before` for its first `lag` looks, and `after` from then on. */
function windowOn(text, { before, after = before, lag = 0 }) {
  const window = {
    looks: 0,
    async text() {
      window.looks++;
      return text;
    },
    value: (id) => (window.looks > lag ? after : before)[id],
  };
  return window;
}

test.each([
  ['an added rule', WITH_RULE, { [DENY]: ['a.example'] }, { [DENY]: ['a.example', 'b.example'] }],
  ['a removed setting', '{}', { 'toolgate.network.allow': ['a.example'] }, {}],
])('it waits until the window has %s', async (_what, text, before, after) => {
  const window = windowOn(text, { before, after, lag: 2 });
  await catchUp(window);
  expect(window.looks).toBe(3);
});

test.each([
  ['the file is on another machine', '', undefined],
  ['the file is damaged', `{ "${DENY}": ["b.example" }`, undefined],
  ['only another setting differs', WITH_RULE, ['toolgate.timeout']],
])('it does not wait when %s', async (_why, text, ids) => {
  const window = windowOn(text, { before: { [DENY]: ['a.example'] } });
  await catchUp(window, ids);
  expect(window.looks).toBe(1);
});

test('it gives up on a window that never agrees', async () => {
  await expect(
    catchUp(windowOn(WITH_RULE, { before: {} }), undefined, 120),
  ).resolves.toBeUndefined();
});
