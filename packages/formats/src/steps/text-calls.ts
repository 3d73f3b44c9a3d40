import type { Action } from "@tasteloop/core";
import { dig, listAt, textAt, unwrapJson } from "../fields.ts";
import { commandAction, toolAction } from "./actions.ts";

/** A reply, split into what the agent said and what it did. */
export interface Reply {
  text: string;
  actions: Action[];
}

function upTo(text: string, end: string): string {
  const index = text.indexOf(end);
  return index < 0 ? text : text.slice(0, index);
}

/** The name and body of each `<tag=name>body</tag>`. */
function tagged(text: string, tag: string): [name: string, body: string][] {
  return text
    .split(`<${tag}=`)
    .slice(1)
    .map((piece) => {
      const name = upTo(piece, ">");
      return [name, upTo(piece.slice(name.length + 1), `</${tag}>`).replace(/^\n|\n$/g, "")];
    });
}

function functionTags(text: string): Reply | undefined {
  const calls = tagged(text, "function").filter(([name]) => /^[\w.-]+$/.test(name));
  if (calls.length === 0) return undefined;
  const actions = calls.map(([name, body]) => toolAction(name, Object.fromEntries(tagged(body, "parameter"))));
  return { text: upTo(text, "<function="), actions };
}

function terminusJson(text: string): Reply | undefined {
  if (!text.includes('"commands"')) return undefined;
  const reply = unwrapJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  if (!textAt(reply, "analysis") || !Array.isArray(dig(reply, "commands"))) return undefined;
  return {
    text: [textAt(reply, "analysis"), textAt(reply, "plan")].filter(Boolean).join("\n"),
    actions: listAt(reply, "commands").map((command) => toolAction("bash", command)),
  };
}

/** The last shell block. mini-swe-agent runs a labelled one up to its first closing fence, and SWE-agent a bare one. */
function fencedBlock(text: string): Reply | undefined {
  const labelled = [...text.matchAll(/```(?:bash|sh|mswea_bash_command)[ \t]*\r?\n/g)].at(-1);
  const end = labelled ? text.indexOf("\n```", labelled.index) : text.lastIndexOf("\n```");
  const open = labelled ?? [...text.slice(0, end).matchAll(/^```[ \t]*\r?\n/gm)].at(-1);
  if (!open || end < open.index + open[0].length) return undefined;
  const command = text.slice(open.index + open[0].length, end);
  return { text: text.slice(0, open.index) + text.slice(end + 4), actions: [commandAction(command)] };
}

/** Finds the calls of an agent that writes them in its text. A fenced block is one only where `fenced` says so. */
export function splitReply(text: string, fenced: boolean): Reply {
  return functionTags(text) ?? terminusJson(text) ?? ((fenced && fencedBlock(text)) || { text, actions: [] });
}
