import { expect, test } from 'vitest';
import { withEditorProxy } from '../../src/extension/settings/editor-proxy.ts';

const editor = { 'http.proxy': 'http://editor.test:3128', 'http.noProxy': ['b.test'] };

test.each([
  [{}, {}, {}],
  [{}, editor, { network: { proxy: 'http://editor.test:3128', noProxy: ['b.test'] } }],
  [
    { network: { proxy: 'own.test', noProxy: ['a.test'] } },
    editor,
    { network: { proxy: 'own.test', noProxy: ['a.test', 'b.test'] } },
  ],
  [{ network: 'typo' }, editor, { network: 'typo' }],
])('%j with the editor at %j is published as %j', (own, settings, published) => {
  expect(withEditorProxy(own, (id) => settings[id])).toEqual(published);
});
