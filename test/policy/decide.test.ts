import { describe, expect, test } from 'vitest';
import { defaultConfig } from '../../src/config/parse.ts';
import { parseAddress } from '../../src/policy/address.ts';
import { decideOnAddresses, decideOnName } from '../../src/policy/decide.ts';
import { compilePolicy } from '../../src/policy/network-policy.ts';
import { httpTarget, normaliseHost } from '../../src/policy/target.ts';
import { formatProblem } from '../../src/schema/json-schema.ts';
import { fc } from '../support/property.ts';

// Nothing here is dialled or looked up: these are pure functions of the text.
const PUBLIC = '93.184.215.14';

const compile = (network): Promise<any> =>
  compilePolicy({ ...defaultConfig().network, ...network });

/** "GET url", "probe host port" or "send host port". */
function targetOf(text) {
  const [verb, place, port] = text.split(' ');
  return port
    ? { kind: verb, host: normaliseHost(place), port: Number(port) }
    : httpTarget(verb, new URL(place));
}

async function decide(network, text, addresses = [PUBLIC]) {
  const { value: policy } = await compile(network);
  const target = targetOf(text);
  return (
    decideOnName(policy, target) ?? decideOnAddresses(policy, target, addresses.map(parseAddress))
  );
}
const verdict = async (network, text, addresses?) =>
  (await decide(network, text, addresses)).verdict;

describe('address classes', () => {
  test.each([
    [
      'private',
      '10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 fc00:: fdff::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:c0a8:1::',
    ],
    ['loopback', '127.0.0.1 127.255.255.255 ::1 0.0.0.0 :: ::ffff:127.0.0.1'],
    ['CGNAT', '100.64.0.0 100.127.255.255'],
    [
      'link-local',
      '169.254.0.0 169.254.169.254 fe80::1 fd00:ec2::254 100.100.100.200 168.63.129.16 ::ffff:a9fe:a9fe',
    ],
    [
      'reserved',
      '0.0.0.1 198.18.0.0 198.19.255.255 192.0.2.1 224.0.0.1 255.255.255.255 2001:db8::1 ff02::1 2001::1',
    ],
    [
      'public',
      '9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 126.255.255.255 128.0.0.0 100.63.255.255 100.128.0.0 169.253.255.255 169.255.0.0 198.17.255.255 198.20.0.0 223.255.255.255 2606:4700::1 64:ff9b::808:808',
    ],
  ])('%s', (name, addresses) => {
    for (const address of addresses.split(' '))
      expect(parseAddress(address).class, address).toBe(name);
  });

  test('every spelling of an IPv4 address gets the same verdict', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(10, 100, 127, 169, 172, 192, 8),
        fc.nat(2 ** 24 - 1),
        async (first, rest) => {
          const number = first * 2 ** 24 + rest;
          const dotted = normaliseHost(String(number));
          const spellings = [
            dotted,
            `${dotted}.`,
            number,
            `0x${number.toString(16)}`,
            `0${number.toString(8)}`,
            `[::ffff:${dotted}]`,
          ];
          const verdicts = await Promise.all(
            spellings.map((host) => verdict({}, `GET https://${host}/`)),
          );
          expect(new Set(verdicts).size).toBe(1);
        },
      ),
    );
  });
});

describe('with no rules', () => {
  test.each([
    ['GET https://example.com/', 'allow'],
    ['POST https://example.com:8443/', 'allow'],
    ['probe example.com 22', 'allow'],
    ['probe localhost 5432', 'allow'],
    ['GET http://example.com/', 'ask'],
    ['GET https://localhost:3000/', 'ask'],
    ['GET http://0.0.0.0:3000/', 'ask'],
    ['GET https://192.168.1.1/', 'ask'],
    ['probe 10.0.0.1 22', 'ask'],
    ['probe localhost 8080', 'ask'],
    ['send example.com 25', 'ask'],
    ['GET http://169.254.169.254/', 'deny'],
    ['GET file:///etc/passwd', 'deny'],
    ['GET ftp://example.com/', 'deny'],
  ])('%s: %s', async (target, expected) => expect(await verdict({}, target)).toBe(expected));

  test.each([
    ['198.18.0.7', '198.18.0.0/15'],
    ['100.64.1.1', '100.64.0.0/10'],
  ])(
    'a name that a VPN resolves to %s is refused with its range and a rule that works',
    async (address, range) => {
      const { reason, remedy } = await decide({}, 'GET https://example.com/', [address]);
      expect(reason).toContain(range);
      expect(await verdict({ allow: [remedy] }, 'GET https://example.com/', [address])).toBe(
        'allow',
      );
    },
  );

  test('of mixed addresses only the allowed ones may be dialled', async () => {
    const { addresses } = await decide({}, 'GET https://example.com/', ['10.0.0.1', PUBLIC]);
    expect(addresses.map(({ text }) => text)).toEqual([PUBLIC]);
  });

  test('allowlistOnly refuses on the name, before any lookup', async () => {
    const { value } = await compile({ mode: 'allowlistOnly', allow: ['127.0.0.1', 'b.test'] });
    expect(decideOnName(value, targetOf('GET https://a.test/')).verdict).toBe('ask');
    expect(decideOnName(value, targetOf('probe ::1 22')).verdict).toBe('ask');
  });
});

