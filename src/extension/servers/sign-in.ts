import { createInterface } from 'node:readline';
import { env, ProgressLocation, Uri, window } from 'vscode';
import { inert, oneLine } from '../../contract/text.ts';
import { parseJson } from '../../schema/coerce.ts';
import { requestRestart } from '../../store/servers/restarts.ts';
import { hasSignIn } from '../../store/servers/sign-in-slot.ts';
import { notify } from '../notify.ts';
import { cliOf } from '../server/cli.ts';
import { start } from './actions.ts';
import { type Given, keyOf, type Parts, recordIn, serversOf } from './parts.ts';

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
  notify('Information', String(recordIn(parseJson(stdout.split('\n').at(-1) ?? '')).message));
  requestRestart(parts.home, key);
  await start(parts, key);
}

/** The command prints the address to open, and then waits for the browser to come back to it. */
function runSignIn({ home, bundled }: Parts, key: string, inFile: boolean) {
  const title = `Signing in to ${inert(oneLine(key))}: finish in the browser`;
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  return window.withProgress(options, async (_progress, token) => {
    let cancelled = false;
    const args = ['sign-in', '--json', ...(inFile ? ['--file'] : []), '--', key];
    const outcome = await cliOf(home, bundled)(args, (child) => {
      const cancel = () => (cancelled = child.kill());
      token.onCancellationRequested(cancel);
      if (!child.stdout) return;
      createInterface({ input: child.stdout }).on('line', (line) => {
        const { url } = recordIn(parseJson(line));
        if (typeof url === 'string') void openInBrowser(url).then((opened) => opened || cancel());
      });
    });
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

export async function signOut(parts: Parts, given: Given): Promise<void> {
  const keys = remoteKeys(parts).filter((key) => hasSignIn(parts.home, key));
  const key = await keyOf(given, keys, 'sign out of');
  if (key !== undefined) notify('Information', await forgetSignIn(parts, key));
}

export async function forgetSignIn({ home, bundled }: Parts, key: string): Promise<string> {
  const { stdout, fault } = await cliOf(home, bundled)(['sign-out', '--', key]);
  if (fault) throw new Error(fault);
  requestRestart(home, key);
  return stdout;
}
