/** Whom a request is for, as its transport has established. Nothing that a client says changes it. */
export interface Caller {
  /** One client. Its tasks, background workflows and copies of hosted servers are kept under this. */
  id: string;
  /** The name of its token. Its result handles and credentialed cache entries are kept under this. */
  name?: string;
  /** The profile that it is held to. */
  profile?: string;
}

/** Over stdio there is one caller: whoever started the process. */
export const STDIO_CALLER: Caller = { id: 'stdio' };
