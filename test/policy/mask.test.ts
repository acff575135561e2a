import { escape } from 'node:querystring';
import { expect, test } from 'vitest';
import { createMasker } from '../../src/policy/mask.ts';
import { patternsFor } from '../../src/policy/spellings.ts';
import { fc } from '../support/property.ts';
import { VALUE } from '../support/secrets.ts';

const bytes = (text) => Buffer.from(text).toString('latin1');
const maskerOf = (...values) => createMasker(values.flatMap((value) => patternsFor(value)));
const masked = (value, text) => maskerOf(value)(text, 'end').masked;

const hex = (character, digits) => character.charCodeAt(0).toString(16).padStart(digits, '0');
const json = (text) => JSON.stringify(text).slice(1, -1);
const asciiJson = (text) => json(text).replaceAll(/[^ -~]/g, (unit) => `\\u${hex(unit, 4)}`);
const goJson = (text) => json(text).replaceAll(/[<>&]/g, (unit) => `\\u${hex(unit, 4)}`);
const phpJson = (text) => asciiJson(text).replaceAll('/', '\\/');
const NAMED = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#039;' };
const html = (text) => text.replaceAll(/[&<>"']/g, (character) => NAMED[character]);

const ENCODERS = {
  'as it is': (text) => text,
  JSON: json,
  "Python's JSON": asciiJson,
  "Go's JSON": goJson,
  "PHP's JSON": phpJson,
  'JSON in JSON': (text) => phpJson(phpJson(text)),
  'a URL': encodeURIComponent,
  'a URL in lower case': (text) => escape(text).replaceAll(/%../g, (code) => code.toLowerCase()),
  'a form': (text) => new URLSearchParams({ '': text }).toString().slice(1),
  'a URL in a URL': (text) => encodeURIComponent(encodeURIComponent(text)),
  HTML: html,
  'HTML by number': (text) =>
    Array.from(text, (each: string) => `&#${each.codePointAt(0)};`).join(''),
  'JSON in HTML': (text) => html(json(text)),
  'HTML in JSON': (text) => goJson(html(text)),
  'misread as Latin-1': (text) => asciiJson(bytes(text)),
  base64: (text) => Buffer.from(text).toString('base64'),
  base64url: (text) => Buffer.from(text).toString('base64url'),
  'base64 in a URL': (text) => encodeURIComponent(Buffer.from(text).toString('base64')),
};

const values = fc
  .string({
    unit: fc.constantFrom(...'aZ7%25\\/"\'&<+= ;#-é'.split(''), '密', '🔑'),
    minLength: 6,
    maxLength: 40,
  })
  .map((text) => `k${text}q`);

test.each(Object.entries(ENCODERS))('a value is masked in the form: %s', (_form, encode) => {
  fc.assert(
    fc.property(values, (value) => {
      expect(masked(value, `(${bytes(encode(value))})`)).toBe('([redacted])');
    }),
    { numRuns: 40 },
  );
});

test.each(['', 'a', 'ab'])('inside longer, wrapped base64, after "%s"', (before) => {
  const encoded = btoa(`${before}${VALUE} and more`).replaceAll(/.{20}/g, '$&\\n');
  expect(masked(VALUE, encoded)).toMatch(/^.{0,3}\[redacted\].{12,18}$/);
});

test('in UTF-16 of either byte order, which stays readable', () => {
  const little = Buffer.from(`(${VALUE})`, 'utf16le');
  const through = (buffer) => Buffer.from(masked(VALUE, buffer.toString('latin1')), 'latin1');
  expect(through(little).toString('utf16le')).toBe('([redacted])');
  expect(through(little.swap16()).swap16().toString('utf16le')).toBe('([redacted])');
});

test('of two values that start alike, none of the longer is left', () => {
  expect(maskerOf('secret-1', 'secret-1-more')('secret-1-more secret-1', 'end').masked).toBe(
    '[redacted] [redacted]',
  );
});

test('however a text is split, it is masked the same', () => {
  const mask = maskerOf(VALUE);
  const echoes = Object.values(ENCODERS).map((encode) => encode(VALUE));
  const piece = fc.oneof(
    fc.constantFrom(...echoes, VALUE.slice(0, 9), '.'.repeat(300)),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 1, max: 400 }), (pieces, size) => {
      const text = pieces.join('');
      let [output, held] = ['', ''];
      for (let at = 0; at < text.length; at += size) {
        const part = mask(held + text.slice(at, at + size), 'more');
        [output, held] = [output + part.masked, part.held];
      }
      expect(output + mask(held, 'end').masked).toBe(mask(text, 'end').masked);
    }),
  );
});

test('any other bytes pass unchanged', () => {
  const mask = maskerOf(VALUE);
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 2000, size: 'max' }), (data) => {
      const text = Buffer.from(data).toString('latin1');
      expect(mask(text, 'end')).toEqual({ masked: text, held: '' });
    }),
  );
});

test('the start of a value is masked at a cut, and only there', () => {
  const mask = maskerOf(VALUE);
  expect(mask('token Zq7vK', 'cut').masked).toBe('token [redacted]');
  expect(mask('token Zq7vK', 'end').masked).toBe('token Zq7vK');
  expect(mask('token Z', 'cut').masked).toBe('token Z');
});

test('a value of the largest size, or of one escape repeated, is still matched', () => {
  const long = VALUE.repeat(2048);
  expect(masked(long, `(${json(long)})`)).toBe('([redacted])');
  const slashes = `${'\\'.repeat(60)}!`;
  expect(masked(slashes, `${'\\'.repeat(200)}?`)).not.toContain('redacted');
});