describe('an allow rule', () => {
  test.each([
    ['example.com', 'GET http://EXAMPLE.com./x', 'GET http://api.example.com/'],
    ['example.com', 'send example.com 25', 'GET http://notexample.com/'],
    [' Example.com/ ', 'GET http://example.com/', 'GET http://example.com.evil.test/'],
    ['example.com:81', 'GET http://example.com:81/', 'GET http://example.com/'],
    ['*.example.com', 'GET http://a.b.example.com/', 'GET http://example.com/'],
    ['*.example.com', 'GET http://a.example.com/', 'GET http://aexample.com/'],
    ['bücher.example', 'GET http://xn--bcher-kva.example/', 'GET http://bucher.example/'],
    ['10.0.0.0/8', 'GET http://10.1.2.3/', 'GET http://11.0.0.1/'],
    ['10.0.0.0/8:5432', 'probe 10.1.2.3 5432', 'probe 10.1.2.3 22'],
    ['fd00::/8', 'probe fd00::1 22', 'probe fc00::1 22'],
    ['[::1]:3000', 'GET http://[0:0:0:0:0:0:0:1]:3000/', 'GET http://127.0.0.1:3000/'],
    ['localhost:3000', 'GET http://127.0.0.1:3000/', 'GET http://localhost:3001/'],
    ['127.0.0.1:3000', 'GET http://localhost:3000/', 'GET http://127.0.0.2:3000/'],
    ['*.localhost', 'GET http://app.localhost:3000/', 'GET http://app.localhost:8080/'],
    ['https://a.test/v1/', 'GET https://a.test/v1', 'GET https://a.test/v10'],
    ['https://a.test/v1/*', 'GET https://a.test/v1/x', 'GET https://a.test/v1/../admin'],
    ['https://a.test/v1', 'GET https://a.test/v1/a%2Fb', 'GET https://a.test/v1/..%2Fadmin'],
    ['https://a.test/v1', 'GET https://a.test/v1/x?y', 'GET https://a.test/v1/..;/admin'],
    ['https://a.test', 'GET https://a.test:443/', 'GET http://a.test/'],
    ['https://a.test', 'PUT https://a.test/', 'send a.test 443'],
    ['get, HEAD a.test', 'HEAD http://a.test/', 'POST http://a.test/'],
    ['tcp://a.test:25', 'send a.test 25', 'GET http://a.test:25/'],
    ['/api\\d+\\.test/', 'GET http://api12.test/', 'GET http://api12.test.evil.test/'],
    ['/\\.corp\\.test$/', 'GET http://a.corp.test/', 'GET http://evil.test/.corp.test'],
    [
      '/https://a\\.test/v\\d/',
      'GET https://a.test/v2/x',
      'GET https://evil.test/https://a.test/v2',
    ],
  ])('%s admits %s but not %s', async (rule, inside, outside) => {
    const network = { mode: 'allowlistOnly', allow: [rule] };
    expect(await decide(network, inside)).toMatchObject({ verdict: 'allow', rule: rule.trim() });
    expect(await verdict(network, outside)).toBe('ask');
  });

  test.each([
    ['*', '10.0.0.1', 'ask'],
    ['*.example.com', '10.0.0.1', 'ask'],
    ['/.*/', '127.0.0.1', 'ask'],
    ['127.0.0.1', '127.0.0.1', 'ask'],
    ['db.example.com', '10.0.0.1', 'allow'],
    ['10.0.0.0/24', '10.0.0.1', 'allow'],
    ['db.example.com', '169.254.169.254', 'deny'],
    ['169.254.0.0/16', '169.254.169.254', 'deny'],
    ['169.254.169.254', '169.254.169.254', 'allow'],
  ])('%s, for a name that resolves to %s: %s', async (rule, address, expected) => {
    expect(await verdict({ allow: [rule] }, 'GET http://db.example.com/', [address])).toBe(
      expected,
    );
  });

  test.each([
    ['localhost', 'ask'],
    ['127.0.0.1:*', 'ask'],
    ['127.0.0.0/8', 'ask'],
    ['*:8080', 'ask'],
    ['localhost:8080', 'allow'],
    ['http://127.0.0.1:8080/', 'allow'],
  ])('%s, for a blocked local port: %s', async (rule, expected) => {
    expect(await verdict({ allow: [rule] }, 'GET http://127.0.0.1:8080/')).toBe(expected);
  });

  test('with a regex that backtracking could not finish is decided', async () => {
    expect(await verdict({ allow: ['/(a+)+b/'] }, `GET http://${'a'.repeat(60)}.test/`)).toBe(
      'ask',
    );
  });
});

