import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { TcpTarget } from '../policy/target.ts';
import { type Dialled, dial, dialError } from './dial.ts';
import { chargeHost, clear, clientCertificateFor } from './guard.ts';
import type { Scope } from './scope.ts';

/** The caller closes the socket. */
export interface TcpConnection extends Dialled {
  /** Why there is no socket. */
  error?: unknown;
  /** Finishes the handshake even if the certificate is not trusted: check `authorized`. */
  startTls(socket: Socket): Promise<TLSSocket>;
}

export async function connectTcp(scope: Scope, target: TcpTarget): Promise<TcpConnection> {
  const clearance = await clear(scope, target);
  await chargeHost(scope, clearance);
  const dialled = await dial(clearance.addresses, target.port, scope.signal);
  return {
    ...dialled,
    error: dialled.socket ? undefined : dialError(dialled, scope.signal),
    async startTls(socket) {
      const { secure } = await import('./tls.ts');
      const client = clientCertificateFor(scope, clearance);
      return secure(scope, socket, { host: target.host, client, inspectOnly: true });
    },
  };
}
