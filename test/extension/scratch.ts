import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type Home, homeAt } from '../../src/store/home.ts';

export function scratchHome(): Home {
  const directory = mkdtempSync(join(tmpdir(), 'toolgate-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return homeAt(directory);
}
