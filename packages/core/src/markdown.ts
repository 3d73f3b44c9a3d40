/** Text that stays text on one line of Markdown, a table cell included. */
export function markdownText(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*[\]<>|&~$!]|\b_|_\b/g, "\\$&");
}
