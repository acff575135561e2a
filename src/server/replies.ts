import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import { Failure } from '../contract/failure.ts';
import { RpcFailure } from '../contract/peer.ts';
import type { ToolResult } from '../tools/tool.ts';

/** JSON-RPC's code for an error of the server's own. */
export const SERVER_ERROR = -32000;

/** A failure is a result too, so that the model reads it and can act on it. */
export function toCallResult(outcome: ToolResult | Failure): CallToolResult {
  if (outcome instanceof Failure) {
    return {
      isError: true,
      content: [{ type: 'text', text: String(outcome) }],
      // Not structuredContent: clients check that against the tool's output schema.
      _meta: { 'toolgate/failure': { code: outcome.code, ...outcome.details } },
    };
  }
  if (outcome.relayed) return outcome.relayed as CallToolResult;
  const { output, content = [{ type: 'text', text: JSON.stringify(output) }] } = outcome;
  return { content, structuredContent: output };
}

export function toProtocolError(failure: Failure): ProtocolError {
  if (failure instanceof RpcFailure) {
    const { code, message, data } = failure.error;
    return new ProtocolError(code, message, data);
  }
  const { code, message, details } = failure;
  return code === 'INVALID_ARGUMENTS'
    ? new ProtocolError(ProtocolErrorCode.InvalidParams, String(failure), message)
    : new ProtocolError(SERVER_ERROR, String(failure), { code, ...details });
}
