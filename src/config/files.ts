const patterns = {
  type: 'array',
  // A leading ! would not mean what it does in .gitignore.
  items: { type: 'string', pattern: '^[^!\\s]', examples: ['*.sqlite'] },
  default: [],
} as const;

/** The members of the `files` section. */
export const FILES = {
  roots: {
    type: 'array',
    // Each client starts the server in a folder of its own, so a relative path has no one meaning.
    items: { type: 'string', pattern: '^(~$|~?[/\\\\]|[A-Za-z]:[/\\\\])', examples: ['~/notes'] },
    default: [],
    description:
      'Folders that the file tools may read, beside the workspace: absolute paths, or paths that ' +
      'start with `~`. Clients outside the editor are not told the workspace, so list theirs here.',
  },
  allow: {
    ...patterns,
    description:
      'Files in the roots that may be read although they look like credentials. A glob is ' +
      'absolute, or matches at any depth below a root: `.env.test`, `fixtures/*.pem`.',
  },
  deny: {
    ...patterns,
    description: 'Files and folders that may not be read, as globs. A deny pattern always wins.',
  },
} as const;
