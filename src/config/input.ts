import { isRecord, type ObjectSchema, type Place, type Schema } from '../schema/json-schema.ts';

/**
 * The schema of a template's arguments. `input` is a whole JSON Schema, or a schema for each name,
 * which is then required unless it has a `default` or says `optional: true`.
 */
export function inputSchemaOf(input: Readonly<Record<string, unknown>> = {}): ObjectSchema {
  if (input.type === 'object') {
    return {
      additionalProperties: false,
      ...input,
      type: 'object',
      properties: input.properties ?? {},
    } as ObjectSchema;
  }
  const members = Object.entries(input).map(([name, written]) => {
    const { optional, ...schema } = withOptional(written);
    return { name, schema: schema as Schema, required: !optional && !('default' in schema) };
  });
  const required = members.filter((member) => member.required).map(({ name }) => name);
  return {
    type: 'object',
    additionalProperties: false,
    ...(required.length > 0 && { required }),
    properties: Object.fromEntries(members.map(({ name, schema }) => [name, schema])),
  };
}

/** Where in `input` a part of its schema was written. */
export function placeInInput(
  input: Readonly<Record<string, unknown>> | undefined,
  inSchema: Place,
): Place {
  return input?.type === 'object' ? inSchema : inSchema.slice(1);
}

/** `required: false` is OpenAPI's way to say it. In JSON Schema, `required` is a list. */
function withOptional(written: unknown): Record<string, unknown> {
  if (!isRecord(written)) return { type: written ?? 'string' };
  const { required, ...others } = written;
  return typeof required === 'boolean' ? { optional: !required, ...others } : written;
}
