import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCli } from '../support/client.ts';
import { folderWith } from '../support/files.ts';
import { scratchHome } from '../support/home.ts';
import { startProtected } from '../support/oauth.ts';
import { startOrigin } from '../support/origin.ts';
import { rpc, startService } from '../support/service.ts';
import { hosting, tool } from '../upstream/tools/scripted.ts';
import { shownAs, tokensOf } from './pages.ts';

// The messages that the page quotes in its text, since no one command provokes them.

const QUOTED = tokensOf('docs/troubleshooting.md')
  .flatMap(({ children }) => children ?? [])
  .filter(({ type }) => type === 'code_inline')
  .map(({ content }) => content);

/** Matches output that holds this quotation, which must be on the page. */
function quoted(text) {
  if (!QUOTED.includes(text)) throw new Error(`The page does not quote: ${text}`);
  return shownAs(`…${text}…`);
}

const complaint = async (home, ...args) => (await runCli(home, ...args)).stderr;

test('a home that cannot be written to', async () => {
  const home = scratchHome();
  writeFileSync(home.audit, '');
  const said = await complaint(home, 'call', 'get_current_time');
  expect(said).toMatch(quoted('FAILED: The call was not made, because it could not be audited'));
});

test("a repository's tool that is not approved", async () => {
  const root = folderWith({ '.toolgate/api.yaml': 'tools: {}' });
  const said = await complaint(scratchHome(), 'call', 'status', '--root', root);
  expect(said).toMatch(quoted('The user has not approved the tools in …'));
});

test('a hosted tool that has changed', async () => {
  const { server, text } = await hosting([tool('a')]);
  server.list([tool('a', { keys: { type: 'string' } })]);
  expect(await text('s_a')).toMatch(quoted('… is held back'));
});

test('a remote server with no sign-in', async () => {
  const home = scratchHome((await startProtected()).config());
  expect(await complaint(home, 'call', 'far_echo')).toMatch(
    quoted('The server "…" needs a sign-in'),
  );
});

test('a port that is taken', async () => {
  const { port } = await startOrigin();
  const said = await complaint(scratchHome(), 'serve', '--port', String(port));
  expect(said).toMatch(quoted('Cannot listen on port … it is in use'));
});

test('a service that turns a client away', async () => {
  const { send, url } = await startService(scratchHome());
  const cases: [object, number, string][] = [
    [{ token: null }, 401, 'Send a token as "Authorization: Bearer TOKEN"'],
    [{ token: 'mistyped' }, 401, 'The token is unknown or revoked'],
    [{ headers: { host: 'tools.example' } }, 403, 'This Host is not in serve.allowedHosts'],
    [
      { headers: { origin: 'https://a.example' } },
      403,
      'This Origin is not in serve.allowedOrigins',
    ],
    [{ to: new URL(url).origin }, 404, 'MCP is served at /mcp'],
    [{ headers: { 'mcp-session-id': 'gone' } }, 404, 'There is no such session'],
  ];
  for (const [options, expected, quote] of cases) {
    const { status, body } = await send(rpc('tools/list'), options);
    expect(status).toBe(expected);
    expect(body.error.message).toMatch(quoted(quote));
  }
});
