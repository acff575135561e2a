import { expect, test, vi } from 'vitest';
import { offerToEditor, SERVES_EDITOR } from '../../../src/extension/clients/provider.ts';
import { observable } from '../../../src/extension/observable.ts';

const { mcp, lm } = vi.hoisted(() => ({
  mcp: { registerServer: vi.fn(), unregisterServer: vi.fn() },
  lm: { registerMcpServerDefinitionProvider: vi.fn() },
}));

vi.mock('vscode', () => ({
  cursor: { mcp },
  lm,
  McpStdioServerDefinition: class {},
  Disposable: { from: (only) => only },
}));

test("Cursor's own API is used, and is told of each change, also after a failure", async () => {
  const launch = observable({ command: 'one', args: [], env: {} });
  const log = { error: vi.fn() };
  offerToEditor(async () => launch.value, launch.onChange as any, log as any);
  await expect
    .poll(() => mcp.registerServer.mock.calls)
    .toEqual([[{ name: 'toolgate', server: launch.value }]]);
  expect(SERVES_EDITOR).toBe(true);
  expect(lm.registerMcpServerDefinitionProvider).not.toHaveBeenCalled();

  mcp.registerServer.mockRejectedValueOnce(new Error('busy'));
  launch.set({ ...launch.value, command: 'two' });
  await expect.poll(() => log.error.mock.lastCall?.[0]).toContain('busy');
  expect(mcp.unregisterServer).toHaveBeenCalledWith('toolgate');

  launch.set({ ...launch.value, command: 'three' });
  await expect.poll(() => mcp.registerServer.mock.lastCall[0].server.command).toBe('three');
});
