import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { observable } from '../../src/extension/observable.ts';
import { checkEdit } from '../../src/extension/settings/page/check.ts';
import { applyEdits, changesBetween } from '../../src/extension/settings/page/draft.ts';
import { formOf } from '../../src/extension/settings/page/form.ts';
import { settingsModel } from '../../src/extension/settings/page/model.ts';
import { previewOf, redecide } from '../../src/extension/settings/page/replay.ts';
import { suggestionsFor } from '../../src/extension/settings/page/suggestions.ts';
import { trialOf } from '../../src/extension/settings/page/trial.ts';
import { writesFor } from '../../src/extension/settings/page/writes.ts';
import { compileValues, publish } from '../../src/extension/settings/publish.ts';
import { withValue } from '../../src/extension/settings/user-values.ts';
import { targetOf } from '../../src/policy/target.ts';
import { valueAt } from '../../src/schema/json-value.ts';
import { startEngine } from '../support/engine.ts';
import { scratchHome } from '../support/home.ts';
import { startOrigin } from '../support/origin.ts';
import { fc } from '../support/property.ts';
import { TRACES, VALUE } from '../support/secrets.ts';

// Targets here are records and strings for the pure decision functions. None is dialled.

const ALLOW = ['network', 'allow'];
const add = (path, item) => ({ kind: 'item', path, add: item });
const set = (path, value) => ({ kind: 'set', path, value });
const compiled = async (values) => (await compileValues(values)).value;
const policyOf = async (network) => (await compiled({ network })).policy;

const record = (target, more = {}) => ({
  client: 'codex',
  tool_name: 'http_request',
  status: 'DENIED',
  verdict: 'ask',
  target,
  access: 'GET',
  ...more,
});

describe('an edit', () => {
  test.each([
    [add(ALLOW, 'a b'), /"a" is not one of GET/],
    [add(ALLOW, '/(?=a)/'), /RE2/],
    [add(ALLOW, 'a.test'), /in the list already/],
    [add(ALLOW, 'a'.repeat(2001)), /longer than 2000/],
    [add(['network', 'blockedLocalPorts'], 70000), /integer from 1 up to 65535/],
    [add(['secrets', 'api', 'origins'], '*.com'), /too wide/],
    [set(['network', 'hostRateLimits', 'a:b'], '1/s'), /is not a rule: the port/],
    [set(['rateLimits', 'http_request'], 'fast'), /like "10\/s"/],
    [set(['cache', 'defaultTtl'], -1), /number from 0/],
    [set(['network', 'proxy'], 'http://a.test'), /not edited on this page/],
  ])('%#: is refused in the words of the real parser', async (edit, problem) => {
    // A mistake elsewhere neither hides this one nor is blamed on it.
    const draft = { network: { allow: ['a.test'] }, timeout: 'soon' };
    expect((await checkEdit(draft, edit)).problem).toMatch(problem);
  });

  test.each([
    ['*', 'Anything to any public host, any port'],
    ['GET https://a.test/v1/', 'GET over HTTPS to a.test, port 443, under /v1'],
    ['tcp://10.0.0.0:5432', 'TCP checks and data to 10.0.0.0, port 5432'],
    ['*.localhost:80', 'Anything to any host under localhost, port 80'],
  ])('%s is put into words', async (rule, meaning) => {
    expect(await checkEdit({}, add(ALLOW, rule))).toEqual({ meaning });
  });

  test('of a list that was never set starts from its default', () => {
    const edit = { kind: 'item', path: ['network', 'blockedLocalPorts'], remove: 8080 };
    const [{ lines }] = changesBetween({}, applyEdits({}, [edit]));
    expect(lines).toEqual(['network.blockedLocalPorts: remove 8080']);
  });

  test('of its origins does not bring back a deleted secret', () => {
    expect(applyEdits({}, [add(['secrets', 'gone', 'origins'], 'a.test')])).toEqual({});
  });
});

test('no step of a save allows what neither the old settings nor the new ones do', async () => {
  const rules = fc.subarray(['*', 'a.test', 'b.test', 'localhost', 'localhost:8080']);
  const settings = fc.record({
    network: fc.record({
      mode: fc.constantFrom('standard', 'allowlistOnly'),
      allow: rules,
      deny: rules,
      blockedLocalPorts: fc.subarray([3000, 8080]),
    }),
  });
  const targets = [
    'https://a.test',
    'http://b.test',
    'http://localhost:8080',
    'http://localhost:3000',
  ].map((url) => targetOf(record(url)));
  async function allowed(values) {
    const { policy } = await compiled(values);
    return targets.filter((target) => redecide(policy, target).verdict === 'allow');
  }
  await fc.assert(
    fc.asyncProperty(settings, settings, async (saved, draft) => {
      const either = [...(await allowed(saved)), ...(await allowed(draft))];
      let now = saved;
      for (const { path, value } of writesFor(saved, draft)) {
        now = withValue(now, path, value);
        expect(either).toEqual(expect.arrayContaining(await allowed(now)));
      }
      expect(changesBetween(now, draft)).toEqual([]);
    }),
  );
});

