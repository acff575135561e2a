import { countWords } from './count-words/tool.ts';
import { getCurrentTime } from './get-current-time/tool.ts';
import { graphqlQuery } from './graphql-query/tool.ts';
import { httpRequest } from './http-request/tool.ts';
import { jsonParse } from './json-parse/tool.ts';
import { readLocalFile } from './read-local-file/tool.ts';
import { readResult } from './read-result/tool.ts';
import { runCommand } from './run-command/tool.ts';
import { sqlQuery } from './sql-query/tool.ts';
import { tcpConnect } from './tcp-connect/tool.ts';
import type { Tool } from './tool.ts';
import { workflow } from './workflow/tool.ts';

export const BUILT_IN_TOOLS: readonly Tool[] = [
  httpRequest,
  readResult,
  tcpConnect,
  readLocalFile,
  countWords,
  jsonParse,
  getCurrentTime,
  sqlQuery,
  workflow,
  graphqlQuery,
  runCommand,
];
