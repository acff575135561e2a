import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { scratchDirectory } from '../../support/home.ts';
import { closedPort } from '../../support/origin.ts';
import { serve } from './servers.ts';

/** Debian's redis-server on loopback. It keeps its data across a restart only after a SAVE. */
export async function startRedis(options: (port: number) => string[] = () => []) {
  const [port, directory] = [await closedPort(), scratchDirectory()];
  const args = ['--bind', '127.0.0.1', '--port', `${port}`, '--dir', directory, '--save', ''];
  const launch = () => serve('/usr/bin/redis-server', [...args, ...options(port)], port);
  let running = await launch();

  async function ask(...command) {
    const target = ['-h', '127.0.0.1', '-p', `${port}`];
    const { stdout } = await promisify(execFile)('/usr/bin/redis-cli', [...target, ...command], {
      env: { HOME: directory },
      encoding: 'latin1',
      maxBuffer: 2 ** 26,
    });
    return stdout.trim();
  }
  const keys = async (pattern = '*') => (await ask('KEYS', pattern)).split('\n').filter(Boolean);

  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    ask,
    keys,
    /** Every key, with the contents of every hash. */
    async contents() {
      const all = await keys();
      return [...all, ...(await Promise.all(all.map((key) => ask('HGETALL', key))))].join('\n');
    },
    signal: (name) => running.child.kill(name),
    async stop() {
      running.child.kill('SIGKILL');
      await running.exited;
    },
    async start() {
      running = await launch();
    },
  };
}
