/** Each is matched against whole names at the end of a path that is written with `/`. */
const KINDS: Record<string, RegExp[]> = {
  'an environment file': [
    /\.env(?:[._~-](?!(?:[^/]*\.)?(?:example|sample|template|dist|d\.ts)$)[^/]*)?/,
    /[^/]+\.env|\.envrc|\.dev\.vars/,
  ],
  'a key file': [
    /[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx)/,
    /id_(?:rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]*/,
  ],
  'a file of credentials': [
    /[._]netrc|\.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|vault-token|s3cfg)/,
    /\.?credentials(?:\.(?:json|toml|ya?ml|tfrc\.json))?|\.?secrets\.(?:json|toml|ya?ml)/,
    /[^/]*\.tfstate(?:\.backup)?|kubeconfig|\.claude\.json|\.codex\/auth\.json/,
    /\.docker\/config\.json|\.m2\/settings\.xml|etc\/g?shadow-?/,
  ],
  'in a folder of credentials': [
    /(?:\.(?:ssh|gnupg|aws|azure|kube|password-store)|\.config\/(?:gh|gcloud|op))\/[^]+/,
    /(?:Library\/Keychains|\.local\/share\/keyrings|run\/secrets)\/[^]+/,
  ],
  'a shell history': [/\.(?:bash|zsh|psql|mysql|python|node_repl)_history/],
  "a process's memory or environment": [/proc\/\d+\/(?:task\/\d+\/)?(?:environ|cmdline|mem)/],
};

const MATCHERS = Object.entries(KINDS).map(([kind, patterns]) => ({
  kind,
  pattern: new RegExp(`(?:^|/)(?:${patterns.map(({ source }) => source).join('|')})$`, 'i'),
}));

/** A key by itself, or in a cloud service account's JSON. Source code that mentions one is neither. */
const PRIVATE_KEY =
  /^\s*(?:-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-|\{[^{]*"private_key":\s*"-----BEGIN)/;

/** What a path's name says that it is, if that is a credential. */
export function credentialKind(path: string): string | undefined {
  return MATCHERS.find(({ pattern }) => pattern.test(path))?.kind;
}

export function isPrivateKey(start: string): boolean {
  return PRIVATE_KEY.test(start);
}
