import { convertOpenApi } from '../../src/authoring/openapi/convert.ts';
import { imported } from '../support/import.ts';

export const string = { type: 'string' };
export const strings = { type: 'array', items: string };
export const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const body = (schema, type = 'application/json', more = {}) => ({
  requestBody: { required: true, content: { [type]: { schema, ...more } } },
});

export const documentOf = (paths, more = {}, url = 'https://api.test') =>
  JSON.stringify({ openapi: '3.0.3', servers: [{ url }], paths, ...more });
export const load = (paths, more = {}) =>
  imported(({ url }) => convertOpenApi(documentOf(paths, more, url)));
export const post = (operation, more = {}) =>
  load({ '/x': { post: { operationId: 'op', ...operation } } }, more);
