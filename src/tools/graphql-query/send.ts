import { Failure } from '../../contract/failure.ts';
import type { HttpRequest, HttpResult } from '../../net/http/message.ts';
import { allowsMutations, compileMutationRules } from '../../policy/mutations.ts';
import { httpTarget, urlOf } from '../../policy/target.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { toText } from '../http-request/fields.ts';
import { findFault } from '../shape/json/scan.ts';
import { invalid, type ToolContext } from '../tool.ts';
import type { Operation } from './operation.ts';

export interface Endpoint {
  request: HttpRequest;
  secret?: string;
}

const ACCEPT = 'application/graphql-response+json, application/json;q=0.9';
const SETTING = 'graphql.allowMutations';
/** Some servers run what these name in the URL, in place of the operation in the body. */
const OVERRIDING = /^(query|extensions|(document|doc_|query)id)$/i;

/** Posts an operation. Every hop of a redirect is held to the same terms as the first. */
export async function send(
  { request, secret }: Endpoint,
  { kind, name, text }: Operation,
  variables: unknown,
  context: ToolContext,
): Promise<HttpResult> {
  const head = JSON.stringify({ query: text, operationName: name });
  const json = variablesJson(variables);
  const body = Buffer.from(json ? `${head.slice(0, -1)},"variables":${json}}` : head);
  const headers = { accept: ACCEPT, ...request.headers, 'content-type': 'application/json' };
  const compiled = await compileMutationRules(context.config.graphql);
  const rules = compiled.ok ? compiled.value : [];

  function beforeHop({ method, url }: HttpRequest): void {
    const target = httpTarget(method, url);
    const place = urlOf(target);
    if (method !== 'POST') {
      const next = 'If that is the endpoint, and not a page to sign in, give it as url.';
      throw new Failure(
        'NETWORK',
        `HTTP: the ${kind} would be lost on its way to ${place}. ${next}`,
      );
    }
    const overriding = [...url.searchParams.keys()].find((key) => OVERRIDING.test(key));
    if (overriding) {
      throw invalid(
        `url must not have the parameter "${overriding}". Give the operation as query.`,
      );
    }
    if (kind === 'query' || allowsMutations(rules, target)) return;
    const reason = 'mutations are off for this endpoint';
    context.note({ target: place, verdict: 'deny', rule: SETTING, reason, remedy: undefined });
    throw new Failure(
      'DENIED',
      `A mutation at ${place} is refused: ${reason}. The user can allow them by adding ` +
        `"${place}" to ${SETTING} in the Toolgate settings.`,
      { rule: SETTING },
    );
  }

  const options = { followRedirects: true, secret, beforeHop };
  return context.network.request({ ...request, headers, body }, options);
}

/** JSON text is checked and passed on as it is, since parsing it would round its numbers. */
function variablesJson(variables: unknown): string | undefined {
  if (isRecord(variables)) return toText('variables', variables);
  const text = typeof variables === 'string' ? variables.trim() : JSON.stringify(variables ?? null);
  if (text === '' || text === 'null') return undefined;
  const fault = text.startsWith('{') ? findFault(Buffer.from(text)) : 'it does not start with {';
  if (fault) throw invalid(`variables must be an object, or one as JSON text: ${fault}.`);
  return text;
}
