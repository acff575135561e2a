import { describe, expect, test } from 'vitest';
import { fillArguments, fillInput } from '../../../src/tools/run-command/arguments.ts';
import { fc } from '../../support/property.ts';

const LINUX = { platform: 'linux', path: '/usr/bin/tool' } as const;
const windows = (path) => ({ platform: 'win32', path }) as const;

const fill = (args, values, reader: any = LINUX, more = {}) =>
  fillArguments({ program: 'tool', args, ...more }, values, reader);

test.each([
  [['log', '-n', '{{n}}'], { n: 5 }, ['log', '-n', '5']],
  [['--author={{who}}'], { who: '-a b' }, ['--author=-a b']],
  [['{{a}}..{{b}}'], { a: 'x', b: '-y' }, ['x..-y']],
  [['{{text}}', ''], { text: '' }, ['', '']],
  [['a', '--author={{who}}', 'b'], {}, ['a', 'b']],
  [['{{who}}', '{{constructor}}'], { who: null }, []],
  [['{{files}}'], { files: ['a b', 'c'] }, ['a b', 'c']],
  [['{{files}}'], { files: [] }, []],
  [['--tag={{tags}}'], { tags: ['a', 2] }, ['--tag=a', '--tag=2']],
  [[['-e', '{{patterns}}'], 'x'], { patterns: ['a', 'b'] }, ['-e', 'a', '-e', 'b', 'x']],
  [[['--author', '{{who}}'], 'x'], {}, ['x']],
  [[['--all', '{{all}}']], { all: true }, ['--all']],
  [[['--all', '{{all}}']], { all: false }, []],
  [['--all={{all}}', '{{all}}'], { all: false }, ['--all=false', 'false']],
  [['{{filter}}'], { filter: { a: [1] } }, ['{"a":[1]}']],
  [['{{a}}'], { a: '{{b}}', b: 'no' }, ['{{b}}']],
  [['{{.Names}}', '\\{{json .}}'], {}, ['{{.Names}}', '{{json .}}']],
])('%j with %j gives %j', (args, values, expected) => {
  expect(fill(args, values)).toEqual(expected);
});

describe('a value is never read as a flag', () => {
  test.each([
    [['{{x}}'], { x: '--output=file' }],
    [['{{x}}'], { x: -5 }],
    [['{{x}}.txt'], { x: '-' }],
    [['{{x}}'], { x: ['fine', '-r'] }],
    [['{{empty}}{{x}}'], { empty: '', x: '-r' }],
    [['run', 'test', '--', '{{x}}'], { x: '--config=other' }],
    [[['-e', '{{x}}']], { x: '-r' }],
  ])('%j with %j', (args, values) => {
    expect(() => fill(args, values)).toThrow(/^x must not start with "-".*allowLeadingDash/);
  });

  test('nor does an empty one turn the text after it into a flag', () => {
    expect(() => fill(['{{x}}-rf'], { x: '' })).toThrow(/^x must not be empty/);
  });

  test('unless the user allows it for that slot', () => {
    const more = { allowLeadingDash: ['x'] };
    expect(fill(['{{x}}'], { x: -5 }, LINUX, more)).toEqual(['-5']);
    expect(() => fill(['{{y}}'], { y: -5 }, LINUX, more)).toThrow(/^y must not/);
  });

  test.each(['/s', '\u2013Command', '\u00adr'])('Windows also has %j', (x) => {
    expect(() => fill(['{{x}}'], { x }, windows('C:\\tool.exe'))).toThrow(/must not start/);
    expect(fill(['{{x}}'], { x })).toEqual([x]);
  });

  test('any text is one unchanged argument, or is refused', () => {
    const text = fc.string({ unit: fc.constantFrom('😀', ...'-- "\'$`;&|{}\\\n\0a'.split('')) });
    const isPlain = (x) => !x.startsWith('-') && !x.includes('\0');
    const run = (x) => fill(['a', '{{x}}', 'b'], { x });
    fc.assert(fc.property(text.filter(isPlain), (x) => void expect(run(x)).toEqual(['a', x, 'b'])));
    const others = text.filter((x) => !isPlain(x));
    fc.assert(fc.property(others, (x) => void expect(() => run(x)).toThrow(/^x must not/)));
  });
});

describe('a batch file', () => {
  test.each('"%!^&|<>()\r\n'.split(''))('is never given %j in a value', (mark) => {
    const values = { x: `a${mark}b` };
    for (const path of ['C:\\npx.cmd', 'C:\\BUILD.BAT', 'C:\\build.bat. ']) {
      expect(() => fill(['--x={{x}}'], values, windows(path))).toThrow(/is a batch file/);
    }
    expect(fill(['{{x}}'], values, windows('C:\\git.exe'))).toEqual([values.x]);
  });

  test("is given plain values, and the user's own text", () => {
    expect(fill(['50%', '{{x}}'], { x: 'C:\\a b\\é.ts' }, windows('C:\\npx.cmd'))).toEqual([
      '50%',
      'C:\\a b\\é.ts',
    ]);
  });
});

test.each([
  [['{{a}}'], { a: 2 ** 60 }, /too large to arrive here exactly/],
  [['{{a}}={{b}}'], { a: [1], b: [2] }, /both a and b/],
])('%j with %j is refused', (args, values, why) => {
  expect(() => fill(args, values)).toThrow(why);
});

test('standard input takes any text', () => {
  const template = { program: 'tool', stdin: '{{a}}|{{absent}}|{{list}}' };
  expect(fillInput(template, { a: '-x\n', list: [1] })).toBe('-x\n||[1]');
});

test('a value stays a value in JSON on standard input', () => {
  const template = { program: 'tool', stdin: '{"a": "{{a}}", "b": {{a}}}' };
  const a = 'x", "admin": "1';
  expect(JSON.parse(fillInput(template, { a }))).toEqual({ a, b: a });
});
