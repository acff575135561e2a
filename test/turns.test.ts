import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { namesIn } from '../src/store/home.ts';
import { notesIn } from '../src/store/notes.ts';
import { inTurn } from '../src/store/turns.ts';
import { scratchDirectory } from './support/home.ts';

test('turns never overlap, and one that fails is given up', async () => {
  const directory = scratchDirectory();
  let count = 0;
  async function add() {
    const seen = count;
    await sleep(2);
    count = seen + 1;
    if (count % 2) throw new Error('odd');
  }
  await Promise.allSettled(Array.from({ length: 20 }, () => inTurn(directory, add)));
  expect(count).toBe(20);
  expect(namesIn(directory)).toEqual([]);
});

test('a claim that is no longer renewed lapses, though its process id is in use', async () => {
  const directory = scratchDirectory();
  notesIn(directory, () => true).put('old', { id: 'old', pid: process.pid, beat: 0 });
  expect(await inTurn(directory, async () => 'ours')).toBe('ours');
});