describe('a trial', () => {
  const trial = async (values, text, access = 'GET', calls = []) =>
    trialOf(await compileValues(values), { text, access }, calls);

  test.each([
    ['https://A.test./x', 'GET', 'deny', 'a.test'],
    ['file:///etc/hosts', 'GET', 'deny', 'default'],
    ['http://localhost:8080', 'GET', 'ask', 'network.blockedLocalPorts'],
    ['http://[::1]:3000', 'POST', 'allow', 'localhost'],
    ['tcp://b.test:25', 'send', 'ask', 'default'],
  ])('of %s is certain', async (text, access, verdict, rule) => {
    const values = { network: { allow: ['localhost'], deny: ['a.test'] } };
    expect(await trial(values, text, access)).toMatchObject({
      likely: { verdict, rule, when: undefined },
      otherwise: [],
    });
  });

  test('of a name says which addresses would change the answer', async () => {
    const { likely, otherwise } = await trial({ network: { deny: ['10.0.0.0/8'] } }, 'a.test/x');
    expect([likely, ...otherwise].map(({ when, verdict }) => `${when}: ${verdict}`)).toEqual([
      'a public address: allow',
      'an address in 10.0.0.0/8: deny',
      'a private address: ask',
      'this machine: ask',
    ]);
  });

  test('leads with the address that the name had in the audit', async () => {
    const calls = [record('https://a.test/', { addresses: ['10.1.2.3'] })];
    expect(await trial({}, 'https://a.test/x', 'GET', calls)).toMatchObject({
      likely: { verdict: 'ask', when: '10.1.2.3, as it last did' },
      otherwise: [{ verdict: 'allow', when: 'a public address' }],
    });
  });

  test('says what overrides the rules', async () => {
    expect((await trial({ tools: { http_request: 'off' } }, 'a.test')).note).toMatch(
      /switched off/,
    );
    expect((await trial({ paused: true }, 'a.test')).note).toMatch(/paused/);
    expect((await trial({ timeout: 'x' }, 'a.test')).problem).toMatch(/Every call is refused/);
  });

  test('answers whatever is typed', async () => {
    const settings = await compileValues({ network: { allow: ['fd00::/8', '0.0.0.0/0'] } });
    const text = fc.oneof(fc.string(), fc.webUrl());
    fc.assert(
      fc.property(text, fc.constantFrom('GET', 'probe'), (text, access) => {
        expect(trialOf(settings, { text, access }, []).kind).toMatch(/^(unclear|decided)$/);
      }),
    );
  });
});

