import type { Workspace } from "@tasteloop/agent";
import { groupBy, hashOf } from "@tasteloop/core";
import type { Document } from "./archive/documents.ts";
import { pageOf, searchPages } from "./search.ts";

/** All that a forecaster can see of a person. */
export interface Library extends Workspace {
  key: string;
  cutoff: string;
  profile?: string;
  /** The lines that hold any of the names as whole words, the newest first. */
  search(names: readonly string[]): string[];
}

export interface Holdings {
  posts?: readonly Document[];
  sources?: readonly Document[];
  profile?: Document;
}

const SHOWN = 40;

function paragraphsOf({ at, text }: Document): Document[] {
  return text.split(/\n\s*\n/).map((paragraph) => ({ at, text: paragraph }));
}

/** The one gate to the sandbox: whatever is dated on or after the cut-off stops here, and no post id goes in. */
export function libraryOf({ posts = [], sources = [], profile }: Holdings, cutoff: string): Library {
  const admitted = ({ at, text }: Document): boolean => at < cutoff && text.trim() !== "";
  const pages = groupBy(posts.filter(admitted), ({ at }) => `archive/${at.slice(0, 7)}.md`);
  for (const [index, source] of sources.filter(admitted).entries())
    pages.set(`sources/${index + 1}.md`, paragraphsOf(source).filter(admitted));
  const files = [...pages].map(([path, page]): [string, string] => [path, pageOf(page)]);
  const written = profile && admitted(profile) ? profile : undefined;
  const searched = [...files.map(([, page]) => page), pageOf(written ? paragraphsOf(written) : [])];
  if (written) files.push(["profile.md", `${written.text}\n`]);

  const search = (names: readonly string[]): string[] => searchPages(searched, names);
  const command = (names: string[]): string => {
    const found = search(names);
    return [...found.slice(0, SHOWN), `(${found.length} found)\n`].join("\n");
  };
  return {
    key: hashOf(
      cutoff,
      files.map((file) => hashOf(file)),
    ),
    cutoff,
    profile: written?.text,
    search,
    files: Object.fromEntries(files.map(([path, text]) => [path, new TextEncoder().encode(text)])),
    commands: { search: command },
    mtime: new Date(cutoff),
  };
}
