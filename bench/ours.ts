import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Launch } from './session.ts';
import type { Stage } from './stage.ts';

export const OURS = 'toolgate';
export const SERVER = join(import.meta.dirname, '../dist/toolgate.js');

export type Ours = ReturnType<typeof oursWith>;

/** The built program, on a new home with these settings. */
export function oursWith(stage: Stage, settings: object) {
  const home = stage.makeHome(settings);
  const env = { HOME: home, PATH: process.env.PATH ?? '' };
  const launch = (...args: string[]): Launch => ({
    args: [SERVER, '--home', home, '--root', stage.workspace, ...args],
    env,
  });

  /** What a command prints. Throws if it fails. */
  function command(args: string[], input?: string): string {
    const options = { env, input, encoding: 'utf8', maxBuffer: Infinity } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, launch(...args).args, options);
    if (status !== 0) throw new Error(`toolgate ${args.join(' ')}: ${stderr}`);
    return stdout.trim();
  }

  return { launch, command };
}
