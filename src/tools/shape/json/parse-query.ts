import { compile, JSONPathError, type JSONPathQuery, jsonpath } from 'json-p3';
import { messageOf } from '../../../contract/failure.ts';
import { invalid } from '../../tool.ts';
import type { Comparison, Operand, Query, Scalar, Selector, Test } from './query.ts';

const { expressions, selectors } = jsonpath;
type Expression = jsonpath.expressions.FilterExpression;

const MAX_LENGTH = 2000;
const EXAMPLES = `Examples: $.data.id, $.items[*].name, $.items[?@.price < 10], $['a b'][0:5].`;

/** A string, or the 0 that starts a number such as 0.5. */
const STRING_OR_ZERO = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?<=[\s=<>(,?&|])0(?=[.eE])/g;

/**
 * json-p3 checks the grammar and the types. It does not run the query, since it works on parsed
 * values, whose numbers are already rounded.
 */
export function parseQuery(path: string): Query {
  if (path.length > MAX_LENGTH) throw invalid(`select must be at most ${MAX_LENGTH} characters.`);
  // json-p3 refuses 0.5, so it is shown 1.5. The digits are read from `path` itself.
  const accepted = path.replace(STRING_OR_ZERO, (found) => (found === '0' ? '1' : found));
  try {
    return toQuery('$', compile(accepted));
  } catch (error) {
    const place = error instanceof JSONPathError ? ` at character ${error.token.index + 1}` : '';
    const why = messageOf(error).replace(/ \('[^]*':-?\d+\)$/, '');
    throw invalid(`select is not a JSONPath: ${why}${place}. ${EXAMPLES}`);
  }

  function toQuery(from: Query['from'], query: JSONPathQuery): Query {
    const segments = query.segments.map((segment) => ({
      descend: segment.token.kind === jsonpath.TokenKind.DDOT,
      selectors: segment.selectors.map(toSelector),
    }));
    return { from, segments, singular: query.singularQuery() };
  }

  function toSelector(node: jsonpath.JSONPathSelector): Selector {
    if (node instanceof selectors.NameSelector) return { type: 'name', name: node.name };
    if (node instanceof selectors.IndexSelector) return { type: 'index', index: node.index };
    if (node instanceof selectors.SliceSelector) {
      return { type: 'slice', start: node.start, stop: node.stop, step: node.step };
    }
    if (node instanceof selectors.FilterSelector) {
      return { type: 'filter', test: toTest(node.expression.expression) };
    }
    return { type: 'wildcard' };
  }

  function toTest(node: Expression): Test {
    if (node instanceof expressions.PrefixExpression) {
      return { type: 'not', test: toTest(node.right) };
    }
    if (node instanceof expressions.InfixExpression) {
      const { operator, left, right } = node;
      return operator === '&&' || operator === '||'
        ? { type: operator, left: toTest(left), right: toTest(right) }
        : { type: operator as Comparison, left: toOperand(left), right: toOperand(right) };
    }
    if (node instanceof expressions.FunctionExtension) {
      const { name, args } = node;
      if (name !== 'match' && name !== 'search') throw new Error(`${name}() must be compared`);
      return { type: name, left: toOperand(args[0]), right: toOperand(args[1]) };
    }
    return { type: 'exists', query: toInnerQuery(node) };
  }

  function toOperand(node: Expression | undefined): Operand {
    if (node instanceof expressions.FilterExpressionLiteral) {
      return { type: 'literal', value: toScalar(node) };
    }
    if (node instanceof expressions.FunctionExtension) {
      const { name, args } = node;
      if (name === 'length') return { type: name, of: toOperand(args[0]) };
      if (name === 'count' || name === 'value') return { type: name, query: toInnerQuery(args[0]) };
    }
    return { type: 'value', query: toInnerQuery(node) };
  }

  function toInnerQuery(node: Expression | undefined): Query {
    if (node instanceof expressions.RootQuery) return toQuery('$', node.path);
    if (node instanceof expressions.RelativeQuery) return toQuery('@', node.path);
    throw new Error('a filter has a test where a value belongs, or a value where a test belongs');
  }

  function toScalar(node: Expression): Scalar {
    if (node instanceof expressions.StringLiteral) return { kind: 'string', text: node.value };
    if (node instanceof expressions.NumberLiteral) {
      const { index, value } = node.token;
      return { kind: 'number', text: path.slice(index, index + value.length) };
    }
    const text = node.toString();
    return { kind: text === 'null' ? 'null' : 'boolean', text };
  }
}
