import { once } from 'node:events';
import type { Socket } from 'node:net';
import { type ConnectionOptions, connect, type TLSSocket } from 'node:tls';
import { unlessAborted } from '../contract/abort.ts';
import { isIpLiteral } from '../policy/address.ts';
import { networkFailure } from './faults.ts';
import type { Scope } from './scope.ts';
import { secureContext } from './trust.ts';

export interface Handshake extends Pick<ConnectionOptions, 'ALPNProtocols'> {
  host: string;
  client?: { cert: string; key?: string };
  /** Finish even with a certificate that is not trusted, in order to report on it. */
  inspectOnly?: boolean;
}

/** Starts TLS on a connected socket, which it closes on failure. */
export async function secure(
  scope: Scope,
  socket: Socket,
  handshake: Handshake,
): Promise<TLSSocket> {
  const { host, client, inspectOnly, ALPNProtocols } = handshake;
  try {
    const secured = connect({
      socket,
      host,
      servername: isIpLiteral(host) ? undefined : host,
      ALPNProtocols,
      secureContext: secureContext(scope, client),
      // Always stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn the check off.
      rejectUnauthorized: !inspectOnly,
    });
    secured.on('error', () => socket.destroy());
    await unlessAborted(once(secured, 'secureConnect'), scope.signal);
    return secured;
  } catch (error) {
    socket.destroy();
    throw networkFailure('TLS', host, error, scope.signal);
  }
}
