import { oneLine } from '../../contract/text.ts';
import { weigh } from '../shape/page.ts';

interface Named {
  name: string;
}

interface TypeRef {
  kind: string;
  name: string | null;
  ofType?: TypeRef | null;
}

/** A field, an argument, an input field or a value of an enum. */
interface Member extends Named {
  description?: string | null;
  isDeprecated?: boolean;
  args?: Member[];
  type?: TypeRef;
  defaultValue?: string | null;
}

export interface FullType extends Named {
  kind: string;
  description: string | null;
  fields: Member[] | null;
  inputFields: Member[] | null;
  enumValues: Member[] | null;
  interfaces: Named[] | null;
  possibleTypes: Named[] | null;
}

export interface Index {
  queryType: Named;
  mutationType: Named | null;
  types: (Named & { kind: string })[];
}

const KEYWORDS: Record<string, string> = {
  OBJECT: 'type',
  INTERFACE: 'interface',
  UNION: 'union',
  ENUM: 'enum',
  INPUT_OBJECT: 'input',
  SCALAR: 'scalar',
};
const BUILT_IN = /^(__.*|String|Int|Float|Boolean|ID)$/;
const HINT = '# Give a type name as schema for its fields and their descriptions.';
const MAX_DESCRIPTION = 160;
/** For the reply's other fields. */
const MARGIN_BYTES = 200;

/** The root fields and the names of the other types. Arguments are left out if `room` is short. */
export function writeOverview(index: Index, roots: FullType[], room: number): string {
  const others = index.types.filter(
    ({ name }) => !BUILT_IN.test(name) && !roots.some((root) => root.name === name),
  );
  const lists = Object.entries(KEYWORDS).flatMap(([kind, keyword]) => {
    const names = others.filter((type) => type.kind === kind).map(({ name }) => name);
    return names.length > 0 ? `# ${keyword}s: ${names.join(' ')}` : [];
  });
  const write = (line: (field: Member) => string) => {
    const blocks = roots.map(({ name, fields }) => {
      const current = (fields ?? []).filter(({ isDeprecated }) => !isDeprecated);
      return block(`type ${name}`, current.map(line));
    });
    return [HINT, ...blocks, ...lists].join('\n');
  };
  const full = write(signature);
  if (weigh(full) + MARGIN_BYTES <= room) return full;
  return write(({ name, args, type }) =>
    signature({ name: args?.length ? `${name}(…)` : name, type }),
  );
}

export function writeType(type: FullType): string {
  const names = (types: Named[] | null) => (types ?? []).map(({ name }) => name);
  const [interfaces, possible] = [names(type.interfaces), names(type.possibleTypes)];
  const members = type.fields ?? type.inputFields ?? type.enumValues;

  let head = `${KEYWORDS[type.kind]} ${type.name}`;
  if (interfaces.length > 0) head += ` implements ${interfaces.join(' & ')}`;
  if (type.kind === 'UNION') head += ` = ${possible.join(' | ')}`;
  const lines = members?.map((member) =>
    [signature(member), member.isDeprecated && '@deprecated', comment(member.description)]
      .filter(Boolean)
      .join(' '),
  );
  return [
    comment(type.description),
    lines?.length ? block(head, lines) : head,
    type.kind === 'INTERFACE' && possible.length > 0 && `# Implemented by: ${possible.join(' ')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function block(head: string, lines: string[]): string {
  return [`${head} {`, ...lines.map((line) => `  ${line}`), '}'].join('\n');
}

function signature({ name, args, type, defaultValue }: Member): string {
  const list = args?.length ? `(${args.map(signature).join(', ')})` : '';
  const fallback = defaultValue ? ` = ${defaultValue}` : '';
  return `${name}${list}${type ? `: ${reference(type)}` : ''}${fallback}`;
}

function reference({ kind, name, ofType }: TypeRef): string {
  if (!ofType) return name ?? '…';
  return kind === 'LIST' ? `[${reference(ofType)}]` : `${reference(ofType)}!`;
}

function comment(description?: string | null): string | undefined {
  return description?.trim() ? `# ${oneLine(description, MAX_DESCRIPTION)}` : undefined;
}
