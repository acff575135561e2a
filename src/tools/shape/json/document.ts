import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  type Kind,
  kindOf,
  skipSpace,
  valueEnd,
} from './scan.ts';

/** What visiting a value costs, beside its bytes. */
const VISIT_COST = 16;

export class OutOfBudget extends Error {}

/** A valid JSON document, whose values are offsets. Reading it uses up a budget, counted in bytes. */
export class JsonDocument {
  readonly root: number;

  constructor(
    private readonly json: Buffer,
    private budget: number,
  ) {
    this.root = skipSpace(json, 0);
  }

  spend(cost: number): void {
    this.budget -= cost + VISIT_COST;
    if (this.budget < 0) throw new OutOfBudget();
  }

  kind(value: number): Kind {
    return kindOf(this.json[value]);
  }

  /** The value as it was written. */
  source(value: number): Buffer {
    return this.json.subarray(value, this.end(value));
  }

  /** What a string holds, or how any other value was written. */
  text(value: number): string {
    const end = this.end(value);
    if (this.kind(value) !== 'string') return this.json.toString('utf8', value, end);
    const written = this.json.toString('utf8', value + 1, end - 1);
    return written.includes('\\') ? (JSON.parse(`"${written}"`) as string) : written;
  }

  /** Visits each item or member, until `visit` returns true. `key` is an index, or a name's offset. */
  each(parent: number, visit: (value: number, key: number) => unknown): void {
    const { json } = this;
    const kind = this.kind(parent);
    this.spend(0);
    if (kind !== 'array' && kind !== 'object') return;
    let at = skipSpace(json, parent + 1);
    for (let index = 0; json[at] !== CLOSE_ARRAY && json[at] !== CLOSE_OBJECT; index++) {
      const value = kind === 'array' ? at : this.after(this.after(this.end(at)) + 1);
      if (visit(value, kind === 'array' ? index : at) === true) return;
      at = this.after(this.end(value));
      if (json[at] === COMMA) at = this.after(at + 1);
    }
  }

  count(parent: number): number {
    let count = 0;
    this.each(parent, () => count++);
    return count;
  }

  /** Of members with one name the last counts, as in JSON.parse. */
  member(object: number, name: string): number | undefined {
    if (this.kind(object) !== 'object') return undefined;
    const first = name.charCodeAt(0);
    let found: number | undefined;
    this.each(object, (value, key) => {
      // Most names differ in their first letter, and need not be decoded.
      const byte = this.json[key + 1];
      if (first < 0x80 && byte !== first && byte !== BACKSLASH) return;
      if (this.text(key) === name) found = value;
    });
    return found;
  }

  private end(value: number): number {
    const end = valueEnd(this.json, value);
    this.spend(end - value);
    return end;
  }

  private after(at: number): number {
    const next = skipSpace(this.json, at);
    this.budget -= next - at;
    return next;
  }
}
