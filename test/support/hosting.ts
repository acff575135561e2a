import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ANY_OBJECT } from '../../src/contract/any-object.ts';
import { START_SERVER_METHOD, STATUS_METHOD } from '../../src/contract/messages.ts';
import { isAlive } from '../../src/store/home.ts';
import { serverLogPath } from '../../src/store/servers/logs.ts';
import { CLIENT_ERAS, connect } from './client.ts';
import { scratchDirectory } from './home.ts';

export const FIXTURE = resolve(import.meta.dirname, 'fixture-server/main.mjs');

/** An entry for the fixture server, and the ids of the processes that it has had. */
export function fixture(...flags) {
  const file = join(scratchDirectory(), 'pids');
  const pids = () => read(file).split('\n').filter(Boolean).map(Number);
  return {
    entry: { command: process.execPath, args: [FIXTURE, '--pids', file, ...flags] },
    pids,
    living: () => pids().filter(isRunning),
  };
}

/** In a container with no init, an orphan that has ended is never reaped. */
const isRunning = (pid) => isAlive(pid) && !/\) Z /.test(read(`/proc/${pid}/stat`));

function read(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

export const logOf = (home, key) => read(serverLogPath(home, key));

/** What tests do with a client of Toolgate. It answers questions, and keeps its notifications. */
export function hostingClient(client) {
  const heard = [];
  client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
  async function say(name, input = {}, options = undefined) {
    const { content, isError } = await client.callTool({ name, arguments: input }, options);
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }
  const request = (method, params = {}) => client.request({ method, params }, ANY_OBJECT);
  return {
    client,
    say,
    about: async (key = 'fx') => JSON.parse(await say(`${key}_about`)),
    heard: (what) =>
      heard.filter(({ method }) => method === `notifications/${what}`).map(({ params }) => params),
    names: async (key = 'fx') =>
      (await client.listTools()).tools
        .map(({ name }) => name)
        .filter((name) => name.startsWith(`${key}_`)),
    start: (key = 'fx') => request(START_SERVER_METHOD, { key }),
    status: async () => (await request(STATUS_METHOD)).servers,
  };
}

export async function connectHosting(home, { era = 'old', capabilities = {}, ...more } = {}) {
  const options = { ...CLIENT_ERAS[era], capabilities };
  const connected = await connect(home, { options, ...more });
  return { ...hostingClient(connected.client), pid: connected.pid };
}
