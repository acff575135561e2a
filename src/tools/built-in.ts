import { httpRequest } from './http-request/tool.ts';
import { readResult } from './read-result/tool.ts';
import { tcpConnect } from './tcp-connect/tool.ts';
import type { Tool } from './tool.ts';

export const BUILT_IN_TOOLS: readonly Tool[] = [httpRequest, readResult, tcpConnect];
