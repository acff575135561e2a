import { type ParseArgsConfig, parseArgs } from 'node:util';
import { oneLine } from '../../../contract/text.ts';

export interface Option {
  /** The long name. A URL by itself counts as `url`. */
  name: string;
  value: string;
}

/* Each list names curl's options as `long/short`, with `=` after those that take a value. */

const HONOURED = `url= url-query= request/X= head/I get/G globoff/g header/H= user/u= basic
  oauth2-bearer= user-agent/A= referer/e= cookie/b= range/r= data/d= data-ascii= data-binary=
  data-raw= data-urlencode= json= form/F= form-string= location/L max-time/m=`;

/** They change what curl prints, or what is done here anyway. */
const IDLE = `silent/s show-error/S verbose/v include/i show-headers fail/f fail-with-body disable/q
  progress-bar/# no-progress-meter no-buffer/N compressed write-out/w= no-keepalive tcp-nodelay`;

/** The request means the same without these, so it is offered with a note. */
const PASSED_OVER = {
  'certificates are always checked': 'insecure/k ssl-no-revoke',
  'the response opens in a tab': 'output/o= remote-name/O remote-header-name/J dump-header/D=',
  'cookies are not kept': 'cookie-jar/c=',
  'a request is sent once': 'retry= retry-delay= retry-max-time= retry-all-errors',
  'timeout covers the whole call': 'connect-timeout=',
  'the server has its own limit on redirects': 'max-redirs=',
  'the server chooses the protocol': 'http1.0/0 http1.1 http2 http3 ipv4/4 ipv6/6 tlsv1.2 tlsv1.3',
};

/** Without these it would be another request, so none is made. */
const REFUSED = {
  'it names a file, which is never read': 'upload-file/T= config/K= netrc/n netrc-file=',
  'certificates come from the settings': 'cert/E= key= cacert= capath=',
  'the proxy comes from the settings': 'proxy/x= proxy-user/U= socks5= noproxy=',
  "a request goes to its URL's host": 'resolve= connect-to= unix-socket= interface=',
  'only Basic and Bearer authentication are supported': 'digest ntlm negotiate anyauth aws-sigv4=',
  'credentials do not follow a redirect to another host': 'location-trusted',
};

const KNOWN = new Map([
  ...described(HONOURED, 'honour'),
  ...described(IDLE, 'drop'),
  ...Object.entries(PASSED_OVER).flatMap(([why, list]) => described(list, 'note', why)),
  ...Object.entries(REFUSED).flatMap(([why, list]) => described(list, 'refuse', why)),
]);

const SYNTAX: ParseArgsConfig['options'] = Object.fromEntries(
  [...KNOWN].map(([name, { syntax }]) => [name, syntax]),
);

function described(list: string, treatment: 'honour' | 'drop' | 'note' | 'refuse', why = '') {
  return list.split(/\s+/).map((entry) => {
    const [name = '', short] = entry.replace('=', '').split('/');
    const type = entry.endsWith('=') ? ('string' as const) : ('boolean' as const);
    return [name, { treatment, why, syntax: { type, ...(short && { short }) } }] as const;
  });
}

/** The options to honour, in order. Throws for one that cannot be. */
export function readOptions(args: string[]): { options: Option[]; notes: string[] } {
  const { tokens } = parseArgs({ args, options: SYNTAX, strict: false, tokens: true });
  const options: Option[] = [];
  const notes: string[] = [];
  for (const token of tokens) {
    if (token.kind === 'positional') options.push({ name: 'url', value: token.value });
    if (token.kind !== 'option') continue;
    const { name, value } = token;
    const typed = oneLine(token.rawName, 40);
    const known = KNOWN.get(name);
    if (!known) throw new Error(`The curl option ${typed} is not supported. Leave it out.`);
    if (known.treatment === 'refuse') throw new Error(`${typed} cannot be honoured: ${known.why}.`);
    if (known.syntax.type === 'string' && value === undefined)
      throw new Error(`${typed} needs a value.`);
    if (known.treatment === 'note') notes.push(`${typed} is left out: ${known.why}.`);
    if (known.treatment === 'honour') options.push({ name, value: value ?? '' });
  }
  return { options, notes };
}
