import { describe, expect, test } from 'vitest';
import { formatSlot, parseSlots } from '../../../src/config/slots.ts';
import { formatProblem } from '../../../src/schema/json-schema.ts';
import { httpRequest } from '../../../src/tools/http-request/tool.ts';
import { parseQuery } from '../../../src/tools/shape/json/parse-query.ts';
import { compileCall } from '../../../src/tools/template/call.ts';
import { Digits } from '../../../src/tools/template/exact.ts';
import { fc } from '../../support/property.ts';

const URL_OF_API = 'https://api.test/';

function compile(written, tool = httpRequest) {
  const problems = [];
  const report = (problem) => problems.push(formatProblem(problem));
  return { ...compileCall(tool, { url: URL_OF_API, ...written }, [], report), problems };
}

function fill(written, values): any {
  const template = compile(written);
  expect(template.problems).toEqual([]);
  return template.fill(({ name }) => values[name]);
}

const anyText = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.string({ unit: fc.constantFrom(...'/?#&=%.\\"\'{}<> \r\n\u0001\u0002a'.split('')) }),
);

describe('slots', () => {
  test.each([
    ['{{a}}', [{ name: 'a', path: '' }]],
    ['x{{ a.b[0] }}y', ['x', { name: 'a', path: '.b[0]' }, 'y']],
    ['{"a":{{n}}}', ['{"a":', { name: 'n', path: '' }, '}']],
    ['{{"a": 1}} {{ }} {{1}}', ['{{"a": 1}} {{ }} {{1}}']],
    ['a\\{{b}}', ['a{{b}}']],
  ])('%s', (text, parts) => expect(parseSlots(text)).toEqual(parts));

  test('parts join back to the template', () => {
    const unit = fc.constantFrom('{{', '}}', '{', '}', 'a', '.b', '[0]', '"');
    fc.assert(
      fc.property(fc.string({ unit }), (text) => {
        const parts = parseSlots(text).map((part) =>
          typeof part === 'string' ? part : formatSlot(part),
        );
        expect(parts.join('')).toBe(text);
      }),
    );
  });
});

describe('a value stays a value', () => {
  test('in a path and a query', () => {
    fc.assert(
      fc.property(anyText, anyText, (a, b) => {
        fc.pre(!/^\.{0,2}$/.test(a));
        const url = new URL(fill({ url: 'https://api.test/x/{{a}}/y?q={{b}}&z=1' }, { a, b }).url);
        expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'x', a, 'y']);
        expect([...url.searchParams]).toEqual([
          ['q', b],
          ['z', '1'],
        ]);
        expect(url.hash).toBe('');
      }),
    );
  });

  test('in JSON text, inside quotes or not', () => {
    fc.assert(
      fc.property(anyText, fc.jsonValue({ maxDepth: 2 }), (a, b) => {
        fc.pre(!/\d{16}|e\+/.test(JSON.stringify(b)));
        const { body } = fill({ body: '{"it\'s": "\\"{{a}}", "b": {{b}}}' }, { a, b });
        expect(JSON.parse(body)).toEqual(JSON.parse(JSON.stringify({ "it's": `"${a}`, b })));
      }),
    );
  });

  test('in a form, and in a JSONPath', () => {
    const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
    fc.assert(
      fc.property(anyText, (a) => {
        const filled = fill({ headers, body: 'a={{a}}&b=1', select: "$['{{a}}']" }, { a });
        expect([...new URLSearchParams(filled.body)]).toEqual([
          ['a', a],
          ['b', '1'],
        ]);
        // json-p3 refuses escaped control characters, which is an error and no other query.
        fc.pre(!/[^\P{Cc}\r\n]/u.test(a));
        expect(parseQuery(filled.select).segments).toEqual([
          { descend: false, selectors: [{ type: 'name', name: a }] },
        ]);
      }),
    );
  });

  test('in XML', () => {
    expect(fill({ body: '<a b="{{a}}"/>' }, { a: '"><x>&' }).body).toBe(
      '<a b="&#34;&#62;&#60;x&#62;&#38;"/>',
    );
  });

  test('that looks like a slot', () => {
    expect(fill({ body: { a: 'x {{a}}' } }, { a: '{{b}}', b: 1 }).body).toEqual({ a: 'x {{b}}' });
  });

  test.each(['..', '.', '', undefined])('%j cannot be a path segment', (a) => {
    expect(() => fill({ url: 'https://api.test/users/{{a}}' }, { a })).toThrow(
      'url has {{a}}, which is in the path, so it cannot be empty, . or ..',
    );
  });

  test.each(['other.test/', 'a@other.test', 'a.b', 'a#'])('%s cannot be part of a host', (a) => {
    expect(() => fill({ url: 'https://{{a}}.api.test/' }, { a })).toThrow('part of the host');
  });
});

