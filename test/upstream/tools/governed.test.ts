import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { answer } from '../../../src/extension/approvals/answer.ts';
import { questionsIn } from '../../../src/store/approvals.ts';
import { presenceIn } from '../../../src/store/live.ts';
import { runCli } from '../../support/client.ts';
import { auditOf, configure } from '../../support/home.ts';
import { hosting, tool } from './scripted.ts';

const write = tool('write', { path: { type: 'string' } });

function openEditor(home) {
  const presence = presenceIn(home);
  presence.announce({ kind: 'editor', focusedAt: Date.now() });
  onTestFinished(() => presence.withdraw());
}

test('a tool that is switched off is neither listed nor called', async () => {
  const { names, text, server } = await hosting([write], {}, { tools: { s_write: 'off' } });
  expect(await names()).not.toContain('s_write');
  expect(await text('s_write')).toMatch(/^DENIED: s_write is switched off/);
  expect(server.calls()).toEqual([]);
});

test('a switch with a slip in its name does not leave the tool on', async () => {
  const { callTool, server, home } = await hosting([write], {}, { tools: { s_wirte: 'off' } });
  expect(await callTool('s_write', {}).then(JSON.stringify, String)).toMatch(/s_wirte/);
  expect(server.calls()).toEqual([]);
  expect((await runCli(home, 'doctor')).stdout).toMatch(/FAIL.*tools\.s_wirte/);
});

test('the user is asked first, but not about a call that a rule refuses', async () => {
  const rules = { write: { allow: { path: ['/work/**'] } } };
  const { home, text, server } = await hosting([write], { rules }, { tools: { s_write: 'ask' } });
  openEditor(home);
  expect(await text('s_write', { path: '/work/../etc' })).toMatch(/^DENIED: path must/);
  const rule = 'servers.s.rules.write.allow.path';
  expect(await auditOf(home)).toMatchObject([{ status: 'DENIED', verdict: 'deny', rule }]);

  const call = text('s_write', { path: '/work/a' });
  const question = await vi.waitUntil(() => questionsIn(home).list()[0], 10_000);
  expect(question.target).toBe('write on the server s');
  expect(server.calls()).toEqual([]);
  answer(home, question, 'once');
  expect(await call).toMatch(/work\/a/);
});

test("a server's tools share its limit, but for one that has its own", async () => {
  const tools = ['a', 'b', 'c'].map((name) => tool(name));
  const { text } = await hosting(tools, { rateLimit: '1/h' }, { rateLimits: { s_c: '2/h' } });
  for (const name of ['s_a', 's_c', 's_c']) expect(await text(name)).toMatch(/number/);
  expect(await text('s_b')).toMatch(/^RATE_LIMITED: s is limited to 1\/h.*servers\.s\.rateLimit/);
  expect(await text('s_c')).toMatch(/^RATE_LIMITED: s_c is limited to 2\/h/);
});

test('the deadline ends a silent call, and one that reports progress outlasts it', async () => {
  const { text, callTool, home, config } = await hosting([write]);
  await text('s_write');
  configure(home, { servers: { s: { ...config.servers.s, timeout: 1.5 } } });
  expect(await text('s_write', { ticks: 100, silent: true })).toMatch(
    /^TIMEOUT.*may have had its effect.*servers.s.timeout/,
  );
  const onprogress = vi.fn();
  expect((await callTool('s_write', { ticks: 20 }, { onprogress })).isError).toBeFalsy();
  expect(onprogress).toHaveBeenCalled();
});

describe('a rule that cannot apply', () => {
  test('refuses calls and names its place, if it is invalid', async () => {
    const { text, home, config } = await hosting([write]);
    const rules = { write: { deny: { path: ['regex:('] } } };
    configure(home, { servers: { s: { ...config.servers.s, rules } } });
    expect(await text('s_write')).toMatch(/^CONFIG: .*servers\.s\.rules\.write\.deny\.path\[0\]/);
  });

  test.each([
    [{ wirte: { deny: { path: ['a'] } } }, /rules\.wirte names no tool.*"write"/, false],
    [{ s_write: { deny: { path: ['a'] } } }, /rules\.s_write names no tool/, false],
    [{ write: { deny: { file: ['a'] } } }, /rules\.write\.deny\.file names no argument/, false],
    [{ '*': { deny: { pth: ['a'] } } }, /rules\.\*\.deny\.pth names no argument.*"path"/, false],
    [{ remove_all: { deny: { path: ['a'] } } }, /rules\.remove_all names no tool/, true],
  ])(
    'is reported, and sets aside the tool it was meant for: %j',
    async (rules, report, isListed) => {
      const { names, home } = await hosting([write, tool('other')], { rules });
      expect(await names()).toContain('s_other');
      expect((await names()).includes('s_write')).toBe(isListed);
      expect((await runCli(home, 'servers')).stdout).toMatch(report);
    },
  );
});
