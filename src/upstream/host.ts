import type { ServerSetting } from '../config/servers.ts';
import type { Offer } from '../contract/upstream.ts';
import type { ToolContext } from '../tools/tool.ts';

/** A server's answer to tools/call, as it came. */
export type Relayed = Record<string, unknown>;

/** A hosted server, as its tools see it. */
export interface Hosted {
  key: string;
  setting: ServerSetting;
  offer: Offer;
  /**
   * Starts the server if need be, and calls a tool by the server's name for it. `vet` is shown what
   * the running server offers, just before the call is sent, and throws to stop it.
   */
  callTool(
    call: { name: string; arguments: unknown; vet(offer: Offer): void },
    context: ToolContext,
  ): Promise<Relayed>;
}
