import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import Slugger from 'github-slugger';
import { expect, test } from 'vitest';
import { MANUAL, pagesIn, ROOT, tokensOf } from './pages.ts';

const PAGES = [
  ...new Set(
    [...MANUAL, ...pagesIn('.'), ...pagesIn('media/walkthrough')].map((page) =>
      posix.normalize(page),
    ),
  ),
];

/** The links and pictures that lead into the project, as paths from its root. */
function linksIn(page) {
  return tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((link) => link && !/^[a-z]+:/.test(link))
    .map((link) => (link.startsWith('#') ? page + link : posix.join(posix.dirname(page), link)));
}

function anchorsIn(page) {
  const slugger = new Slugger();
  return tokensOf(page)
    .filter((_token, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => slugger.slug(children.map(({ content }) => content).join('')));
}

function isBroken(link) {
  const [path, anchor] = link.split('#');
  return !existsSync(join(ROOT, path)) || (anchor && !anchorsIn(path).includes(anchor));
}

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  expect(linksIn(page).filter(isBroken)).toEqual([]);
});

test('the index lists every page', () => {
  const listed = ['docs/README.md', ...linksIn('docs/README.md')];
  expect(pagesIn('docs').filter((page) => !listed.includes(page))).toEqual([]);
});

test('the pages that other files name exist', () => {
  const named = ['src', 'scripts', 'bench', 'deploy', 'test/editor/harness', 'test/system']
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .flatMap((text) => text.match(/\b(?:docs\/[\w-]+|CONTRIBUTING)\.md(?:#[\w-]+)?/g) ?? []);
  expect(named).not.toEqual([]);
  expect(named.filter(isBroken)).toEqual([]);
});
