import type { Engine } from '../../config/database-url.ts';
import { invalid } from '../tool.ts';
import type { Job } from './session.ts';

/** Not MariaDB's `BEGIN NOT ATOMIC`, which is one whole statement. */
const SPANS_CALLS =
  /^(?:\s|--[^\n]*\n)*(?:begin(?!\s+not\b)|start\s+transaction|savepoint|rollback|set\s+autocommit)\b/i;

/** A placeholder that is all of an IN list, with its number if it has one. */
const ALONE_IN_LIST = /\bin\s*\(\s*[?$](\d*)\s*\)/gi;

const INSTEAD_OF_IN: Record<Engine, string> = {
  sqlite: 'Write IN (SELECT value FROM json_each(?)), or a placeholder for each item.',
  postgres: 'Write = ANY($1) or <> ALL($1), or a placeholder for each item.',
  mysql: 'Write a placeholder for each item.',
};

/**
 * Refuses what the database would accept, but take for something else than the caller means. This
 * is help against a slip, and no part of keeping a call read-only.
 */
export function refusePitfalls({ sql, params, allowWrites }: Job, engine: Engine): void {
  // BEGIN, DELETE and ROLLBACK would each succeed, and the rows would be gone.
  if (allowWrites && SPANS_CALLS.test(sql)) {
    throw invalid(
      'No transaction spans calls: each write is committed at once, and cannot be rolled back.',
    );
  }
  // IN would match no row, and NOT IN every row.
  const hasList = params.some(Array.isArray);
  for (const [, number] of sql.matchAll(ALONE_IN_LIST)) {
    if (number ? Array.isArray(params[Number(number) - 1]) : hasList) {
      throw invalid(
        `A list in params is one value, which IN does not expand. ${INSTEAD_OF_IN[engine]}`,
      );
    }
  }
}
