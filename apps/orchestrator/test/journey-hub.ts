import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";

const COMMIT = "0".repeat(40);
const ROUTE = /^\/(?:api\/models\/)?((?:datasets\/)?[^/]+\/[^/]+)\/(resolve|revision|tree)\/[^/?]+\/?([^?]*)/;

/** A stand-in for the model hub, with a folder for each repository. Its datasets are gated. */
export async function startHub(folders: Record<string, string>, token = "") {
  const server = createServer(({ url, method, headers }, response) => {
    const [, repo, action, path] = ROUTE.exec(url) ?? [];
    const folder = folders[repo];
    if (!folder) return response.writeHead(404, { "x-error-code": "RepoNotFound" }).end();
    if (repo.startsWith("datasets/") && headers.authorization !== `Bearer ${token}`) {
      return response.writeHead(401, { "x-error-code": "GatedRepo" }).end();
    }
    const entryOf = (path: string) => ({
      type: "file",
      path,
      size: statSync(join(folder, path)).size,
      oid: createHash("sha1").update(path).digest("hex"),
    });
    if (action === "revision") return response.end(JSON.stringify({ id: repo, sha: COMMIT }));
    if (action === "tree") return response.end(JSON.stringify(readdirSync(folder).map(entryOf)));
    const { size, oid } = entryOf(path);
    response.writeHead(200, { etag: `"${oid}"`, "x-repo-commit": COMMIT, "content-length": size });
    return method === "HEAD" ? response.end() : createReadStream(join(folder, path)).pipe(response);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
