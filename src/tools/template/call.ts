import { formatSlot } from '../../config/slots.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { isRecord, memberSchema, type Place, typesOf } from '../../schema/json-schema.ts';
import { checkOf, prepare } from '../prepare.ts';
import { parseQuery } from '../shape/json/parse-query.ts';
import type { Tool } from '../tool.ts';
import {
  FORM,
  MARKUP,
  opensJson,
  PLAIN,
  QUOTED,
  type Syntax,
  syntaxOf,
  URL_SYNTAX,
} from './encoders.ts';
import { hasDigits, toJson, toText, withDigitsAsText } from './exact.ts';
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
  let isSound = true;
  const note: Report = (problem) => {
    isSound = false;
    report(problem);
  };
  const template = objectOf(written, (_value, name) =>
    compileArgument(tool, written, name, [...at, name], note),
  );
  checkFixedParts(tool, written, template, at, note);
  if (isSound && template.slots.length === 0) {
    const { plan } = prepare(
      tool,
      template.fill(() => undefined),
    );
    if (plan instanceof Failure) report({ place: at, message: `cannot be sent: ${plan.message}` });
  }
  return { ...template, safe: isSafe(tool, written) };
}

function compileArgument(
  tool: Tool,
  written: Arguments,
  name: string,
  place: Place,
  report: Report,
): Template {
  const value = written[name];
  const kind = tool.places?.[name];
  if (kind === 'body') return compileBody(value, contentType(written), place, report);
  if (kind === 'json') return compileBody(value, 'json', place, report);
  // In a user's own tool, the name may mean anything.
  if (name === 'select' && !tool.basedOn) return compileSelect(value, place, report);

  const types = typesOf(memberSchema(tool.inputSchema, name) ?? {});
  const takesText = types.includes('string');
  // Where no text is taken, JSON text is read as the value that it spells.
  const syntax = kind === 'url' ? URL_SYNTAX : !takesText && opensJson(value) ? QUOTED : PLAIN;
  const { slots, fill } = compileTemplate(value, place, report, syntax);
  const [first] = slots;
  if (typeof kind === 'object' && first) {
    const message = `is code, and cannot take ${formatSlot(first)}. Pass values in ${kind.instead}.`;
    report({ place, message });
  }
  // A step's text is offered as the JSON that it holds, but is still text to a tool that takes one.
  const wantsText = takesText && types.length === 1 && /^\.(body|text)$/.test(first?.path ?? '');
  return {
    slots,
    fill(valueOf) {
      const filled = fill(valueOf);
      return wantsText && filled != null ? toText(filled) : withDigitsAsText(filled);
    },
  };
}

function compileSelect(path: unknown, place: Place, report: Report): Template {
  const template = compileTemplate(path, place, report, QUOTED);
  try {
    if (typeof path === 'string' && path.trim() && !template.slots[0]) parseQuery(path.trim());
  } catch (error) {
    report({ place, message: messageOf(error).replace(/^select /, '') });
  }
  return template;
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
  if (type === undefined) return syntaxOf(body);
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
