/** undici's entry point also loads fetch, WebSocket, mocks and caches, at several times the cost. */
declare module 'undici/lib/dispatcher/client.js' {
  import { Client } from 'undici';
  export default Client;
}
