import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmdirSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { lacks } from "../../../test/support/needs.ts";

const ROOMY = "size=512m";

function mount() {
  const dir = mkdtempSync(join(tmpdir(), "tasteloop-disk-"));
  const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", ROOMY, "tmpfs", dir]).status === 0;
  const unmount = () => {
    if (mounted) execFileSync("umount", ["--lazy", dir]);
    rmdirSync(dir);
  };
  return { dir, mounted, unmount };
}

const trial = mount();
trial.unmount();
export const noSmallDisk = lacks("the right to mount a tmpfs", trial.mounted);

/** A file system of the test's own, which it can really fill. */
export function smallDisk() {
  const { dir, unmount } = mount();
  onTestFinished(unmount);
  const remount = (size: string) => void execFileSync("mount", ["-o", `remount,${size}`, dir]);
  return {
    dir,
    leave(megabytes: number) {
      const { blocks, bfree, bsize } = statfsSync(dir);
      // A size of 0 would mean no limit.
      remount(`size=${Math.max(bsize, (blocks - bfree) * bsize + Math.round(megabytes * 2 ** 20))}`);
    },
    free: () => remount(ROOMY),
  };
}
