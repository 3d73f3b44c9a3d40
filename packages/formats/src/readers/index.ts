import type { Format } from "../format.ts";
import { atif } from "./atif.ts";
import { chatRows } from "./chat-rows.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { inspect } from "./inspect.ts";
import { malt } from "./malt.ts";
import { messageList, miniSweAgent } from "./mini-swe-agent.ts";
import { mlgym } from "./mlgym.ts";
import { openHands, openHandsEvents } from "./openhands.ts";
import { sweAgent } from "./swe-agent.ts";
import { tauBench } from "./tau-bench.ts";

/** The first format that recognises a record reads it, so the general ones come last. */
export const FORMATS: Format[] = [
  atif,
  mlgym,
  sweAgent,
  miniSweAgent,
  openHands,
  inspect,
  tauBench,
  malt,
  claudeCode,
  codex,
  chatRows,
  openHandsEvents,
  messageList,
];
