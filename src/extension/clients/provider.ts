import * as vscode from 'vscode';
import { PRODUCT } from '../../contract/product.ts';
import type { Log } from '../log.ts';
import type { Launch } from '../server/launch.ts';
import { type CursorMcp, offerToCursor } from './cursor.ts';

/** As in `contributes.mcpServerDefinitionProviders`. */
const PROVIDER_ID = 'toolgate';

/**
 * What VS Code 1.101 added. The project compiles against the oldest editor that it supports, so
 * that the compiler holds every later API to be optional.
 */
interface McpApi {
  cursor?: { mcp?: CursorMcp };
  lm?: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<unknown>;
        provideMcpServerDefinitions(): Promise<object[]>;
      },
    ): vscode.Disposable;
  };
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => object;
}

const { cursor, lm, McpStdioServerDefinition } = vscode as McpApi;

/** Whether this editor's own agent gets the server with no set-up. */
export const SERVES_EDITOR =
  cursor?.mcp !== undefined || lm?.registerMcpServerDefinitionProvider !== undefined;

/** Offers the server to the editor's own MCP client, which starts a copy when it needs one. */
export function offerToEditor(
  currentLaunch: () => Promise<Launch>,
  onLaunchChanged: vscode.Event<unknown>,
  log: Log,
): vscode.Disposable {
  // First, since Cursor has the standard API too, as a stub.
  if (cursor?.mcp)
    return vscode.Disposable.from(offerToCursor(cursor.mcp, currentLaunch, onLaunchChanged, log));
  if (!lm?.registerMcpServerDefinitionProvider || !McpStdioServerDefinition) {
    log.info('This editor has no MCP provider API. Use "Connect AI Client" for its agent.');
    return vscode.Disposable.from();
  }
  return lm.registerMcpServerDefinitionProvider(PROVIDER_ID, {
    onDidChangeMcpServerDefinitions: onLaunchChanged,
    async provideMcpServerDefinitions() {
      const { command, args, env } = await currentLaunch();
      return [new McpStdioServerDefinition(PRODUCT.name, command, args, env, PRODUCT.version)];
    },
  });
}
