import { createHash } from "node:crypto";
import { lstat, readdir, readFile, readlink } from "node:fs/promises";
import { join, posix } from "node:path";
import { isStray } from "@tasteloop/core";
import { InMemoryFs } from "just-bash";

/** A file, a link (`target`) or, with neither `content` nor `target`, a folder. */
export interface Entry {
  path: string;
  mode: number;
  mtime: Date;
  content?: Uint8Array;
  target?: string;
}

/** The library replaces a file whenever it is written, so an edited script would lose its mode, and a link its target. */
export class InPlaceFs extends InMemoryFs {
  override async writeFile(...[path, ...rest]: Parameters<InMemoryFs["writeFile"]>): Promise<void> {
    if (!(await this.exists(path))) return super.writeFile(path, ...rest);
    const [real, { mode }] = [await this.realpath(path), await this.stat(path)];
    await super.writeFile(real, ...rest);
    await this.chmod(real, mode);
  }
}

/** What the shell makes for itself each time it starts. */
const BUILT_IN = /^\/(?:dev|proc)(?:\/|$)/;
const COMMAND = /^\/(?:usr\/)?bin\//;

/** A host folder's contents, placed under `target`. A link is never followed, so it cannot bring a host file in. */
export async function readHostFolder(folder: string, target: string): Promise<Entry[]> {
  const read = async (name: string): Promise<Entry[]> => {
    const source = join(folder, name);
    const stats = await lstat(source);
    // Only the executable bit, so that hosts with different umasks agree on the state.
    const entry = { path: posix.join(target, name), mode: stats.mode & 0o100 ? 0o755 : 0o644, mtime: stats.mtime };
    if (stats.isSymbolicLink()) return [{ ...entry, target: await readlink(source) }];
    if (stats.isDirectory()) return [entry, ...(await readHostFolder(source, entry.path))];
    return stats.isFile() ? [{ ...entry, content: await readFile(source) }] : [];
  };
  const entries: Entry[][] = [];
  for (const name of await readdir(folder)) if (!isStray(name)) entries.push(await read(name));
  return entries.flat();
}

export async function writeEntries(fs: InMemoryFs, entries: readonly Entry[]): Promise<void> {
  for (const { path, mode, mtime, content, target } of entries) {
    if (target !== undefined) await fs.symlink(target, path);
    else if (content) fs.writeFileSync(path, content, undefined, { mode, mtime });
    else {
      fs.mkdirSync(path, { recursive: true });
      await fs.chmod(path, mode);
    }
  }
}

/** Everything but the shell's own files, parents first. `commands` are the stubs that it put in /bin. */
export async function readEntries(fs: InMemoryFs, commands: ReadonlySet<string>): Promise<Entry[]> {
  const entries: Entry[] = [];
  const paths = fs.getAllPaths().filter((path) => !commands.has(path) && !BUILT_IN.test(path));
  for (const path of paths.sort()) {
    const { mode, mtime, isFile, isSymbolicLink } = await fs.lstat(path);
    const content = isFile ? await fs.readFileBuffer(path) : undefined;
    entries.push({ path, mode, mtime, content, target: isSymbolicLink ? await fs.readlink(path) : undefined });
  }
  return entries;
}

export function commandStubs(fs: InMemoryFs): Set<string> {
  return new Set(fs.getAllPaths().filter((path) => COMMAND.test(path)));
}

/** A write replaces a file's buffer and never changes it, so each is hashed once. */
const contentDigests = new WeakMap<Uint8Array, string>();

function contentDigest(content: Uint8Array): string {
  const digest = contentDigests.get(content) ?? createHash("sha256").update(content).digest("hex");
  contentDigests.set(content, digest);
  return digest;
}

export function describeEntry({ path, mode, content, target }: Entry): unknown[] {
  return [path, mode, target, content && contentDigest(content)];
}
