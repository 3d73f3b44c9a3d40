import type { ReplyStore } from "@tasteloop/models";
import type { Db } from "@tasteloop/store";
import { loadReplies, saveReplies } from "@tasteloop/store/replies";
import { batched } from "../batched.ts";

/** The reply cache in the database, read and written in batches. */
export function replyStore(db: Db): ReplyStore {
  const read = batched((keys: string[]) => loadReplies(db, keys));
  const write = batched((replies: [string, unknown][]) => saveReplies(db, new Map(replies)));
  return {
    get: async (key: string): Promise<unknown> => (await read(key)).get(key),
    put: (key: string, result: unknown): Promise<void> => write([key, result]),
  };
}
