import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { MARKER, records } from './records.ts';

/* The loopback origin of the benchmark, in a process of its own. It prints its port. */

/** Prose, links, highlighted code, tables and definition lists, as documentation generators mix them. */
function page(bytes: number): string {
  const token = (kind: string, text: string) => `<span class="${kind}">${text}</span>`;
  const code = (line: number) =>
    `${token('n', `value${line}`)} ${token('o', '=')} ${token('n', 'fetch')}${token('p', '(')}${token('s', '&quot;/items&quot;')}${token('p', ')')}\n`;
  const row = (index: number) =>
    `<tr><td><p><code>option${index}</code></p></td><td><p>What this option does.</p></td></tr>`;
  const section = (index: number) => `
    <section id="s${index}"><h2>Section ${index}<a class="headerlink" href="#s${index}">¶</a></h2>
    <p>A request is <em>checked</em> against the <a href="rules.html#r${index}">rules</a> before it is sent, and its
    <code class="literal"><span class="pre">status</span></code> is kept. Nothing else is changed on the way.</p>
    <div class="highlight-python"><div class="highlight"><pre>${[1, 2, 3].map(code).join('')}</pre></div></div>
    <table><thead><tr><th>Name</th><th>Meaning</th></tr></thead><tbody>${[1, 2, 3].map(row).join('')}</tbody></table>
    <dl><dt>timeout</dt><dd><p>Seconds to wait.</p></dd></dl><ul><li><p>First point</p></li><li><p>Second point</p></li></ul>
    </section>`;
  const sections = Array.from({ length: Math.round(bytes / section(10).length) }, (_, index) =>
    section(index),
  );
  return `<!DOCTYPE html><html><head><meta charset="utf-8"><title>Manual</title></head><body><h1>${MARKER}</h1>${sections.join('')}</body></html>`;
}

const MAKERS = {
  json: records,
  html: page,
  graphql: (bytes: number) => `{"data":${records(bytes)}}`,
};
const bodies = new Map<string, Buffer>();

// /KIND/BYTES. Only a path that ends in /cached may be cached.
const server = createServer(({ url = '' }, response) => {
  const [, kind, bytes, cached] = url.split('/');
  const body = bodies.get(url) ?? Buffer.from(MAKERS[kind as keyof typeof MAKERS](Number(bytes)));
  bodies.set(url, body);
  response.writeHead(200, {
    'content-type': kind === 'html' ? 'text/html; charset=utf-8' : 'application/json',
    'content-length': body.length,
    ...(cached && { 'cache-control': 'max-age=3600' }),
  });
  response.end(body);
});

server.listen(0, '127.0.0.1', () => console.log((server.address() as AddressInfo).port));
process.stdin.resume().on('end', () => process.exit());
