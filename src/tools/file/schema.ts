export const PATH_ARGUMENT = {
  type: 'string',
  maxLength: 4096,
  description: 'Absolute, or relative to the workspace.',
} as const;

export const ENCODING_ARGUMENT = {
  type: 'string',
  description: 'If not UTF-8, like gbk.',
} as const;

/** The arguments that name a file. */
export interface FileInput {
  path: string;
  encoding?: string;
}
