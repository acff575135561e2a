import { expect, test } from 'vitest';
import { parseEndpoint, parseHeader, parseUrl } from '../../src/extension/commands/inputs.ts';

test.each([
  [' LocalHost:5432 ', 'localhost', 5432],
  ['[::1]:80', '::1', 80],
  ['tcp://db.test:5432', 'db.test', 5432],
  ['https://example.com/path', 'example.com', 443],
])('%j is an endpoint', (text, host, port) => {
  expect(parseEndpoint(text)).toEqual({ value: { host, port } });
});

test.each(['', 'host', ':80', 'host:0', 'host:65536', 'host:http', '::1:80', 'a b:80'])(
  '%j is not an endpoint',
  (text) => expect(parseEndpoint(text)).toHaveProperty('problem'),
);

test.each(['example.com', 'localhost:3000', 'ftp://example.com', 'https://', 'https://a b'])(
  '%j is not a URL to request',
  (text) => expect(parseUrl(text)).toHaveProperty('problem'),
);

test('a header splits at its first colon', () => {
  expect(parseHeader('Origin: http://a:1')).toEqual({ value: ['Origin', 'http://a:1'] });
  expect(parseHeader('no name')).toHaveProperty('problem');
});
