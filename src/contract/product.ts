import { version } from '../../package.json';

/** How the server introduces itself to clients and origins. */
export const PRODUCT = { name: 'toolgate', title: 'MCP Toolgate', version } as const;
