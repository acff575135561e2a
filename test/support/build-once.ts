import { execFileSync } from 'node:child_process';

/** Tests drive the bundle that ships, so it is built before any of them run. */
export default function build() {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { stdio: 'inherit' });
}
