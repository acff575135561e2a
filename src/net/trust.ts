import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import tls, { type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Failure, messageOf } from '../contract/failure.ts';
import { lazy } from '../contract/lazy.ts';
import { expandTilde } from '../store/home.ts';
import type { Scope } from './scope.ts';

const LINUX_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];

/** Node's own authorities and the system's. Node 20 has no call for the system store. */
const standardAuthorities = lazy((): (string | Buffer)[] => {
  if ('getCACertificates' in tls) {
    return [...new Set([...tls.getCACertificates('default'), ...tls.getCACertificates('system')])];
  }
  const files = [...LINUX_BUNDLES, process.env.SSL_CERT_FILE, process.env.NODE_EXTRA_CA_CERTS];
  const bundles = files.flatMap((path) => (path && existsSync(path) ? [readFileSync(path)] : []));
  return [...(tls as typeof import('node:tls')).rootCertificates, ...bundles];
});

/** Building a context parses every authority, which takes tens of milliseconds. */
const contexts = new LRUCache<string, SecureContext>({ max: 16 });

/** Whom to trust and, if given, what to show. A file that has been renewed is read again. */
export function secureContext(
  scope: Pick<Scope, 'settings'>,
  client?: { cert: string; key?: string },
): SecureContext {
  const { caFiles } = scope.settings.config.network;
  const paths = [...caFiles, client?.cert, client?.key];
  const stamps = paths.map(
    (path) => path && statSync(expandTilde(path), { throwIfNoEntry: false })?.mtimeMs,
  );
  const id = JSON.stringify([paths, stamps]);

  const known = contexts.get(id);
  if (known) return known;
  const ca = [...standardAuthorities(), ...caFiles.map(readAuthority)];
  const context = client
    ? using(client.cert, 'network.clientCertificates', (cert) => {
        const key = client.key ? readAt(client.key) : cert;
        return tls.createSecureContext({ ca, cert, key });
      })
    : tls.createSecureContext({ ca });
  contexts.set(id, context);
  return context;
}

/** Node skips what it cannot parse, which would surface later as an unknown issuer. */
function readAuthority(path: string): string | Buffer {
  return using(path, 'network.caFiles', (bytes) => {
    const first = new X509Certificate(bytes);
    return bytes.includes('-----BEGIN') ? bytes : first.toString();
  });
}

/** The working directory is the client's choice, often a repository, which must not pick whom to trust. */
function readAt(typed: string): Buffer {
  const path = expandTilde(typed);
  if (!isAbsolute(path)) throw new Error(`${typed} must be absolute or start with ~/`);
  return readFileSync(path);
}

function using<T>(path: string, setting: string, use: (bytes: Buffer) => T): T {
  try {
    return use(readAt(path));
  } catch (error) {
    throw new Failure('CONFIG', `${path} in ${setting} cannot be used: ${messageOf(error)}.`);
  }
}
