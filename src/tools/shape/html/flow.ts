/** Text that would read as a heading or a fence, and so mislead the outline. */
const FALSE_MARK = /^(?=#{1,6}(?:\s|$)|```[^`\n]*$|~~~)/gm;

/** Markdown being written: finished blocks, and the paragraph that is still open. */
export class Flow {
  private readonly blocks: string[] = [];
  private parts: string[] = [];

  /** Adds to the paragraph. As in HTML, spaces do not add up. */
  write(text: string): void {
    const last = this.parts.at(-1);
    const spaced = last !== undefined && (last.endsWith(' ') || last.endsWith('\n'));
    const added = spaced && text.startsWith(' ') ? text.slice(1) : text;
    if (added) this.parts.push(added);
  }

  /** Ends the paragraph, and adds a block after it. */
  block(text = ''): void {
    if (this.parts.length > 0) {
      const paragraph = this.parts.join('').replaceAll(' \n', '\n').trim();
      if (paragraph) this.blocks.push(paragraph.replace(FALSE_MARK, '\\'));
      this.parts = [];
    }
    if (text) this.blocks.push(text);
  }

  /** The paragraph with the spaces at its edges, if that is all that was written. */
  asInline(): string | undefined {
    return this.blocks.length === 0 ? this.parts.join('') : undefined;
  }

  finish(): string[] {
    this.block();
    return this.blocks;
  }
}
