import type { ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import {
  type CancellationToken,
  CancellationTokenSource,
  env,
  ProgressLocation,
  Uri,
  window,
} from 'vscode';
import { inert, oneLine } from '../../contract/text.ts';
import { parseJson } from '../../schema/coerce.ts';
import { recordIn } from '../../schema/json-value.ts';
import { requestRestart } from '../../store/servers/restarts.ts';
import { hasSignIn } from '../../store/servers/sign-in-slot.ts';
import { notify } from '../notify.ts';
import { start } from './actions.ts';
import { type Given, keyOf, type Parts, serversOf } from './parts.ts';

const remoteKeys = (parts: Parts) =>
  Object.entries(serversOf(parts)).flatMap(([key, { url }]) => (url ? key : []));

export async function signIn(parts: Parts, given: Given, inFile = false): Promise<void> {
  const key = await keyOf(given, remoteKeys(parts), 'sign in to');
  if (key === undefined) return;
  const { stdout, fault, cancelled } = await runSignIn(parts, key, inFile);
  if (cancelled) return;
  if (fault) {
    return notify('Error', `Not signed in to ${key}: ${fault}`, {
      'Try Again': () => signIn(parts, key, inFile),
      ...(fault.includes('--file') && { 'Use a File': () => signIn(parts, key, true) }),
    });
  }
  const { message } = recordIn(parseJson(stdout.split('\n').at(-1) ?? ''));
  notify('Information', String(message));
  requestRestart(parts.home, key);
  await start(parts, key);
}

/** The command prints the address to open, and then waits for the browser to come back to it. */
function runSignIn({ cli }: Parts, key: string, inFile: boolean) {
  const title = `Signing in to ${inert(oneLine(key))}: finish in the browser`;
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  return window.withProgress(options, async (_progress, token) => {
    let cancelled = false;
    const ended = new CancellationTokenSource();
    const args = ['sign-in', '--json', ...(inFile ? ['--file'] : []), '--', key];
    const outcome = await cli(args, (child) => {
      token.onCancellationRequested(() => (cancelled = child.kill()));
      if (!child.stdout) return;
      createInterface({ input: child.stdout }).on('line', (line) => {
        const { url } = recordIn(parseJson(line));
        if (typeof url !== 'string') return;
        void openInBrowser(url);
        if (env.remoteName) offerToFinishByHand(url, child, ended.token);
      });
    });
    ended.cancel();
    return { ...outcome, cancelled };
  });
}

async function openInBrowser(url: string): Promise<boolean> {
  // In a remote window this forwards the port that the browser comes back to.
  const back = new URL(url).searchParams.get('redirect_uri');
  if (back) await env.asExternalUri(Uri.parse(back));
  // A Uri would decode the escapes in the query. The editor takes a string as it is.
  return env.openExternal(url as unknown as Uri);
}

function offerToFinishByHand(url: string, child: ChildProcess, ended: CancellationToken): void {
  const warning = 'If the browser cannot reach this machine, the sign-in will not end by itself.';
  notify('Information', warning, {
    'Finish by Hand': async () => child.stdin?.write(`${await askAddress(url, ended)}\n`),
  });
}

/** The address at which the browser ended, or nothing. The box closes when the sign-in does. */
async function askAddress(url: string, ended: CancellationToken): Promise<string> {
  if (ended.isCancellationRequested) return '';
  await env.clipboard.writeText(url);
  const state = new URL(url).searchParams.get('state');
  const isEnd = (text: string) =>
    URL.parse(text)?.searchParams.get('state') === state && text !== url;
  const options = {
    prompt: 'The link is copied. Open it and sign in, then paste here the address that it ends at.',
    password: true,
    ignoreFocusOut: true,
    validateInput: (text: string) =>
      isEnd(text) ? undefined : 'That is not where this sign-in ends.',
  };
  return (await window.showInputBox(options, ended)) ?? '';
}

export async function signOut(parts: Parts, given: Given): Promise<void> {
  const keys = remoteKeys(parts).filter((key) => hasSignIn(parts.home, key));
  const key = await keyOf(given, keys, 'sign out of');
  if (key !== undefined) notify('Information', await forgetSignIn(parts, key));
}

export async function forgetSignIn({ cli, home }: Parts, key: string): Promise<string> {
  const { stdout, fault } = await cli(['sign-out', '--', key]);
  if (fault) throw new Error(fault);
  requestRestart(home, key);
  return stdout;
}