test('a lone slot keeps its type, and an absent value leaves its member out', () => {
  const written = {
    url: 'https://{{host}}/{{parts}}?a={{none}}&b={{n}}',
    body: { n: '{{n}}', none: '{{none}}', list: ['{{none}}', '{{n}}'] },
  };
  expect(fill(written, { host: 'api.test:8443', n: 2, parts: ['a b', 'c'] })).toEqual({
    url: 'https://api.test:8443/a%20b/c?b=2',
    body: { n: 2, list: [null, 2] },
  });
});

test('a large number keeps its digits, or is refused if it has lost them', () => {
  const written = {
    url: 'https://api.test/{{id}}',
    query: { id: '{{id}}' },
    body: { id: '{{id}}' },
  };
  expect(fill(written, { id: new Digits('9007199254740993') })).toEqual({
    url: 'https://api.test/9007199254740993',
    query: { id: '9007199254740993' },
    body: '{"id":9007199254740993}',
  });
  expect(() => fill(written, { id: 2 ** 53 })).toThrow('Give it as a string');
});

test.each([
  [{ url: 'https://api.test{{path}}' }, 'url has {{path}}, which would run on from the host'],
  [{ heders: { a: '{{a}}' } }, 'heders is not known. Did you mean "headers"?'],
  [{ metod: '{{a}}' }, 'metod is not known. Did you mean "method"?'],
  [{ method: 'FETCH' }, 'method must be one of'],
  [{ headers: { 'content-type': 'application/graphql' }, body: 'a({{a}})' }, 'cannot be encoded'],
])('%j is refused before any call', (written, message) => {
  expect(compile(written).problems).toEqual([expect.stringContaining(message)]);
});

test.each([
  [{ url: '{{url}}', timeout: '{{seconds}}' }, true],
  [{ method: 'head' }, true],
  [{ method: 'POST' }, false],
  [{ method: '{{method}}' }, false],
])('%j is safe: %s', (written, safe) => expect(compile(written).safe).toBe(safe));

test.each([
  [{ url: 'api.test/users' }, 'url must be absolute'],
  [{ url: '/users/{{a}}' }, 'does not start with https://'],
  [{ url: `${URL_OF_API}{{a}}`, select: '$[[' }, 'select is not a JSONPath'],
])('%j could never work, and is refused before any call', (written, message) => {
  expect(compile(written).problems).toEqual([expect.stringContaining(message)]);
});

test('a value stays inside JSON text, in whichever argument that is', () => {
  fc.assert(
    fc.property(anyText, (a) => {
      const text = '{"a": "{{a}}"}';
      const { query, body } = fill({ query: text, body: { payload: text } }, { a });
      expect([JSON.parse(query), JSON.parse(body.payload)]).toEqual([{ a }, { a }]);
    }),
  );
});

test('text that only starts with a bracket is not JSON', () => {
  expect(fill({ body: '[{{level}}] Disk full' }, { level: 'warn' }).body).toBe('[warn] Disk full');
});

test('an absent value does not take the rest of its query parameter with it', () => {
  const url = `${URL_OF_API}?q=repo:{{repo}}+{{more}}&page={{page}}`;
  expect(fill({ url }, { repo: 'a' }).url).toBe(`${URL_OF_API}?q=repo:a+`);
});

test.each([`[?match(@.name, 'a{2}')]`, '["{{b}}"]'])('a path may quote braces: %s', (path) => {
  expect(parseSlots(`{{a${path}}}!`)).toEqual([{ name: 'a', path }, '!']);
});
