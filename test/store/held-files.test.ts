import { expect, test, vi } from 'vitest';
import { unlessHeld, whenFree, whenFreeSync } from '../../src/store/held-files.ts';

const errorWith = (code) => Object.assign(new Error(code), { code });

function failing(code, times) {
  let left = times;
  return vi.fn(async () => (left-- > 0 ? Promise.reject(errorWith(code)) : 'done'));
}

test.each(['EPERM', 'EACCES', 'EBUSY'])('on Windows, %s is waited out', async (code) => {
  expect(await whenFree(failing(code, 3), 'win32')).toBe('done');
});

test('a file that is never let go gives its own error', async () => {
  await expect(whenFree(failing('EPERM', Infinity), 'win32')).rejects.toThrow('EPERM');
});

test.each([
  ['linux', 'EPERM'],
  ['darwin', 'EACCES'],
  ['win32', 'ENOSPC'],
] as const)('on %s, %s is final', async (platform, code) => {
  const work = failing(code, 1);
  await expect(whenFree(work, platform)).rejects.toThrow(code);
  expect(work).toHaveBeenCalledOnce();
});

test('work that cannot await is repeated or given up, on Windows alone', () => {
  const heldOnce = () =>
    vi
      .fn(() => 'done')
      .mockImplementationOnce(() => {
        throw errorWith('EPERM');
      });
  const work = heldOnce();
  whenFreeSync(work, 'win32');
  expect(work).toHaveLastReturnedWith('done');
  expect(unlessHeld(heldOnce(), 'win32')).toBeUndefined();
  for (const platform of ['linux', 'darwin'] as const) {
    expect(() => whenFreeSync(heldOnce(), platform)).toThrow('EPERM');
    expect(() => unlessHeld(heldOnce(), platform)).toThrow('EPERM');
  }
});
