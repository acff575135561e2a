import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toMarkdown } from '../../../src/tools/shape/html/markdown.ts';

const convert = (html) => toMarkdown(html, 'https://example.com/a/b.html');

test.for([
  [
    'Sphinx code',
    '<div class="highlight-python3"><div class="highlight"><pre><span></span><span class="k">if</span> a &lt; b:\n\n    <a href="x">go</a>()\n</pre></div></div>',
    '```python3\nif a < b:\n\n    go()\n```',
  ],
  [
    'code beside line numbers',
    '<table><tr><td class="linenos"><pre>1\n2</pre><td class="code"><pre>a\nb</pre></table>',
    '```\na\nb\n```',
  ],
  [
    'code with an element for each line',
    '<pre><code class="language-js"><div>a</div><div> b<br></div></code></pre>',
    '```js\na\n b\n```',
  ],
  [
    'XHTML with elements that close themselves',
    '<html xmlns="http://www.w3.org/1999/xhtml"><title/><script src="a.js"/><p>a <![CDATA[<b>]]></p></html>',
    'a <b>',
  ],
  [
    'a formula',
    '<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mi>x</mi><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></msup><msqrt><mn>3</mn></msqrt></math>',
    '(1/2)x^(n+1)√(3)',
  ],
  ['backticks in code', '<pre>```\nx</pre><code>a`b</code>', '````\n```\nx\n````\n\n`` a`b ``'],
  [
    'a table with spans',
    '<table><caption>C</caption><tr><th>a<th>b<tr><td rowspan=2>1|2<td><p>x<p>y<tr><td>3<tr><td colspan=2>z</table>',
    'C\n\n| a | b |\n| --- | --- |\n| 1\\|2 | x<br>y |\n|  | 3 |\n| z |  |',
  ],
  ['items left open', '<ul><li><p>a<li><b>b<li>c</ul>d', '- a\n- **b**\n- c\n\nd'],
  ['one column', '<table><tr><th>a<tr><td>1</table>', '| a |\n| --- |\n| 1 |'],
  ['a layout table', '<table><tr><td><h1>T</h1><td><p>a</table>', '# T\n\na'],
  [
    'links',
    '<a href="../x?a=1&amp;b">x</a> <a href="//e.org/(1)">y] </a><a href="#f">f</a> <a href="javascript:x()">j</a>',
    '[x](https://example.com/x?a=1&b) [y\\]](https://e.org/%281%29) [f](#f) j',
  ],
  ['a base tag', '<base href="/v2/"><a href="x">x</a>', '[x](https://example.com/v2/x)'],
  ['a card', '<a href="/c"><h2>T</h2><p>d</p></a>', '## [T](https://example.com/c)\n\nd'],
  [
    'images',
    '<img src="i.png" alt="i"> <img src="data:image/png;base64,AAAA" alt="inline"><img src="s.gif" alt="">',
    '![i](https://example.com/a/i.png) inline',
  ],
  [
    'a definition list',
    '<dl><dt>f(<em>*</em>, <em>**kw</em>)<a href="#f">¶</a><dd><p>Does.<pre>f()</pre></dl>',
    'f(*, **kw)\n\n: Does.\n\n  ```\n  f()\n  ```',
  ],
  ['details', '<details><summary>S</summary>in <b>b </b>c</details>', 'S\n\nin **b** c'],
  [
    'lists',
    '<ol start=9><li>a<ul><li><input type=checkbox checked> b</ul><li>c</ol><blockquote>q<p>r</blockquote>',
    '9. a\n   - [x] b\n10. c\n\n> q\n>\n> r',
  ],
  ['text that looks like a heading', '<p># not one</p>10<sup>3</sup>', '\\# not one\n\n10^3'],
  ['scripts', '<script>a<b</script><style>p{}</style><template>t</template><!-- c -->x', 'x'],
  ['controls', '<button>a</button><button>b</button><noscript>c</noscript>', 'a b\n\nc'],
  ['deep nesting', `${'<b><div>'.repeat(900)}deep`, 'deep'],
])('%s', ([, html, markdown]) => expect(convert(html)).toBe(markdown));

test('no word is lost or moved, however tags are nested or left open', () => {
  const names =
    'p div main nav aside form a b em code pre ul ol li dl dt dd blockquote h2 details summary sup x-y br table tr td th';
  const tag = fc.constantFrom(...names.split(' ').flatMap((n) => [`<${n} href=/>`, `</${n}>`]));
  fc.assert(
    fc.property(fc.array(fc.option(tag, { freq: 3 }), { maxLength: 60, size: 'max' }), (tags) => {
      const html = tags.map((each, index) => each ?? ` W${index}W `).join('');
      const words = (text) => {
        const found = text.match(/W\d+W/g) ?? [];
        // Text that strays outside the cells comes before the table, as in a browser.
        return html.includes('<table') ? found.sort() : found;
      };
      expect(words(convert(html))).toEqual(words(html));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.for([
  ['<div>'.repeat(100_000), /nests over/],
  [
    `<table><tr>${'<td colspan=100 rowspan=9999>'.repeat(500)}${'<tr><td>a'.repeat(9000)}`,
    /longer/,
  ],
] as const)('a page made to explode is refused (%#)', ([html, why]) => {
  expect(() => convert(html)).toThrow(why);
});
