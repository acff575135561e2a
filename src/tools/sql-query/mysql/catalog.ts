export const SCHEMA_SQL = `
  SELECT IF(DATABASE() IS NULL, CONCAT(c.table_schema, '.', c.table_name), c.table_name) AS name,
    IF(t.table_type = 'VIEW', 'view', 'table') AS type,
    GROUP_CONCAT(
      CONCAT(c.column_name, ' ', c.column_type,
        IF(c.is_nullable = 'NO', ' NOT NULL', ''),
        CASE c.column_key WHEN 'PRI' THEN ' PRIMARY KEY' WHEN 'UNI' THEN ' UNIQUE' ELSE '' END,
        COALESCE(CONCAT(' REFERENCES ', k.referenced_table_name, '(', k.referenced_column_name, ')'), ''))
      ORDER BY c.ordinal_position SEPARATOR ', ') AS definition
  FROM information_schema.columns c
  JOIN information_schema.tables t ON t.table_schema = c.table_schema AND t.table_name = c.table_name
  LEFT JOIN information_schema.key_column_usage k
    ON k.table_schema = c.table_schema AND k.table_name = c.table_name
    AND k.column_name = c.column_name AND k.referenced_table_name IS NOT NULL
  WHERE c.table_schema = COALESCE(DATABASE(), c.table_schema)
    AND c.table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')
  GROUP BY c.table_schema, c.table_name, t.table_type
  ORDER BY c.table_schema, c.table_name`;

/** FILE reads and writes files. The others can point the server's log at any file. */
const POWERS = ['ALL PRIVILEGES', 'FILE', 'SUPER', 'SYSTEM_VARIABLES_ADMIN'];

/** The first right, in the lines of SHOW GRANTS, that reaches the server's files. */
export function powerIn(grants: string[]): string | undefined {
  const global = grants.flatMap(
    (line) => /^GRANT ([\w ,]+) ON \*\.\* TO /.exec(line)?.[1]?.split(/, ?/) ?? [],
  );
  return POWERS.find((power) => global.includes(power));
}

/** The roles that the account may switch to, quoted as the server wrote them. */
export function rolesIn(grants: string[]): string[] {
  // A role that is granted to another role comes with that one.
  const toAccount = /^GRANT ([`'"].*[`'"]) TO (PUBLIC\b|.*[`'"]@[`'"])/;
  return grants.flatMap((line) => toAccount.exec(line)?.[1] ?? []);
}
