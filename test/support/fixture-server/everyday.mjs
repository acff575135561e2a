import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolError } from '@modelcontextprotocol/server';
import { asking, form, ROOTS, report, sample, say, text, user } from './server.mjs';

const NAME = { name: { type: 'string' } };
let count = 0;

const tools = {
  echo: {
    title: 'Echo',
    inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
    outputSchema: { type: 'object', properties: { text: { type: 'string' } } },
    annotations: { readOnlyHint: true, title: 'Echo' },
    _meta: { 'fixture/listed': true },
    run: (input) => ({
      content: [{ ...text('echoed'), annotations: { audience: ['user'], priority: 0.5 } }],
      structuredContent: input,
      _meta: { 'fixture/called': true },
    }),
  },
  about: (_input, request) =>
    say({
      pid: process.pid,
      cwd: process.cwd(),
      args: process.argv.slice(2),
      env: process.env,
      era: request.envelope ? 'new' : 'old',
      count: ++count,
    }),
  async work({ steps = 1, ms = 0 }, request) {
    for (let step = 1; step <= steps; step++) {
      await sleep(ms);
      await report(request, step * 10, steps * 10);
    }
    return say('done');
  },
  async wait(_input, request) {
    await report(request, 1);
    if (!request.signal.aborted) await once(request.signal, 'abort');
    console.error('The wait was cancelled.');
    return say('cancelled');
  },
  async log({ message }, request) {
    await request.log('info', message);
    await request.log('error', message);
    return say('logged');
  },
  print({ stream, text, times = 1 }) {
    process[stream].write(`${text.repeat(times)}\n`);
    return say('printed');
  },
  elicit: (_input, request) =>
    asking(request, { who: form('Who?', NAME) }, ({ who }) => say(`Hello, ${who.content.name}`)),
  sample: (_input, request) =>
    asking(request, { said: sample('Say') }, ({ said }) => say(said.content.text)),
  roots: (_input, request) => asking(request, { all: ROOTS }, ({ all }) => say(all.roots)),
  async grow(_input, _request, { server }) {
    prompts.added = () => ({ messages: [] });
    resources['note://added'] = () => ({ text: 'added' });
    delete tools.grow;
    await server.sendPromptListChanged();
    await server.sendResourceListChanged();
    await server.sendToolListChanged();
    return say('grown');
  },
  async touch({ uri }, request, { server, subscribed }) {
    if (request.envelope || subscribed.has(uri)) await server.sendResourceUpdated({ uri });
    return say([...subscribed]);
  },
  crash({ file }) {
    if (file) appendFileSync(file, 'called\n');
    console.error('Error: out of luck');
    process.exit(3);
  },
  refuse() {
    throw new ProtocolError(-32050, 'Not today', { why: 'fixture' });
  },
  fail: () => ({ ...say('It went wrong.'), isError: true }),
};

const prompts = {
  greet: {
    arguments: [{ name: 'name', required: true }],
    run: ({ name }) => ({ messages: [user(text(`Greet ${name}`))] }),
  },
  curious: (_input, request) =>
    asking(request, { who: form('Who?', NAME) }, ({ who }) => ({
      messages: [user(text(who.content.name))],
    })),
};

const resources = { 'note://first': () => ({ mimeType: 'text/plain', text: 'The first note' }) };
const templates = { 'note://by-id/{id}': (uri) => ({ text: `Note ${uri.split('/').at(-1)}` }) };

export const offer = { tools, prompts, resources, templates };
