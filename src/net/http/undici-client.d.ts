/**
 * undici's entry point also loads fetch, WebSocket, mocks and caches, at several times the cost.
 * It also adds `request`, `connect` and their kin, so this Client has only `dispatch`.
 */
declare module 'undici/lib/dispatcher/client.js' {
  import { Client } from 'undici';
  export default Client;
}
