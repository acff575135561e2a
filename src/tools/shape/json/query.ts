/** A JSONPath query (RFC 9535) as plain data, which can be sent to a worker. */
export interface Query {
  from: '$' | '@';
  segments: Segment[];
  /** It names one place, so it gives a value rather than a list. */
  singular: boolean;
}

export interface Segment {
  descend: boolean;
  selectors: Selector[];
}

export type Selector =
  | { type: 'name'; name: string }
  | { type: 'index'; index: number }
  | { type: 'slice'; start?: number; stop?: number; step?: number }
  | { type: 'wildcard' }
  | { type: 'filter'; test: Test };

export type Test =
  | { type: 'exists'; query: Query }
  | { type: 'not'; test: Test }
  | { type: '&&' | '||'; left: Test; right: Test }
  | { type: Comparison | 'match' | 'search'; left: Operand; right: Operand };

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=';

export type Operand =
  | { type: 'literal'; value: Scalar }
  | { type: 'value' | 'count'; query: Query }
  | { type: 'length'; of: Operand };

/** A number is kept as its digits. */
export interface Scalar {
  kind: 'string' | 'number' | 'boolean' | 'null';
  text: string;
}
