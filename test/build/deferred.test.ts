import { expect, test, vi } from 'vitest';
import { deferred } from '../../scripts/build/deferred.ts';

class Limit {
  constructor(most) {
    this.most = most;
  }
  admits(value) {
    return value <= this.most;
  }
}

test('it is built once, at its first use', () => {
  const build = vi.fn(() => new Limit(3));
  const limit = deferred(build);
  expect(build).not.toHaveBeenCalled();
  expect([limit.admits(3), limit.admits(4), limit.absent]).toEqual([true, false, undefined]);
  expect(build).toHaveBeenCalledOnce();
});

test('a test for a member builds it too', () => {
  expect('admits' in deferred(() => new Limit(3))).toBe(true);
  expect('absent' in deferred(() => new Limit(3))).toBe(false);
});
