import { type InputBoxOptions, window } from 'vscode';
import { inert } from '../../contract/text.ts';
import { HTTP_METHODS } from '../../policy/rule.ts';
import type { Arguments } from '../../webview/run/protocol.ts';
import { type Parsed, parseEndpoint, parseHeader, parseUrl, problemOf } from './inputs.ts';

/** Asks for a tool's arguments. Undefined if the user backs out. */
export type Prompt = () => Promise<Arguments | undefined>;

const METHODS_WITH_BODY: readonly string[] = ['POST', 'PUT', 'PATCH'];

export function tcpConnectPrompt(): Prompt {
  return question(parseEndpoint, {
    title: 'Test TCP Connection',
    prompt: 'The host and port to connect to. No data is sent.',
    placeHolder: 'localhost:5432',
  });
}

export function httpRequestPrompt(): Prompt {
  const title = 'Send HTTP Request';
  const askUrl = question(parseUrl, {
    title,
    prompt: 'The URL to request.',
    placeHolder: 'https://api.example.com/v1/status',
  });

  return async () => {
    const url = await askUrl();
    if (!url) return undefined;
    const request = await askMethodAndHeaders(title);
    if (!request) return undefined;
    if (!METHODS_WITH_BODY.includes(request.method)) return { url, ...request };

    const prompt = 'The body: JSON, text or nothing.';
    const body = await window.showInputBox({ title, prompt, ignoreFocusOut: true });
    // It goes as typed: parsing it here would round long numbers.
    return body === undefined ? undefined : { url, ...request, body };
  };
}

/** Headers are a detour from the list of methods, so that a plain GET takes one key. */
async function askMethodAndHeaders(title: string) {
  const headers: Record<string, string> = {};
  for (;;) {
    const addHeader = {
      label: '$(add) Add a header…',
      description: inert(Object.keys(headers).join(', ')),
    };
    const choice = await window.showQuickPick(
      [...HTTP_METHODS.map((label) => ({ label })), addHeader],
      { title, placeHolder: 'The method', ignoreFocusOut: true },
    );
    if (choice !== addHeader) return choice && { method: choice.label, headers };
    const header = await question(parseHeader, { title, placeHolder: 'Name: value' })();
    if (header) headers[header[0]] = header[1];
  }
}

/** An input box that accepts only what parses, and offers its last answer again. */
function question<T>(parse: (text: string) => Parsed<T>, options: InputBoxOptions) {
  // In memory only: a URL may hold a credential.
  let last: string | undefined;
  return async (): Promise<T | undefined> => {
    const text = await window.showInputBox({
      ...options,
      value: last,
      ignoreFocusOut: true,
      validateInput: (typed) => problemOf(parse(typed)),
    });
    if (text === undefined) return undefined;
    last = text;
    const parsed = parse(text);
    return 'value' in parsed ? parsed.value : undefined;
  };
}
