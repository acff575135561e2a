import { constants } from '@photostructure/sqlite';

/** Their argument says what to look at. With any other pragma, an argument sets something. */
const INSPECTING = new Set([
  'foreign_key_check',
  'foreign_key_list',
  'index_info',
  'index_list',
  'index_xinfo',
  'integrity_check',
  'quick_check',
  'table_info',
  'table_list',
  'table_xinfo',
]);
/** These act with no argument. */
const ACTING = new Set(['incremental_vacuum', 'optimize', 'wal_checkpoint']);
/** These outlive the connection, or choose where files go. */
const PROCESS_WIDE = /_(heap_limit|store_directory)$/;

export type Objection = 'other file' | 'write' | 'process';

/**
 * Judges an action that SQLite is about to compile. A read-only handle guards only its own file:
 * ATTACH reads or creates any other, and VACUUM INTO attaches its target.
 */
export function objectionTo(
  action: number,
  subject: string | null,
  argument: string | null,
  write: boolean,
): Objection | undefined {
  if (action === constants.SQLITE_ATTACH) {
    // A plain VACUUM attaches a temporary database, which has an empty name.
    if (subject !== '') return 'other file';
    return write ? undefined : 'write';
  }
  if (action !== constants.SQLITE_PRAGMA) return undefined;
  const pragma = subject?.toLowerCase() ?? '';
  if (PROCESS_WIDE.test(pragma)) return 'process';
  const acts = argument === null ? ACTING.has(pragma) : !INSPECTING.has(pragma);
  return acts && !write ? 'write' : undefined;
}
