/* Names are qualified, so that nothing on the role's search path can stand in for them. */

export const SCHEMA_SQL = `
  SELECT c.oid::regclass::text AS name,
    CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' ELSE 'table' END AS type,
    concat_ws(', ',
      (SELECT string_agg(
          quote_ident(attname) || ' ' || format_type(atttypid, atttypmod)
            || CASE WHEN attnotnull THEN ' NOT NULL' ELSE '' END,
          ', ' ORDER BY attnum)
        FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
      (SELECT string_agg(pg_get_constraintdef(oid), ', ' ORDER BY contype DESC, conname)
        FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'f', 'u'))
    ) AS definition
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
    AND n.nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE')
    AND has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE')
  ORDER BY n.nspname, c.relname`;

/**
 * The first right that reaches the server's files or programs, or null. It looks at every role that
 * the session could become. Before version 16, CREATEROLE can grant itself the others.
 */
export const POWER_SQL = `
  WITH reachable AS (
    SELECT oid, rolname, rolsuper, rolcreaterole FROM pg_catalog.pg_roles
    WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER')
  )
  SELECT 'SUPERUSER' FROM reachable WHERE rolsuper
  UNION ALL
  SELECT rolname::text FROM reachable
  WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
  UNION ALL
  SELECT 'CREATEROLE' FROM reachable
  WHERE rolcreaterole AND pg_catalog.current_setting('server_version_num')::int < 160000
  UNION ALL
  SELECT 'EXECUTE on ' || proname FROM reachable r, pg_catalog.pg_proc p
  WHERE proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export')
    AND pronamespace = 'pg_catalog'::regnamespace
    AND pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE')
  LIMIT 1`;
