import { expect, test } from 'vitest';
import { spawnServer } from '../support/client.ts';
import { scratchHome } from '../support/home.ts';
import { logOf } from '../support/hosting.ts';
import { answer, logged, progress, saying, verbatim } from '../support/verbatim.ts';

function start() {
  const home = scratchHome({ servers: { v: verbatim() } });
  const { send, replyTo, replies } = spawnServer(home);
  let id = 0;
  function say(...lines) {
    const params = { ...saying(...lines), _meta: { progressToken: 'p' } };
    send({ id: ++id, method: 'tools/call', params });
    return replyTo(id);
  }
  const heard = () =>
    replies.filter(({ method }) => /progress|message/.test(method)).map(({ params }) => params);
  return { home, say, heard };
}

test('log messages and progress keep their order, and come before the result', async () => {
  const { say, heard } = start();
  await say(logged('"first"'), progress('"progress":1'), logged('"last"'), answer());
  expect(heard()).toMatchObject([{ data: 'first' }, { progress: 1 }, { data: 'last' }]);
});

test('malformed progress is not passed on', async () => {
  const { say, heard } = start();
  await say(progress('"progress":1,"message":{}'), progress('"progress":2'), answer());
  expect(heard()).toEqual([{ progress: 2, progressToken: 'p' }]);
});

test.each(['null', '"text"'])(
  'a _meta of %s, which a client would drop, is removed',
  async (meta) => {
    const { result } = await start().say(answer(`{"content":[],"_meta":${meta}}`));
    expect(result).toEqual({ content: [] });
  },
);

test('an answer that comes when its call has ended is neither sent nor logged', async () => {
  const { say, home } = start();
  await say(answer(), answer('{"content":[{"type":"text","text":"private"}]}'));
  expect((await say(answer())).result).toEqual({ content: [] });
  expect(logOf(home, 'v')).not.toContain('private');
});