describe('a deny rule', () => {
  test.each([
    ['a.test', 'probe A.TEST. 1'],
    ['/test/', 'GET https://a.test/'],
    ['93.184.0.0/16', 'GET https://a.test/'],
    ['localhost:5432', 'probe ::1 5432'],
    ['127.0.0.1', 'probe localhost 1'],
    ['127.0.0.1', 'probe 0.0.0.0 1'],
    ['https://a.test/admin', 'GET https://a.test//Admin/x'],
    ['https://a.test/admin', 'GET https://a.test/%61dmin'],
    ['https://a.test/admin', 'GET https://a.test/x/..%2fadmin'],
    ['DELETE https://a.test/', 'send a.test 443'],
  ])('%s refuses %s', async (rule, target) => {
    expect(await decide({ allow: ['a.test'], deny: [rule] }, target)).toMatchObject({
      verdict: 'deny',
      rule,
      addresses: [],
    });
  });

  test('for some requests leaves the others', async () => {
    expect(
      await verdict(
        { deny: ['DELETE a.test', 'https://a.test/admin'] },
        'GET https://a.test/administer',
      ),
    ).toBe('allow');
  });

  const host = fc.constantFrom('a.test', 'x.a.test', 'localhost', '127.0.0.1', '10.0.0.1', '[::1]');
  const port = fc.constantFrom(80, 443, 8080);
  const rule = fc.oneof(
    host,
    fc.constantFrom('*', '*.a.test', '10.0.0.0/8', '/a\\.test/', 'GET a.test', 'http://a.test/v1'),
    fc.tuple(host, port).map((parts) => parts.join(':')),
  );
  const target = fc
    .tuple(fc.constantFrom('GET http', 'POST https'), host, port, fc.constantFrom('', 'v1/x'))
    .map(([start, name, number, path]) => `${start}://${name}:${number}/${path}`);

  test('wins over any allow rules, itself included', async () => {
    await fc.assert(
      fc.asyncProperty(rule, fc.array(rule), target, async (one, others, text) => {
        const admits = (await verdict({ mode: 'allowlistOnly', allow: [one] }, text)) === 'allow';
        const outcome = await verdict({ allow: [...others, one], deny: [one] }, text);
        expect(!admits || outcome === 'deny').toBe(true);
      }),
    );
  });

  test('aside, the rule that a refusal names lifts it', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(rule), target, async (allow, text) => {
        const { remedy = 'unused.test' } = await decide({ mode: 'allowlistOnly', allow }, text);
        expect(await verdict({ mode: 'allowlistOnly', allow: [...allow, remedy] }, text)).toBe(
          'allow',
        );
      }),
    );
  });
});

describe('a mistyped rule', () => {
  test.each([
    ['', 'expected host'],
    ['a.test, b.test', 'one rule an entry'],
    ['GRAB a.test', '"GRAB" is not one of GET'],
    ['a.test:99999', 'the port'],
    ['a.test/v1', 'starts with https://'],
    ['*example.com', 'expected host'],
    ['192.168.1', 'four decimal parts'],
    ['8080', 'four decimal parts'],
    ['192.168.*.*', 'expected host'],
    ['10.0.0.0/33', 'not a CIDR'],
    ['ftp://a.test', 'the scheme'],
    ['https://a.test/*/x', 'no wildcard'],
    ['https://a.test/?x=1', 'no query'],
    ['/unclosed', 'between slashes'],
    ['/a(?=b)/', 'RE2 syntax'],
    ['/a)|(b/', 'RE2 syntax'],
  ])('%j fails the policy and names its place', async (rule, why) => {
    const { problems } = await compile({ deny: ['ok.test', rule] });
    expect(problems.map(formatProblem)).toEqual([expect.stringMatching(/^network\.deny\[1\] /)]);
    expect(problems[0].message).toContain(why);
  });
});
