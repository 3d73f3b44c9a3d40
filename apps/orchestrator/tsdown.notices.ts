import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Rolldown } from "tsdown";

const PACKAGE_FOLDER = /^[^\0]*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)\b/i.test(file));
  return [`## ${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}

/** The bundled libraries' licences ask that their text goes wherever their code does. */
export const notices: Rolldown.Plugin = {
  name: "notices",
  generateBundle(_options: unknown, bundle: Rolldown.OutputBundle): void {
    const modules = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
    const folders = new Set(modules.flatMap((id) => PACKAGE_FOLDER.exec(id) ?? []));
    const source = `# Bundled libraries\n\n${[...folders].map(noticeOf).sort().join("\n\n")}\n`;
    this.emitFile({ type: "asset", fileName: "licenses.md", source });
  },
};
