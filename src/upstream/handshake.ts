import {
  Client,
  type ClientOptions,
  SdkError,
  SdkErrorCode,
  type Transport,
  UnsupportedProtocolVersionError,
} from '@modelcontextprotocol/client';
import { onAbort } from '../contract/abort.ts';
import { PRODUCT } from '../contract/product.ts';
import type { Offer } from '../contract/upstream.ts';

/** A first start may have to download the server. */
export const START_SECONDS = 120;
/** Some old servers never answer the probe for the new era. */
const PROBE_MS = 3000;

/**
 * The same for every client, since some servers fit their tools to it, and their list is stored for
 * all. A question that the client of a call cannot take is answered with an error.
 */
const CAPABILITIES = { roots: {}, sampling: { tools: {} }, elicitation: { form: {}, url: {} } };

export interface Handshake {
  /** The era in which it last answered. */
  era?: Offer['era'];
  signal: AbortSignal;
  open(this: void): Promise<Transport>;
  /** Sets the handlers, before the server can send anything. */
  prepare(this: void, client: Client): void;
}

/** Connects in the era that the server speaks. It is opened a second time only if it ends the first. */
export async function shakeHands({ era, signal, open, prepare }: Handshake): Promise<Client> {
  let isLocal = false;

  async function attempt(era: Offer['era']): Promise<Client> {
    const transport = await open();
    isLocal = 'pid' in transport;
    const stopWaiting = onAbort(signal, () => void transport.close());
    const probe = isLocal && era === undefined ? { timeoutMs: PROBE_MS } : {};
    const versionNegotiation: ClientOptions['versionNegotiation'] =
      era === 'legacy' ? { mode: 'legacy' } : { mode: 'auto', probe };
    const client = new Client(PRODUCT, { capabilities: CAPABILITIES, versionNegotiation });
    prepare(client);
    try {
      await client.connect(transport, { timeout: START_SECONDS * 1000, signal });
      return client;
    } finally {
      stopWaiting();
    }
  }

  try {
    return await attempt(era);
  } catch (error) {
    signal.throwIfAborted();
    // It was too slow for the probe, or has dropped the old era.
    if (error instanceof UnsupportedProtocolVersionError && era !== 'modern')
      return attempt('modern');
    // Some old servers exit at any request that comes before initialize.
    const endedAtProbe =
      error instanceof SdkError && error.code === SdkErrorCode.EraNegotiationFailed;
    if (isLocal && endedAtProbe) return attempt('legacy');
    throw error;
  }
}
