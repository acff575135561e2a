export interface Limits {
  maxRows: number;
  maxBytes: number;
}

export interface Table {
  columns: string[];
  /** Each row as JSON, which takes a fraction of the memory of its values. */
  rows: string[];
  /** The limit that kept further rows out. */
  cut?: keyof Limits;
  changes?: number;
  note?: string;
}

export interface Collector {
  table: Table;
  /** False once the table is full. */
  add(this: void, values: unknown[]): boolean;
}

export function collect({ maxRows, maxBytes }: Limits): Collector {
  const table: Table = { columns: [], rows: [] };
  let room = maxBytes;

  function add(values: unknown[]): boolean {
    if (table.cut) return false;
    if (table.rows.length === maxRows) return cut('maxRows');
    // A value that cannot fit is not worth writing out, and may be more than a string can hold.
    if (values.reduce<number>((sum, value) => sum + lengthOf(value), 0) > room)
      return cut('maxBytes');
    const row = JSON.stringify(values.map(toCell));
    room -= Buffer.byteLength(row);
    if (room < 0) return cut('maxBytes');
    table.rows.push(row);
    return true;
  }

  function cut(limit: keyof Limits): false {
    table.cut = limit;
    return false;
  }

  return { table, add };
}

function lengthOf(value: unknown): number {
  return typeof value === 'string' || value instanceof Uint8Array ? value.length : 0;
}

/** What JSON would round, or turn into null, becomes a string. */
function toCell(value: unknown): unknown {
  if (typeof value === 'bigint') {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  return value instanceof Uint8Array ? { hex: Buffer.from(value).toString('hex') } : value;
}
