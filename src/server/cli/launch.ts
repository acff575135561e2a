import type { Home } from '../../store/home.ts';

/** What every command is given. */
export interface Launch {
  /** This program's own file. */
  script: string;
  home: Home;
  roots: string[];
  profile?: string;
}

/** The command line's name in the audit. */
export const CLIENT_NAME = 'toolgate-cli';
