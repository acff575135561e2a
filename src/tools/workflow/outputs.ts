import { stringifyExactly, withDigitsOf } from '../../contract/exact-json.ts';
import { Failure } from '../../contract/failure.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { findFault } from '../shape/json/scan.ts';
import { jsonVariable, type Variable } from '../template/variable.ts';
import type { Attempted } from './attempt.ts';

/** What a call gave, as JSON that later steps select from. */
export interface Output {
  /** Its fields, and `ok`. */
  json: string;
  /** The field that holds its text, if it has one. */
  main?: string;
  /** Why its data must not be passed on, as a clause. */
  flaw?: string;
}

const TEXT_FIELDS = ['body', 'text'];
/** What stands in `body` for content that is not text. */
const NOT_TEXT = /^\[\S+, \d+ bytes: [^\]]+\]$/;
/** A path that can be answered from a result whose data is incomplete. */
const ABOUT_THE_CALL = /^(\[[^\]]*\])?\.(ok|error|status|url|headers|handle|truncated|size)\b/;

/** A text that holds JSON is put in as that JSON, so that one path leads into it. */
export function toOutput({ output = {}, failure }: Attempted): Output {
  const main = TEXT_FIELDS.find((name) => typeof output[name] === 'string');
  const fields = withDigitsOf(output, {
    ...output,
    ok: !failure,
    error: failure && String(failure),
  });
  const flaw = flawIn(output);
  if (!main || !holdsJson(output, main)) return { json: stringifyExactly(fields), main, flaw };
  const others = stringifyExactly(withDigitsOf(output, { ...fields, [main]: undefined })).slice(1);
  return { json: `{"${main}":${String(output[main])},${others}`, main, flaw };
}

function flawIn({ truncated, body, size }: Record<string, unknown>): string | undefined {
  if (truncated === true) {
    return 'was cut short, so it is not used. Narrow it in that step, or pass on its handle.';
  }
  const isBinary = size !== undefined && typeof body === 'string' && NOT_TEXT.test(body);
  return isBinary ? `is not text, so it cannot be passed on: ${body}.` : undefined;
}

/** A lone number or string counts only where JSON is expected: the text 1.10 may be a version. */
function holdsJson(output: Record<string, unknown>, field: string): boolean {
  const text = String(output[field]);
  const type = isRecord(output.headers) ? output.headers['content-type'] : 'json';
  const expected = field === 'body' && String(type).includes('json');
  return (expected || /^\s*[[{]/.test(text)) && findFault(Buffer.from(text)) === undefined;
}

/** A step's result. With `for_each` it is a list, of one result for each call. */
export function stepVariable(id: string, outputs: Output[], isLoop: boolean): Variable {
  const json = outputs.map((output) => output.json).join(',');
  const variable = jsonVariable(Buffer.from(isLoop ? `[${json}]` : json));
  const flaw = outputs.find((output) => output.flaw)?.flaw;
  if (!flaw) return variable;
  return (path) => {
    if (ABOUT_THE_CALL.test(path)) return variable(path);
    throw new Failure('FAILED', `The result of "${id}" ${flaw}`);
  };
}
