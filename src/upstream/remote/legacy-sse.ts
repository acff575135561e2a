import {
  type FetchLike,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
} from '@modelcontextprotocol/client';

/**
 * The SDK's transport for the SSE of 2024, made to fail as its Streamable HTTP one does. Left
 * alone it reduces each error to a text. `onBreak` is told why the event stream broke.
 */
export function legacySse(url: URL, fetch: FetchLike, onBreak: (error: unknown) => void) {
  let refusal: unknown;

  const checked: FetchLike = async (address, init) => {
    const response = await fetch(address, init);
    if (response.ok) return response;
    const data = { status: response.status, text: await response.text() };
    throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${data.status}`, data);
  };

  const openStream: FetchLike = async (address, init) => {
    const response = await checked(address, init).catch((error: unknown) => {
      refusal = error;
      throw error;
    });
    const { readable, writable } = new TransformStream<Uint8Array>();
    response.body?.pipeTo(writable, { preventAbort: true }).catch((error: unknown) => {
      onBreak(error);
      return writable.abort(error);
    });
    return response.body ? new Response(readable, response) : response;
  };

  const transport = new SSEClientTransport(url, {
    redirectPolicy: 'follow',
    fetch: checked,
    eventSourceInit: { fetch: openStream },
  });
  const start = transport.start.bind(transport);
  transport.start = () => start().catch((error: unknown) => Promise.reject(refusal ?? error));
  return transport;
}
