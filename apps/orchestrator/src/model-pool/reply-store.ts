import type { ReplyStore } from "@tasteloop/models";
import type { Db } from "@tasteloop/store";
import { loadReplies, saveReplies } from "@tasteloop/store/replies";
import { coalesce } from "./coalesce.ts";

/** The reply cache in the database, read and written in batches. */
export function replyStore(db: Db): ReplyStore {
  const wanted: string[] = [];
  const unsaved: [string, unknown][] = [];
  const read = coalesce(() => loadReplies(db, wanted.splice(0)));
  const write = coalesce(() => saveReplies(db, new Map(unsaved.splice(0))));
  return {
    async get(key: string): Promise<unknown> {
      wanted.push(key);
      return (await read()).get(key);
    },
    put(key: string, result: unknown): Promise<void> {
      unsaved.push([key, result]);
      return write();
    },
  };
}
