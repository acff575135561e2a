/* What the packages do not say in a form that the build can read. */

/** The copyright lines of MIT-licensed works that come with no licence file of their own. */
export const MIT_COPYRIGHTS: Record<string, string> = {
  '@redis/client':
    'Copyright (c) 2016-present Node Redis contributors.\nCopyright (c) 2022-2023, Redis, inc.',
  'ajv-formats': 'Copyright (c) 2020 Evgeny Poberezkin',
  'content-type': 'Copyright (c) 2015 Douglas Christopher Wilson',
  llhttp: 'Copyright Fedor Indutny, 2018.',
  'node-addon-api': 'Copyright (c) 2017 Node.js API collaborators',
  'Node.js': 'Copyright Node.js contributors. All rights reserved.',
  'pg-types': 'Copyright (c) 2014 Brian M. Carlson',
  pgpass: 'Copyright (c) 2013-2016 Hannes Hörl',
};

/** The works that are compiled into a package's native or WebAssembly code. */
export const COMPILED_IN: Record<string, string[]> = {
  '@photostructure/sqlite': ['Node.js', 'node-addon-api'],
  undici: ['llhttp'],
};

export const REMARKS: Record<string, string> = {
  '@napi-rs/keyring':
    'Beside each of its binaries, chunks/keyring.<platform>.LICENSE.md has the licences of its parts.\n' +
    'On Linux one part is libdbus, which is used under the Academic Free License 2.1.',
  '@photostructure/sqlite': 'Its binaries hold SQLite, which is in the public domain.',
  '@vscode/codicons': 'The Codicons font is by Microsoft Corporation, and is unchanged.',
};
