import { expect, onTestFinished, test } from 'vitest';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { startEditor } from './harness/editor.ts';
import { startService } from './harness/service.ts';
import { SOON } from './harness/window.ts';

test('an editor with no MCP provider API runs the server, and serves other clients', async () => {
  const service = await startService();
  onTestFinished(service.close);
  const editor = await startEditor('OLD_CODE_SERVER_PREFIX', {
    'toolgate.network.allow': [service.address],
  });
  onTestFinished(() => editor.close());
  const window = await editor.openWindow();
  expect(await window.evaluate((api) => 'registerMcpServerDefinitionProvider' in api.lm)).toBe(
    false,
  );

  await window.openSidebar();
  await window.runCommand('Test TCP Connection');
  await window.answer('localhost:5432', service.address);
  await window.notification('SUCCESS').waitFor();

  const agent = await connectAgent(editor, await copyEntry(window), 'outside-agent');
  onTestFinished(() => agent.close());
  await agent.callTool({ name: 'http_request', arguments: { url: service.url } });
  await expect
    .poll(() => window.rows('Audit Log'), SOON)
    .toEqual([
      expect.stringMatching(/^http_request, outside-agent/),
      expect.stringMatching(/^tcp_connect, toolgate-editor/),
    ]);
});
