import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Option } from "commander";

/** The router may be in another process, so a path goes as an absolute one. A name goes as it is. */
function pathOrName(text: string, marker: string): string {
  return existsSync(join(text, marker)) || (text.includes("/") && existsSync(text)) ? resolve(text) : text;
}

export function runReference(text: string): string {
  if (existsSync(join(text, "run.json")) && text.includes("/")) return resolve(text, "run.json");
  return text.endsWith(".json") ? resolve(text) : text;
}

export function releaseOption(description: string): Option {
  return new Option("--release <name|folder|hf:owner/name>", description).argParser((text: string): string =>
    pathOrName(text, "export_manifest.json"),
  );
}

export function splitOption(): Option {
  return new Option("--split <split>", "whose questions to use").choices(["train", "dev", "test"]).default("test");
}
