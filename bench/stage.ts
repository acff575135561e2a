import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { MARKER } from './records.ts';

/** What the tools work on. */
export interface Stage {
  /** Serves /json/BYTES, /html/BYTES and /graphql/BYTES on loopback. */
  origin: string;
  port: number;
  /** A folder with small.log, large.log and app.db. */
  workspace: string;
  /** A new folder that holds these settings as config.json. */
  makeHome(settings: object): string;
  close(): void;
}

const LINE = `${`2026-03-08T06:59:59Z INFO ${MARKER} served GET /api/items in 12 ms`.padEnd(99, '.')}\n`;
const SIZES = { 'small.log': 1000, 'large.log': 50_000_000 };
const EVENTS = `
  CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT, score REAL);
  WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 10000)
  INSERT INTO events SELECT id, '${MARKER}', id * 1.25 FROM ids`;

export async function openStage(): Promise<Stage> {
  const folder = mkdtempSync(join(tmpdir(), 'toolgate-bench-'));
  const workspace = join(folder, 'workspace');
  mkdirSync(workspace);
  for (const [name, size] of Object.entries(SIZES)) {
    writeFileSync(join(workspace, name), Buffer.alloc(size, LINE));
  }
  const database = new DatabaseSync(join(workspace, 'app.db'));
  database.exec(EVENTS);
  database.close();

  const origin = spawn(process.execPath, ['--import', 'tsx', 'origin.ts'], {
    cwd: import.meta.dirname,
  });
  const port = Number((await once(origin.stdout, 'data'))[0]);
  return {
    origin: `http://127.0.0.1:${port}`,
    port,
    workspace,
    makeHome(settings) {
      const home = mkdtempSync(join(folder, 'home-'));
      writeFileSync(join(home, 'config.json'), JSON.stringify(settings));
      return home;
    },
    close() {
      origin.kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
