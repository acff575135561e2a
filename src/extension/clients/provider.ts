import * as vscode from 'vscode';
import { PRODUCT } from '../../contract/product.ts';
import type { Log } from '../log.ts';
import type { Launch } from '../server/launch.ts';

/** As in `contributes.mcpServerDefinitionProviders`. */
const PROVIDER_ID = 'toolgate';

/**
 * What VS Code 1.101 added. The project compiles against the oldest editor that it supports, so
 * that the compiler holds every later API to be optional.
 */
interface McpApi {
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

/** Offers the server to the editor's own MCP client, which starts a copy when it needs one. */
export function offerToEditor(
  currentLaunch: () => Promise<Launch>,
  onLaunchChanged: vscode.Event<unknown>,
  log: Log,
): vscode.Disposable {
  const { lm, McpStdioServerDefinition } = vscode as McpApi;
  if (!lm?.registerMcpServerDefinitionProvider || !McpStdioServerDefinition) {
    log.info('This editor has no MCP provider API. Use "Copy Client Entry" to connect its agent.');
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