describe('suggestions', () => {
  test('leave out what is denied, turned down, a metadata address or allowed by now', async () => {
    const calls = [
      record('http://denied.test/'),
      record('http://no.test/', { approval: 'refused' }),
      record('https://meta.test/', { addresses: ['169.254.169.254'] }),
      record('http://allowed.test/'),
      record('https://wiki.test/api/a', { addresses: ['10.0.0.7'] }),
    ];
    const policy = await policyOf({ allow: ['allowed.test'], deny: ['denied.test'] });
    expect(suggestionsFor(policy, calls)).toMatchObject([
      { rule: 'GET https://wiki.test/api/a', host: 'wiki.test:443' },
    ]);
  });

  test('admit every call that they were made from, and no other method', async () => {
    const paths = fc.array(fc.constantFrom('v1', 'v10', 'a,b', '', '[redacted]'), { maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(fc.array(paths, { minLength: 1 }), async (all) => {
        const calls = all.map((path) => record(`http://localhost:8080/${path.join('/')}`));
        const [{ rule }] = suggestionsFor(await policyOf({}), calls);
        const policy = await policyOf({ allow: [rule] });
        for (const call of calls) expect(redecide(policy, targetOf(call)).verdict).toBe('allow');
        expect(redecide(policy, targetOf({ ...calls[0], access: 'PUT' })).verdict).toBe('ask');
      }),
    );
  });
});

test('a preview judges on recorded addresses, and says where it had to assume', async () => {
  const calls = [
    record('https://wiki.test/', { addresses: ['10.0.0.7'] }),
    record('http://plain.test/'),
    record('C:\\a.txt', { tool_name: 'read_local_file', access: 'read', status: 'OK' }),
    record(undefined, { status: 'INVALID_ARGUMENTS', verdict: undefined }),
  ];
  const draft = {
    network: { allow: ['10.0.0.0/8', 'plain.test'] },
    tools: { read_local_file: 'off' },
  };
  expect(previewOf(await compileValues({}), await compiled(draft), calls)).toMatchObject({
    replayed: 3,
    totals: { allow: 2, ask: 0, deny: 1 },
    shifts: [
      { target: 'read_local_file', from: 'allow', to: 'deny' },
      { target: 'GET https://wiki.test/', rule: '10.0.0.0/8', caveat: undefined },
      { target: 'GET http://plain.test/', caveat: 'if its address is public' },
    ],
  });
});

describe('the model', () => {
  async function open(initial, { refuses = '' } = {}) {
    const home = scratchHome();
    const server = startEngine({}, { home });
    const health = observable({ state: { kind: 'running' } });
    let values;
    async function replace(next) {
      values = next;
      const published = await publish(home, values);
      health.set({ ...health.value, published, status: await server.engine.status() });
    }
    async function update(key, edit) {
      if (key === refuses) throw new Error('The file is busy.');
      await replace(withValue(values, key.split('.'), edit(valueAt(values, key.split('.')))));
    }
    await replace(initial);
    const model = settingsModel({ home, health, settings: { values: () => values, update } });
    const following = model.state.onChange(() => {});
    onTestFinished(() => following.dispose());
    const when = (holds) =>
      vi.waitUntil(
        () => model.state.value && holds(model.state.value) && model.state.value,
        20_000,
      );
    return { ...model.requests, changes: model.changes, server, replace, when };
  }

  test("a preview of a real call's record comes true", async () => {
    const origin = await startOrigin((_, response) => response.end());
    const page = await open({});
    await expect(page.server.http(`${origin.url}/a`)).rejects.toThrow(/^DENIED/);
    const { suggestions } = await page.when((state) => state.suggestions.length > 0);
    await page.stage(add(ALLOW, suggestions[0].rule));
    expect((await page.when((state) => state.preview)).preview.totals.allow).toBe(1);
    await page.save();
    expect(await page.server.http(`${origin.url}/a`)).toMatchObject({ status: 200 });
  });

  test('a save that fails halfway keeps the rest, and has widened nothing', async () => {
    const page = await open({}, { refuses: 'timeout' });
    await page.stage(add(ALLOW, '*'));
    await page.stage(add(['network', 'deny'], 'a.test'));
    await page.stage(set(['timeout'], 5));
    await expect(page.save()).rejects.toThrow('The file is busy.');
    expect(page.changes()).toEqual(['timeout: 30 → 5', 'network.allow: add *']);
  });

  test('an edit that was also made outside does not come back when that is undone', async () => {
    const page = await open({});
    await page.stage(add(ALLOW, 'a.test'));
    await page.replace({ network: { allow: ['a.test'] } });
    await page.replace({});
    expect(page.changes()).toEqual([]);
  });

  test('a credential that was put into the settings does not reach the page', async () => {
    const page = await open({
      network: { proxy: `http://me:${VALUE}@proxy.test` },
      secrets: {
        a: VALUE,
        b: { value: VALUE },
        c: { env: `${VALUE} ` },
        d: { command: ['echo', VALUE] },
        e: { header: 'X-Key', prefix: VALUE },
      },
    });
    const state = await page.when(({ secrets }) => secrets.length === 5);
    expect(state.secrets.map(({ problem }) => Boolean(problem))).toEqual([
      true,
      true,
      true,
      false,
      false,
    ]);
    expect(JSON.stringify(state)).not.toMatch(TRACES);
  });

  test("the tools are the server's, and a misspelt one can be removed", async () => {
    const page = await open({ tools: { http_requets: 'off' } });
    const { tools, problems } = await page.when((state) => state.tools);
    expect(tools.find(({ name }) => name === 'tcp_connect').rate.fallback).toBe('10/s');
    expect(tools.at(-1)).toMatchObject({ name: 'http_requets', title: undefined });
    expect(problems).toEqual([expect.stringContaining('Did you mean "http_request"')]);
    await page.stage(set(['tools', 'http_requets'], undefined));
    await page.save();
    await page.when((state) => state.problems.length === 0);
  });
});

test("a user's tool shows the rate limit that it shares", async () => {
  const status = { tools: [{ name: 'find', title: 'find', rateLimit: '100/s' }] } as never;
  const { tools } = await formOf({ saved: {}, draft: {}, status, stored: [], calls: [] });
  expect(tools?.[0].rate).toMatchObject({ text: '', fallback: '100/s' });
});
