import { version } from '../../package.json';

/** How the server introduces itself to clients and origins. */
export const PRODUCT = { name: 'toolgate', title: 'MCP Toolgate', version } as const;

/** How the audit names calls that the user makes from the editor. */
export const EDITOR_CLIENT = 'toolgate-editor';
