import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startEngine } from '../support/engine.ts';

test('the check of the store says when the audit cannot be written, and leaves no file', async () => {
  const { home, engine, call } = startEngine();
  writeFileSync(home.audit, 'in the way');
  expect(await engine.checkStore()).toMatch(/^The audit cannot be written .*\(EEXIST\)\.$/);
  await expect(call('get_current_time', {})).rejects.toThrow('could not be audited');

  rmSync(home.audit);
  expect(await engine.checkStore()).toBeUndefined();
  expect([...readdirSync(home.audit), ...readdirSync(home.limits)]).toEqual([]);
});
