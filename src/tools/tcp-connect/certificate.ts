import type { TLSSocket } from 'node:tls';
import { explainFault } from '../../net/faults.ts';

const DAY_MS = 86_400_000;

export type TlsReport = ReturnType<typeof describeTls>;

export function describeTls(socket: TLSSocket) {
  const certificate = socket.getPeerX509Certificate();
  const expires = certificate && new Date(certificate.validTo);
  // Typed as an Error, but Node stores the error's code there.
  const code = String(socket.authorizationError);
  const oneLine = (name?: string) => name?.replaceAll('\n', ', ');
  return {
    protocol: socket.getProtocol() ?? undefined,
    trusted: socket.authorized,
    why_untrusted: socket.authorized
      ? undefined
      : `${code}: ${explainFault(Object.assign(new Error('the chain does not verify'), { code }))}`,
    subject: oneLine(certificate?.subject),
    // Node escapes any comma inside a name, so the list can be split.
    names: certificate?.subjectAltName
      ?.split(', ')
      .map((name) => name.replace(/^(DNS|IP Address):/, '')),
    issuer: oneLine(certificate?.issuer),
    expires: expires?.toISOString(),
    days_left: expires && Math.floor((expires.getTime() - Date.now()) / DAY_MS),
  };
}
