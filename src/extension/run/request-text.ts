import { messageOf } from '../../contract/failure.ts';
import { formatCount } from '../../contract/text.ts';
import { type Parsed, parseUrl } from '../commands/inputs.ts';
import { curlRequest, type Request } from './curl/request.ts';

/* A bundle of its own, so that activation does not load the shell parser. */

const MAX_LENGTH = 1_000_000;
/** As Postman and API references write them: `{{token}}`, `<YOUR_KEY>`, and `/{id}` in a URL. */
const BLANK = /\{\{[\w$.-]+\}\}|<[A-Za-z][\w-]*>|(?<=\/)\{[\w-]+\}/g;

/** The request in a piece of text: a URL, or a curl command. */
export function parseRequestText(selected: string): Parsed<Request> {
  if (selected.length > MAX_LENGTH)
    return { problem: `The text is longer than ${formatCount(MAX_LENGTH, 'character')}.` };
  const text = unwrapped(selected);
  try {
    if (/^curl(\.exe)?(\s|$)/i.test(text)) return { value: withBlanks(curlRequest(text)) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
  const url = parseUrl(text);
  if ('problem' in url)
    return { problem: 'Select a URL that starts with https:// or http://, or a curl command.' };
  return { value: withBlanks({ arguments: { url: url.value }, notes: [], blanks: [] }) };
}

/** Drops what a selection tends to take along: a code fence, quotes around it all, or a prompt. */
function unwrapped(selected: string): string {
  const text = selected.trim();
  const inner = /^```\w*\r?\n([^]*)```$|^<(\S*)>$|^(["'`])(.*)\3$/.exec(text);
  return (inner?.[1] ?? inner?.[2] ?? inner?.[4] ?? text).trim().replace(/^[$%>] +/, '');
}

function withBlanks(request: Request): Request {
  const { url, headers = {} } = request.arguments;
  // Not in Link and the like, nor in a body, where such text may be meant as it is.
  const texts = [
    url,
    ...Object.entries(headers).flatMap(([name, value]) =>
      /^(link|referer)$/i.test(name) ? [] : value,
    ),
  ];
  const found = texts.flatMap((text) => text.match(BLANK) ?? []);
  return { ...request, blanks: [...new Set([...request.blanks, ...found])] };
}
