import type { ServerSetting } from '../config/servers.ts';
import type { Message } from '../contract/peer.ts';
import type { Offer } from '../contract/upstream.ts';
import type { Services } from '../net/scope.ts';
import type { Settings } from '../store/config-file.ts';
import type { Home } from '../store/home.ts';
import type { ToolContext } from '../tools/tool.ts';

/** A server's answer to tools/call, as it came. */
export type Relayed = Record<string, unknown>;

/** The calls whose result may rest on an answer from their client. */
export const askedCalls = new WeakSet<ToolContext>();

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
    call: { name: string; arguments: unknown; vet(this: void, offer: Offer): void },
    context: ToolContext,
  ): Promise<Relayed>;
}

/** What hosted servers need of the process that runs them. */
export interface Premises {
  home: Home;
  roots: readonly string[];
  services: Services;
  /** As they stand now. Throws if they are broken. */
  settings(this: void): Promise<Settings>;
  /** Sends a caller a notification that belongs to none of its calls. */
  tell(this: void, callerId: string, message: Message): void;
}
