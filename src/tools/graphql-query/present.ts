import { messageOf } from '../../contract/failure.ts';
import { formatCount } from '../../contract/text.ts';
import type { HttpResult } from '../../net/http/message.ts';
import { fitHead } from '../http-request/head.ts';
import { setbackOf, whyUnselectable } from '../http-request/present.ts';
import { showContent } from '../shape/content.ts';
import { decode } from '../shape/decode.ts';
import type { Query } from '../shape/json/query.ts';
import { mediaOf } from '../shape/media.ts';
import { weigh } from '../shape/page.ts';
import { readable } from '../shape/readable.ts';
import { notes, replyRoom } from '../shape/show.ts';
import type { Text } from '../shape/text.ts';
import type { ToolContext } from '../tool.ts';
import { type Errors, errorsIn } from './errors.ts';

interface Presentation {
  /** What was asked, for the audit. */
  label: string;
  select?: Query;
  note?: string;
}

const ERRORS_SHARE = 0.25;
const HEAD_SHARE = 0.1;

/** The response as the server wrote it, with its errors in front. */
export async function present(result: HttpResult, how: Presentation, context: ToolContext) {
  const { status, headers, body } = result;
  const room = replyRoom(context.config);
  const url = result.url.href;

  let errors: Errors = {};
  let note = how.note;
  try {
    errors = await errorsIn(await decoded(result, context), room * ERRORS_SHARE, context);
  } catch (error) {
    note = notes(note, `This is not a whole GraphQL response: ${messageOf(error)}.`);
  }
  // Headers tell how to sign in or when to try again. After a success they are only noise.
  const head =
    status >= 300 || result.redirects.length > 0
      ? await fitHead({ url, headers: status >= 300 ? headers : {} }, room * HEAD_SHARE, context)
      : undefined;
  const facts = { status, ...errors, ...head, cut: body.cut };

  const { image: _image, ...shown } = await showContent(
    body,
    {
      select: how.select,
      room: room - weigh({ ...facts, note }),
      type: headers['content-type'],
      url,
      unselectable: whyUnselectable(result),
      // No image is attached.
      partial: true,
    },
    context,
  );
  const output = { ...facts, ...shown, note: notes(note, shown.note) };
  output.truncated ||= body.cut !== undefined;
  const count = errors.error_count ? `, ${formatCount(errors.error_count, 'error')}` : '';
  return {
    output,
    content: [readable(output)],
    summary: `${how.label}: HTTP ${status}${count}, ${body.size} bytes`,
    // A status of 200 says little here. A note means that the answer is not what was asked for.
    setback: setbackOf(status) ?? (errors.errors || note ? ('lasting' as const) : undefined),
  };
}

/** The body in UTF-8, with no BOM. */
export async function decoded({ body, headers }: HttpResult, context: ToolContext): Promise<Text> {
  const media = mediaOf(body.bytes, headers['content-type']);
  return media.kind === 'text' ? decode(body, { charset: media.charset }, context) : body;
}
