import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { isTooDeep, TOO_DEEP } from '../contract/nesting.ts';
import type { Problem } from '../schema/json-schema.ts';

/** One with no place is a fault of syntax. */
export type Fault = Problem & { offset: number };

/** Reads JSON that may have comments and trailing commas. */
export function parseJsonc(text: string): { value: unknown; faults: Fault[] } {
  const errors: ParseError[] = [];
  try {
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    if (!isTooDeep(value))
      return { value, faults: errors[0] ? [syntaxFault(errors[0])] : repeatedKeys(text) };
  } catch (error) {
    // The parser recurses.
    if (!(error instanceof RangeError)) throw error;
  }
  return { value: undefined, faults: [{ place: [], message: `is ${TOO_DEEP}.`, offset: 0 }] };
}

/** Both count from 1. */
export function positionIn(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

function syntaxFault({ error, offset }: ParseError): Fault {
  const fault = printParseErrorCode(error).replaceAll(/\B[A-Z]/g, ' $&');
  return { place: [], message: `is not valid JSON: ${fault.toLowerCase()}.`, offset };
}

/** JSON lets the last of two equal keys win, which would silently drop a list of deny rules. */
function repeatedKeys(text: string): Fault[] {
  const seen = new Set<string>();
  const faults: Fault[] = [];
  visit(text, {
    onObjectProperty(key, offset, _length, line, _column, path) {
      const place = [...path(), key];
      const id = JSON.stringify(place);
      if (seen.has(id))
        faults.push({ place, message: `is set again on line ${line + 1}.`, offset });
      seen.add(id);
    },
  });
  return faults;
}
