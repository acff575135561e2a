import { expect, test } from 'vitest';
import { createToken } from '../../src/store/tokens.ts';
import { scratchHome } from '../support/home.ts';
import { fixture, hostingClient } from '../support/hosting.ts';
import { eventually, startService } from '../support/service.ts';

/** Two clients of one service. Each answers a question with its own name. */
async function twoClients(setting, { era = 'old', server = 'old' } = {}) {
  const fx = fixture('--era', server);
  const home = scratchHome({ servers: { fx: { ...fx.entry, ...setting } } });
  const service = await startService(home, { name: 'first' });
  async function join(name) {
    const options = { capabilities: { elicitation: { form: {} } } };
    const { client, transport } = await service.connect({
      era,
      token: createToken(home, name),
      options,
    });
    const asked = [];
    client.setRequestHandler('elicitation/create', ({ params }) => {
      asked.push(params.message);
      return { action: 'accept', content: { name } };
    });
    return { ...hostingClient(client), transport, asked };
  }
  return { fx, one: await join('one'), two: await join('two') };
}

/** Resolves once the server has the call, which then stays open. */
const keepBusy = (user) =>
  new Promise((onprogress) => void user.say('fx_wait', {}, { onprogress }).catch(() => {}));

test('each client has a copy of its own, which ends with its session', async () => {
  const { fx, one, two } = await twoClients({});
  await one.names();
  const [first, second] = [await one.about(), await two.about()];
  expect(fx.pids()).toEqual([first.pid, second.pid]);

  await one.say('fx_grow');
  await eventually(async () =>
    expect((await one.client.listResources()).resources).toHaveLength(2),
  );
  expect((await two.client.listResources()).resources).toHaveLength(1);

  await one.transport.terminateSession();
  await eventually(() => expect(fx.living()).toEqual([second.pid]));
});

test.each(['old', 'new'])('a shared server runs once for clients of the %s era', async (era) => {
  const { fx, one, two } = await twoClients({ shared: true }, { era });
  const counts = (await Promise.all([one.about(), two.about()])).map(({ count }) => count);
  expect([counts.sort((a, b) => a - b), fx.pids().length]).toEqual([[1, 2], 1]);
  expect([await one.say('fx_elicit'), await two.say('fx_elicit')]).toEqual([
    'Hello, one',
    'Hello, two',
  ]);
});

test('what a shared server says to no one in particular reaches no one', async () => {
  const { one, two } = await twoClients({ shared: true });
  await keepBusy(two);
  await expect(one.say('fx_elicit')).rejects.toThrow(/cannot tell whom to ask/);
  await one.say('fx_log', { message: 'private' });

  await one.client.subscribeResource({ uri: 'note://first' });
  await two.say('fx_touch', { uri: 'note://first' });
  await eventually(() => expect(one.heard('resources/updated')).toHaveLength(1));
  expect([two.asked, two.heard('message'), two.heard('resources/updated')]).toEqual([[], [], []]);
});

test('a shared server of the new era asks the right client while another is busy', async () => {
  const { one, two } = await twoClients({ shared: true }, { era: 'new', server: 'new' });
  await keepBusy(two);
  expect([await one.say('fx_elicit'), two.asked]).toEqual(['Hello, one', []]);
});

test("one client cannot go on with another's call", async () => {
  const { one, two } = await twoClients({ shared: true }, { era: 'new' });
  const { requestState } = await one.client.callTool(
    { name: 'fx_elicit' },
    { allowInputRequired: true },
  );
  const inputResponses = { input: { action: 'accept', content: { name: 'later' } } };
  const retry = { name: 'fx_elicit', requestState, inputResponses };
  await expect(two.client.callTool(retry)).rejects.toMatchObject({ code: -32602 });
  expect((await one.client.callTool(retry)).content[0].text).toBe('Hello, later');
});
