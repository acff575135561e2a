import { toolFileGlobs } from '../../src/authoring/globs.ts';
import { TOOL_NAME } from '../../src/authoring/names.ts';
import { type Schema, typesOf } from '../../src/schema/json-schema.ts';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import { BASES, DEFINITION } from '../../src/tools/own/schema.ts';

/* What editors complete and check. It has no `$ref`, which the schema of a setting cannot hold. */

const SLOT = { type: 'string', pattern: '\\{\\{' } as const;
const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object', 'null'];

const mapValues = <T, U>(object: Readonly<Record<string, T>>, change: (value: T) => U) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** The schema of a value that may be a slot, or hold slots at any depth. */
function withSlots(schema: Schema): Schema {
  const { description, ...rules } = withSlotsInside(schema);
  const types = typesOf(schema);
  if (types.length === 0) return schema;
  if (types.includes('string') && !schema.enum && !schema.pattern) {
    // The server takes `X-Version: 2` for text.
    return { description, ...rules, type: [...new Set([...types, 'number', 'boolean'] as const)] };
  }
  return { description, anyOf: [rules, SLOT] };
}

function withSlotsInside(schema: Schema): Schema {
  const { properties, items, additionalProperties: others } = schema;
  return {
    ...schema,
    ...(properties && { properties: mapValues(properties, withSlots) }),
    ...(items && { items: withSlots(items) }),
    ...(typeof others === 'object' && { additionalProperties: withSlots(others) }),
  };
}

const ARGUMENTS = new Map(
  BUILT_IN_TOOLS.filter(({ name }) => name !== 'workflow').map(({ name, inputSchema }) => [
    name,
    withSlotsInside(inputSchema),
  ]),
);

/** One input: the name of its type, or a JSON Schema, of which these keywords are offered. */
const INPUT: Schema = {
  anyOf: [
    { enum: [...TYPES, null] },
    {
      type: 'object',
      properties: {
        type: { anyOf: [{ enum: TYPES }, { type: 'array' }] },
        description: { type: 'string', description: 'Tells agents what to give.' },
        optional: { type: 'boolean', description: 'Agents may leave it out.' },
        default: { description: 'Its value when it is left out.' },
        enum: { type: 'array', description: 'The only values that it may have.' },
        pattern: { type: 'string', description: 'A regular expression that it must match.' },
        minimum: { type: 'number' },
        maximum: { type: 'number' },
        maxLength: { type: 'integer' },
        items: { description: 'The schema of each item of an array.' },
        properties: { type: 'object', description: 'The schema of each member of an object.' },
      },
    },
  ],
};

const { input, workflow } = DEFINITION.properties;
const { steps } = workflow.properties;

const STEP: Schema = {
  ...steps.items,
  properties: {
    ...steps.items.properties,
    tool: { type: 'string', examples: [...ARGUMENTS.keys()] },
  },
  allOf: [...ARGUMENTS].map(([name, schema]) => ({
    if: { required: ['tool'], properties: { tool: { const: name } } },
    // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema
    then: { properties: { arguments: schema } },
  })),
};

const TOOL: Schema = {
  ...DEFINITION,
  properties: {
    ...DEFINITION.properties,
    input: {
      ...input,
      anyOf: [
        { additionalProperties: INPUT },
        { required: ['type'], properties: { type: { const: 'object', doNotSuggest: true } } },
      ],
    },
    ...Object.fromEntries(
      (Object.keys(BASES) as (keyof typeof BASES)[]).map((kind) => [
        kind,
        { ...ARGUMENTS.get(BASES[kind]), ...DEFINITION.properties[kind] },
      ]),
    ),
    workflow: {
      ...workflow,
      properties: { ...workflow.properties, steps: { ...steps, items: STEP } },
    },
  },
};

export const TOOLS_SCHEMA: Schema = {
  type: 'object',
  propertyNames: { pattern: TOOL_NAME.source },
  additionalProperties: TOOL,
};

export const TOOL_FILE_SCHEMA: Schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'MCP Toolgate tool file',
  type: 'object',
  allowComments: true,
  allowTrailingCommas: true,
  additionalProperties: false,
  patternProperties: { '^(x-|\\$schema$)': {} },
  properties: { tools: { description: 'Each tool, under its name.', ...TOOLS_SCHEMA } },
};

const url = './media/tools.schema.json';

export const VALIDATION = {
  jsonValidation: [{ fileMatch: toolFileGlobs('json', 'jsonc'), url }],
  yamlValidation: [{ fileMatch: toolFileGlobs('yaml', 'yml'), url }],
};
