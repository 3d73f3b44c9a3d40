const PIECE_CHARACTERS = 2 ** 16;

/** tRPC's client searches a message from its start again as each part arrives, so a long text goes in short ones. */
export function* piecesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const cut = start + PIECE_CHARACTERS;
    // Half of a surrogate pair cannot be printed.
    const end = (text.codePointAt(cut - 1) ?? 0) > 0xffff ? cut + 1 : cut;
    yield text.slice(start, end);
    start = end;
  }
}
