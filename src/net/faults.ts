import { timedOut } from '../contract/abort.ts';
import { codeOf, Failure, messageOf } from '../contract/failure.ts';

export type Layer = 'DNS' | 'connect' | 'proxy' | 'TLS' | 'HTTP';

export const NO_ROUTE = /^E(HOST|NET)(UNREACH|DOWN)|^EADDRNOTAVAIL|^EAFNOSUPPORT/;
export const DROPPED = /^ECONNRESET|^EPIPE|^UND_ERR_SOCKET|^ERR_HTTP2_(STREAM|SESSION)_ERROR/;

const TRUST = 'If a private CA issued it, add its PEM file to network.caFiles.';
const CLIENT_CERTIFICATE = 'Check the entry for this host in network.clientCertificates.';

/** The first match on an error's code gives the cause and the next step. */
const EXPLANATIONS: [code: RegExp, explanation: string][] = [
  [
    /^ENOTFOUND|^ENODATA/,
    'the name does not exist. Check its spelling, and the VPN if it is internal.',
  ],
  [/^EAI_/, 'no name server answered. Check the network connection.'],
  [/^ECONNREFUSED/, 'the connection was refused. Check that the service is running on this port.'],
  [NO_ROUTE, 'there is no route to the host. Check the network or VPN.'],
  [/^ETIMEDOUT/, 'nothing answered. The host may be down, or a firewall may drop the packets.'],
  [/^ERR_HTTP2_(STREAM|SESSION)_ERROR/, 'the other side gave up on the request. Check its logs.'],
  [
    DROPPED,
    "the other side closed the connection. Check its logs, and that the port speaks the URL's scheme.",
  ],
  [/SELF_SIGNED/, `the certificate chain is self-signed. ${TRUST}`],
  [/^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/, `the certificate's issuer is unknown. ${TRUST}`],
  [/^CERT_HAS_EXPIRED/, 'the certificate has expired. Its owner must renew it.'],
  [/^CERT_NOT_YET_VALID/, "the certificate is not valid yet. Check this machine's clock."],
  [
    /ALTNAME_INVALID/,
    'the certificate is for another host. Use a name that it lists; tcp_connect with tls shows them.',
  ],
  [/CERTIFICATE_REQUIRED/, `the server requires a client certificate. ${CLIENT_CERTIFICATE}`],
  [
    /ALERT_(BAD_CERTIFICATE|UNKNOWN_CA|CERTIFICATE_)/,
    `the server refused the client certificate. ${CLIENT_CERTIFICATE}`,
  ],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/,
    'the port does not speak TLS. Try plain http://.',
  ],
  [/^HPE_/, 'the answer is not valid HTTP. tcp_connect with banner shows what the port speaks.'],
  [/^UND_ERR_HEADERS_OVERFLOW/, 'the response headers are over 64 KB. Report this to its owner.'],
];

export function explainFault(error: unknown): string {
  // undici's parser errors carry no code of their own in every case.
  const code =
    codeOf(error) ?? (error instanceof Error && error.name === 'HTTPParserError' ? 'HPE_' : '');
  const known = EXPLANATIONS.find(([pattern]) => pattern.test(code))?.[1];
  return known ?? `${messageOf(error).trim().replace(/\.$/, '')}.`;
}

/** Says which layer failed, why, and what to try. A deadline is named by the layer that it hit. */
export function networkFailure(
  layer: Layer,
  place: string,
  error: unknown,
  signal: AbortSignal,
): Failure {
  if (error === signal.reason && timedOut(signal)) {
    const message = `${layer} got no answer for ${place}. ${messageOf(error)}`;
    return new Failure('TIMEOUT', message, { layer });
  }
  if (error instanceof Failure) return error;
  const cause = codeOf(error);
  // Under TLS 1.3 a refused client certificate shows only after the handshake, at the first read.
  const where = cause?.startsWith('ERR_SSL_') ? 'TLS' : layer;
  const message = `${where} failed for ${place}${cause ? ` (${cause})` : ''}: ${explainFault(error)}`;
  return new Failure('NETWORK', message, { layer: where, cause });
}
