import { hasCredentials } from './redact.ts';

/** Each is matched against whole names at the end of a path that is written with `/`. */
const KINDS: Record<string, RegExp[]> = {
  'an environment file': [
    /\.env(?:[._~-](?!(?:[^/]*\.)?(?:example|sample|template|dist|d\.ts)$)[^/]*)?/,
    /[^/]+\.env|\.(?:envrc|dev\.vars)(?:\.(?!example$|sample$)[^/]+)?|\.Renviron/,
  ],
  'a key file': [
    /[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx)/,
    /id_(?:rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]*/,
  ],
  'a file of credentials': [
    /[._]netrc|\.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|vault-token|s3cfg)/,
    /\.?credentials(?:\.(?:json|toml|ya?ml|tfrc\.json))?|\.?secrets\.(?:json|toml|ya?ml)/,
    /[^/]*\.tfstate(?:\.backup)?|kubeconfig|\.claude\.json|\.codex\/auth\.json/,
    /[^/]*\.tfvars(?:\.json)?|\.terraformrc|client_secrets?(?:_[^/]*)?\.json|\.secrets/,
    /\.(?:boto|dockercfg|mylogin\.cnf|pg_service\.conf)|secring\.gpg|pgpass\.conf/,
    /\.docker\/config\.json|\.m2\/settings\.xml|etc\/g?shadow-?/,
  ],
  'in a folder of credentials': [
    /(?:\.(?:ssh|gnupg|aws|azure|kube|password-store)|\.config\/(?:gh|gcloud|op))\/[^]+/,
    /(?:Library\/Keychains|\.local\/share\/keyrings|run\/secrets)\/[^]+/,
    /AppData\/(?:Roaming|Local)\/(?:gcloud|GitHub CLI|Microsoft\/(?:Credentials|Protect|Vault))\/[^]+/,
  ],
  'a shell history': [
    /\.(?:bash|zsh|psql|mysql|python|node_repl)_history/,
    /PSReadLine\/[^/]+_history\.txt/,
  ],
  "a process's memory or environment": [/proc\/\d+\/(?:task\/\d+\/)?(?:environ|cmdline|mem)/],
};

/** What people, editors and file managers add to the name of a copy. */
const COPY = /(?:~|\.(?:bak|backup|old|orig|save|swp)| (?:- )?copy(?: \d+)?| \(\d+\))?/.source;

const MATCHERS = Object.entries(KINDS).map(([kind, patterns]) => ({
  kind,
  pattern: new RegExp(`(?:^|/)(?:${patterns.map(({ source }) => source).join('|')})${COPY}$`, 'i'),
}));

/** How a file of keys starts. Source code and manuals that quote one start otherwise. */
const PRIVATE_KEYS = [
  /^(?:-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-)/,
  // After a certificate, a curve's parameters, or what `openssl pkcs12` writes first.
  /^(?:-----BEGIN |Bag Attributes)[^]*\n-----BEGIN [A-Z ]*PRIVATE KEY/,
  /^(?:#[^\n]*\n)*AGE-SECRET-KEY-1/,
  // A cloud service account.
  /^\{[^{]*"private_key":\s*"-----BEGIN/,
];

/** A password or a long token before a host, or the header that a CI checkout leaves. */
const GIT_LOGIN =
  /https?:\/\/(?:[^\s/@:]*:[^\s/@]+|[\w-]{32,})@|extraheader\s*=\s*"?authorization/i;

/** Settings that are worth reading, unless a credential has been written into them. */
const SETTINGS_FILES = [
  {
    name: /(?:^|\/)(?:\.git\/(?:[^]*\/)?config(?:\.worktree)?|\.gitconfig)$/i,
    holdsOne: (text: string) => GIT_LOGIN.test(text),
  },
  {
    name: /(?:^|\/)(?:\.?mcp(?:[_-]config)?|\w*mcp_settings|claude_desktop_config)\.json$/i,
    holdsOne: hasCredentials,
  },
];

/** What a file is, if its path or the start of its text says that it is a credential. */
export function credentialKind(path: string, start = ''): string | undefined {
  const named = MATCHERS.find(({ pattern }) => pattern.test(path));
  if (named) return named.kind;
  // PowerShell's `>` writes UTF-16, whose BOM and zero bytes arrive here as U+FFFD and NUL.
  const text = start.replaceAll('\0', '').replace(/^[\s\ufffd]+/, '');
  if (PRIVATE_KEYS.some((pattern) => pattern.test(text))) return 'a private key';
  const holdsOne = SETTINGS_FILES.some(({ name, holdsOne }) => name.test(path) && holdsOne(text));
  return holdsOne ? 'a settings file with a credential in it' : undefined;
}
