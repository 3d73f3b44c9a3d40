import { messageOf, UserError } from "@tasteloop/core";

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*("|$)|NaN|-?Infinity/gs;

/** Parses JSON as Python writes it, with NaN and Infinity read as null. The error quotes none of the text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (/^(?:Unexpected token '[NI]'|No number after minus)/.test(messageOf(error))) {
      const finite = text.replace(STRING_OR_NON_FINITE, (match) => (match.startsWith('"') ? match : "null"));
      if (finite !== text) return parseJson(finite);
    }
    const cause = messageOf(error)
      .replace(/, (?:\.\.\.)?".*| in JSON| \(line.*/gs, "")
      .replace(/position (\d+)/, (position, offset: string) => {
        const line = text.slice(0, Number(offset)).split("\n").length;
        return line > 1 ? `its line ${line}` : position;
      });
    throw new UserError(`not valid JSON (${cause})`);
  }
}
