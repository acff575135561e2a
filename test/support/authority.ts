import { writeFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { scratchDirectory } from './home.ts';
import { startOrigin } from './origin.ts';

const KEYS = { keyType: 'ec', algorithm: 'sha256' } as const;

/** A private certificate authority. Whatever it makes comes both as PEM text and as files. */
export async function createAuthority(title = 'Test CA') {
  const directory = scratchDirectory();
  let count = 0;

  async function make(name, options) {
    const { cert, private: key } = await generate([{ name: 'commonName', value: name }], {
      ...KEYS,
      ...options,
    });
    const [certFile, keyFile] = ['crt', 'key'].map((type) => join(directory, `${count++}.${type}`));
    writeFileSync(certFile, cert);
    writeFileSync(keyFile, key);
    return { cert, key, certFile, keyFile };
  }

  const ca = await make(title, { extensions: [{ name: 'basicConstraints', cA: true }] });

  function issue(names = ['localhost', '127.0.0.1'], options = {}) {
    const altNames = names.map((name) =>
      isIP(name) ? { type: 7, ip: name } : { type: 2, value: name },
    );
    return make(names[0], { ca, extensions: [{ name: 'subjectAltName', altNames }], ...options });
  }

  return { ...ca, issue };
}

/** An origin that offers HTTP/2 and HTTP/1.1 over TLS. */
export function startSecureOrigin({ cert, key }, handler?, options = {}) {
  const server = createSecureServer({ cert, key, allowHTTP1: true, ...options });
  return startOrigin(handler, { server, scheme: 'https' });
}
