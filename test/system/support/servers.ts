import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createAuthority } from '../../support/authority.ts';
import { scratchDirectory } from '../../support/home.ts';
import { closedPort } from '../../support/origin.ts';

/** Runs a program until the test ends, and waits for it to listen. */
export async function serve(program, args, port, host = '127.0.0.1') {
  const child = spawn(program, args, { env: { HOME: scratchDirectory() } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  await once(child, 'spawn');
  const exited = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });

  const listens = async () => {
    if (child.exitCode !== null) throw new Error(`${program} exited: ${output}`);
    const socket = connect(port, host);
    return once(socket, 'connect')
      .then(Boolean, () => false)
      .finally(() => socket.destroy());
  };
  await vi.waitUntil(listens, { timeout: 30_000 });
  return { child, exited };
}

export async function startHttpbin(address = '127.0.0.1') {
  const port = await closedPort();
  const script = `from httpbin import app; app.run(host="${address}", port=${port}, threaded=True)`;
  await serve('/usr/bin/python3', ['-c', script], port, address);
  const host = address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
  return { port, host, url: `http://${host}` };
}

/** Serves files, plainly or over TLS from a private CA. Each response says how nginx saw its request. */
export async function startNginx(files, { listen = '', directives = '' } = {}) {
  const [port, ca, directory] = [await closedPort(), await createAuthority(), scratchDirectory()];
  const { certFile, keyFile } = await ca.issue();
  const root = join(directory, 'site');
  mkdirSync(root);
  for (const [name, content] of Object.entries<string>(files))
    writeFileSync(join(root, name), content);

  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  const config = join(directory, 'nginx.conf');
  writeFileSync(
    config,
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http {
      ${temporary.map((name) => `${name}_temp_path ${name};`).join(' ')}
      access_log off; default_type text/plain; charset utf-8;
      gzip on; gzip_types text/plain; gzip_proxied any;
      server {
        listen 127.0.0.1:${port} ${listen}; root ${root};
        ssl_certificate ${certFile}; ssl_certificate_key ${keyFile};
        ssl_client_certificate ${ca.certFile}; ssl_protocols TLSv1.2 TLSv1.3;
        add_header x-connection $connection always;
        add_header x-protocol $server_protocol always;
        add_header x-client $ssl_client_s_dn always;
        ${directives}
      }
    }`,
  );
  await serve('/usr/sbin/nginx', ['-p', directory, '-c', config], port);
  const host = `127.0.0.1:${port}`;
  return { port, host, ca, root, url: `${listen.includes('ssl') ? 'https' : 'http'}://${host}` };
}

export async function startTinyproxy(directives = '') {
  const [port, directory] = [await closedPort(), scratchDirectory()];
  const [config, log] = [join(directory, 'tinyproxy.conf'), join(directory, 'log')];
  const lines = [`Port ${port}`, 'Listen 127.0.0.1', `LogFile "${log}"`, 'LogLevel Connect'];
  writeFileSync(config, [...lines, 'Timeout 60', directives, ''].join('\n'));
  await serve('/usr/bin/tinyproxy', ['-d', '-c', config], port);
  return {
    host: `127.0.0.1:${port}`,
    /** The method and target of each request that it was sent. */
    asked: () => readFileSync(log, 'utf8').match(/(?<=Request \(.*\): )\S+ \S+/g) ?? [],
  };
}
