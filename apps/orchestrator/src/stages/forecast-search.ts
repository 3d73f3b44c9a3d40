import { UserError } from "@tasteloop/core";
import type { Post } from "@tasteloop/forecast";
import { needleOf, searchTexts } from "@tasteloop/forecast/search";
import type { Db } from "@tasteloop/store";
import { hasPosts, siftPosts } from "@tasteloop/store/archive-search";

export function noPostsOf(handle: string): UserError {
  return new UserError(`No posts of @${handle} are here. Add them with \`tasteloop forecast import\`.`);
}

/** The agent's search, over posts of any date. */
export async function searchArchive(db: Db, handle: string, names: string[]): Promise<string[]> {
  if (!(await hasPosts(db, handle))) throw noPostsOf(handle);
  return searchTexts(await siftPosts<Post>(db, handle, names.map(needleOf)), names);
}
