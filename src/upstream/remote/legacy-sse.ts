import {
  type FetchLike,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
} from '@modelcontextprotocol/client';

/**
 * The SDK's transport for the SSE of 2024, made to fail as its Streamable HTTP one does. Left
 * alone it reduces each error to a text.
 */
export function legacySse(url: URL, fetch: FetchLike) {
  let streamFault: unknown;

  async function checked(...[address, init]: Parameters<FetchLike>): Promise<Response> {
    const response = await fetch(address, init);
    if (response.ok) return response;
    const data = { status: response.status, text: await response.text() };
    throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${data.status}`, data);
  }

  const transport = new SSEClientTransport(url, {
    redirectPolicy: 'follow',
    fetch: checked,
    eventSourceInit: {
      fetch: (address, init) =>
        checked(address, init as RequestInit).catch((error: unknown) => {
          streamFault = error;
          throw error;
        }),
    },
  });

  const start = transport.start.bind(transport);
  transport.start = () => start().catch((error: unknown) => Promise.reject(streamFault ?? error));
  return transport;
}
