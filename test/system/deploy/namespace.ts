import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

/**
 * A network that has only loopback, so that what listens on every address is still out of reach.
 * It lasts until the test ends.
 */
export async function openNamespace() {
  const holder = spawn('unshare', ['--net', 'sh', '-c', 'ip link set lo up && echo && exec cat']);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, 'data');
  const enter = [`--net=/proc/${holder.pid}/ns/net`];

  const asUser = (user, command) => {
    const [uid, gid] = user.split(':');
    return ['setpriv', '--reuid', uid, '--regid', gid, '--clear-groups', '--nnp', ...command];
  };
  const optionsOf = ({ cwd = '/', env = {} }) => ({ cwd, env: { PATH: process.env.PATH, ...env } });

  /** Runs a command to its end. Rejects unless it exits with 0. */
  async function run(command, { user = '0:0', ...more }: any = {}) {
    const args = [...enter, ...asUser(user, command)];
    return (await promisify(execFile)('nsenter', args, optionsOf(more))).stdout.trim();
  }

  /** Starts a command as process 1, as a container's is. */
  function start(command, { user, ...more }: any) {
    const alone = ['unshare', '--pid', '--mount-proc', '--fork'];
    const child = spawn('nsenter', [...enter, ...alone, ...asUser(user, command)], optionsOf(more));
    const exited = once(child, 'close');
    let log = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));

    function stop(signal) {
      if (child.exitCode !== null || child.signalCode !== null) return exited;
      const first = parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'));
      if (first) process.kill(first, signal);
      return exited;
    }
    onTestFinished(async () => void (await stop('SIGKILL')));
    return { stop, log: () => log };
  }

  /** The status and body of a request. Its Host is an address of a pod, as the kubelet's is. */
  async function ask(port, path, { token = undefined, json = undefined, host = '192.0.2.7' } = {}) {
    const output = await run([
      'curl',
      '--silent',
      '--write-out',
      '\n%{http_code}',
      `-HHost: ${host}:${port}`,
      ...(token ? ['--oauth2-bearer', token] : []),
      ...(json ? ['--json', JSON.stringify(json)] : []),
      `http://127.0.0.1:${port}${path}`,
    ]);
    return { status: Number(output.slice(-3)), body: output.slice(0, -4) };
  }

  return { run, start, ask };
}
