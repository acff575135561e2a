import { Server, type ServerOptions } from '@modelcontextprotocol/server';
import { PRODUCT } from '../contract/product.ts';

type Wrap = Server['_wrapHandler'];

const OPENINGS = ['initialize', 'server/discover'];

/** The SDK fixes a server's instructions when it is made. This one looks them up when it is asked. */
export class InstructedServer extends Server {
  readonly #instructions: () => Promise<string | undefined>;

  constructor(options: ServerOptions, instructions: () => Promise<string | undefined>) {
    super(PRODUCT, options);
    this.#instructions = instructions;
  }

  protected override _wrapHandler(...[method, handler]: Parameters<Wrap>): ReturnType<Wrap> {
    const wrapped = super._wrapHandler(method, handler);
    if (!OPENINGS.includes(method)) return wrapped;
    return async (request, context) => ({
      ...(await wrapped(request, context)),
      instructions: await this.#instructions(),
    });
  }
}
