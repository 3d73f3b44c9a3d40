import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "..");
const pages = ["README.md", "CHANGELOG.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith(".md"),
);

const prose = (path: string) => readFileSync(path, "utf8").replace(/^```[\s\S]*?^```/gm, "");
const linksOf = (page: string) =>
  [...prose(join(root, page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([link, file, anchor]) => ({
    link: `${page}: ${link}`,
    path: join(root, file ? join(dirname(page), file) : page),
    anchor,
  }));
const anchorsOf = (path: string) =>
  [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads to a file and a heading", () => {
  const broken = pages
    .flatMap(linksOf)
    .filter(({ path, anchor }) => !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor)));
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = new Set(linksOf("README.md").map(({ path }) => path));
  expect(pages.filter((page) => page !== "README.md" && !linked.has(join(root, page)))).toEqual([]);
});
