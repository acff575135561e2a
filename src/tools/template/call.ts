import { formatSlot, parseSlots } from '../../config/slots.ts';
import { Failure } from '../../contract/failure.ts';
import { isRecord, type Place } from '../../schema/json-schema.ts';
import { checkOf, prepare } from '../prepare.ts';
import type { Tool } from '../tool.ts';
import { FORM, MARKUP, PLAIN, QUOTED, type Syntax, URL_SYNTAX } from './encoders.ts';
import { hasDigits, toJson, withDigitsAsText } from './exact.ts';
import { compileTemplate, objectOf, type Report, type Template } from './template.ts';

type Arguments = Record<string, unknown>;

const ANY_URL = 'https://stand-in.invalid/';

/** The arguments of a call, with slots. Users' own tools and workflow steps are both made of one. */
export interface CallTemplate extends Template<Arguments> {
  /** The call changes nothing, whatever its slots are given. */
  safe: boolean;
}

export function compileCall(
  tool: Tool,
  written: Arguments,
  at: Place,
  report: Report,
): CallTemplate {
  const template = objectOf(written, (value, name) => {
    const place = [...at, name];
    const kind = tool.places?.[name];
    if (kind === 'body') return compileBody(value, contentType(written), place, report);

    const syntax = kind === 'url' ? URL_SYNTAX : name === 'select' ? QUOTED : PLAIN;
    const { slots, fill } = compileTemplate(value, place, report, syntax);
    if (typeof kind === 'object' && slots[0]) {
      const message = `is code, and cannot take ${formatSlot(slots[0])}. Pass values in ${kind.instead}.`;
      report({ place, message });
    }
    return { slots, fill: (valueOf) => withDigitsAsText(fill(valueOf)) };
  });
  checkFixedParts(tool, written, template, at, report);
  return { ...template, safe: isSafe(tool, written) };
}

function contentType({ headers }: Arguments): string | undefined {
  const fields = isRecord(headers) ? Object.entries(headers) : [];
  const [, type] = fields.find(([name]) => /^content-type$/i.test(name.trim())) ?? [];
  return typeof type === 'string' ? type : undefined;
}

function compileBody(body: unknown, type: string | undefined, at: Place, report: Report): Template {
  const { slots, fill } = compileTemplate(body, at, report, bodySyntax(body, type));
  const isForm = /form-data|urlencoded/i.test(type ?? '');
  return {
    slots,
    fill(valueOf) {
      const value = fill(valueOf);
      return isForm || !hasDigits(value) ? withDigitsAsText(value) : toJson(value);
    },
  };
}

function bodySyntax(body: unknown, type: string | undefined): Syntax {
  if (type === undefined) {
    const [start] = typeof body === 'string' ? parseSlots(body) : [];
    const mark = typeof start === 'string' ? start.trimStart()[0] : undefined;
    return mark === '{' || mark === '[' ? QUOTED : mark === '<' ? MARKUP : PLAIN;
  }
  if (/json/i.test(type)) return QUOTED;
  if (/urlencoded/i.test(type)) return FORM;
  if (/xml|html/i.test(type)) return MARKUP;
  if (!/multipart|graphql|yaml|sql|script|\{\{/i.test(type)) return PLAIN;
  return {
    at() {
      throw new Error('cannot be encoded for this content type: write the body as an object');
    },
  };
}

/** Finds now what the tool would refuse in every call: a misspelt name, a missing one, a bad value. */
function checkFixedParts(
  tool: Tool,
  written: Arguments,
  { slots }: Template,
  at: Place,
  report: Report,
) {
  const open = new Set(slots.map(({ place }) => JSON.stringify(place)));
  for (const { place, message } of checkOf(tool)(structuredClone(written)).problems) {
    const whole = [...at, ...place];
    const isOpen = open.has(JSON.stringify(whole)) && !message.startsWith('is not known');
    if (!isOpen) report({ place: whole, message });
  }
}

/** Plans the call with stand-ins. A slot that picks what the call does, such as its method, fails that. */
function isSafe(tool: Tool, written: Arguments): boolean {
  if (tool.annotations.readOnlyHint) return true;
  const rehearsal = objectOf(written, (value, name) =>
    compileTemplate(tool.places?.[name] === 'url' ? ANY_URL : value, [], () => {}),
  );
  const { plan } = prepare(
    tool,
    rehearsal.fill(() => '1'),
  );
  return !(plan instanceof Failure) && plan.safe === true;
}
