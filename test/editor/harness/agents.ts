import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { vi } from 'vitest';
import type { Launch } from '../../../src/extension/server/launch.ts';
import type { Editor } from './editor.ts';
import { type EditorWindow, SOON } from './window.ts';

/** The entry that "Copy Client Entry" puts on the clipboard. */
export async function copyEntry(window: EditorWindow): Promise<Launch> {
  await window.runCommand('Copy Client Entry');
  await window.notification('Copied a stdio entry').waitFor();
  return JSON.parse(await window.clipboard()).mcpServers.toolgate;
}

/** An MCP client outside the editor, which starts a server of its own from an entry. */
export async function connectAgent(editor: Editor, entry: Launch, name: string): Promise<Client> {
  const client = new Client({ name, version: '1.0.0' });
  const env = { HOME: editor.scratch, ...entry.env };
  await client.connect(new StdioClientTransport({ ...entry, env, cwd: '/', stderr: 'ignore' }));
  return client;
}

/** Calls a tool as Copilot does: through the editor's own MCP client, with no set-up. For tools that can write. */
export async function callThroughEditor(window: EditorWindow, tool: string, input: object) {
  const name = await vi.waitUntil(
    () =>
      window.evaluate(async (api, suffix) => {
        await api.commands.executeCommand('workbench.mcp.startServer', '*');
        return api.lm.tools.find((known) => known.name.endsWith(suffix))?.name;
      }, `toolgate_${tool}`),
    { ...SOON, interval: 500 },
  );
  const reply = window.evaluate(
    async (api, call) => {
      const options = { input: call.input, toolInvocationToken: undefined };
      const { content } = await api.lm.invokeTool(call.name, options);
      return content.map((part) => (part as { value?: string }).value).join('');
    },
    { name, input },
  );
  // The editor asks its user first, since the tool is not read-only.
  const allow = window.page
    .getByRole('dialog')
    .getByRole('button', { name: /^(Allow|Yes)/ })
    .first();
  const [text] = await Promise.all([reply, allow.click()]);
  return text;
}
