import type { Socket } from 'node:net';
import { timedOut } from '../../contract/abort.ts';
import { codeOf, Failure } from '../../contract/failure.ts';
import { explainFault, NO_ROUTE } from '../../net/faults.ts';
import type { TcpConnection } from '../../net/tcp.ts';
import { hostAndPort, type TcpTarget } from '../../policy/target.ts';
import { roundMs, type ToolContext } from '../tool.ts';
import { describeTls, type TlsReport } from './certificate.ts';
import { converse, type Received } from './converse.ts';

interface Options {
  tls?: boolean;
  banner?: boolean;
  send?: string;
}

type Finding = Partial<Received> & {
  status: 'SUCCESS' | 'FAILED' | 'TIMEOUT' | 'ERROR';
  message: string;
  cause?: 'dns' | 'refused' | 'timeout' | 'no_route' | 'tls' | 'other';
  tls?: TlsReport;
};

/** A port that cannot be reached is a result. Only the policy, a limit or a cancel fails the call. */
export async function check({ network, signal }: ToolContext, target: TcpTarget, options: Options) {
  const started = performance.now();
  const place = hostAndPort(target);
  let connection: TcpConnection | undefined;
  let finding: Finding;
  try {
    connection = await network.connect(target);
    const { socket, error } = connection;
    finding = socket
      ? await examine(connection, socket, place, options, signal)
      : unreachable(place, error, signal);
  } catch (error) {
    finding = failedAtLayer(error);
  } finally {
    connection?.socket?.destroy();
  }

  const attempts = (connection?.attempts ?? []).map(({ address, outcome, ms }) => ({
    address,
    outcome: typeof outcome === 'string' ? outcome : (codeOf(outcome) ?? outcome.message),
    latency_ms: roundMs(ms),
  }));
  const winner = attempts.find(({ outcome }) => outcome === 'connected');
  return {
    ...finding,
    latency_ms: winner?.latency_ms ?? roundMs(performance.now() - started),
    attempts,
  };
}

async function examine(
  connection: TcpConnection,
  socket: Socket,
  place: string,
  { tls: wantsTls, banner, send }: Options,
  signal: AbortSignal,
): Promise<Finding> {
  const secured = wantsTls ? await connection.startTls(socket) : undefined;
  const tls = secured && describeTls(secured);
  const open = `${place} is open.${tls && !tls.trusted ? ' Its certificate is not trusted.' : ''}`;

  if (send && tls && !tls.trusted) {
    return { status: 'ERROR', cause: 'tls', message: `${open} Nothing was sent.`, tls };
  }
  if (!send && !banner) return { status: 'SUCCESS', message: open, tls };
  const { remark, ...received } = await converse(secured ?? socket, send, signal);
  return { status: 'SUCCESS', message: `${open} ${remark}`, tls, ...received };
}

function unreachable(place: string, error: unknown, signal: AbortSignal): Finding {
  if (signal.aborted && !timedOut(signal)) throw error;
  const code = signal.aborted ? 'ETIMEDOUT' : codeOf(error);
  const message = `${place}: ${explainFault(signal.aborted ? { code } : error)}`;
  if (code === 'ECONNREFUSED') return { status: 'FAILED', cause: 'refused', message };
  if (code === 'ETIMEDOUT') return { status: 'TIMEOUT', cause: 'timeout', message };
  return { status: 'ERROR', cause: NO_ROUTE.test(code ?? '') ? 'no_route' : 'other', message };
}

function failedAtLayer(error: unknown): Finding {
  if (!(error instanceof Failure) || !error.details.layer) throw error;
  const cause = error.details.layer === 'DNS' ? 'dns' : 'tls';
  return { status: error.code === 'TIMEOUT' ? 'TIMEOUT' : 'ERROR', cause, message: error.message };
}
