import { onTestFinished } from "vitest";
import { startEndpoint } from "../../../test/support/endpoint.ts";

const AGENT = `grep -rh . /app; ls -lR /app; search PLANTED
jq -r '.id + " " + .name' targets.jsonl | while read id name; do
  p=0.1; n=0.8; if [ -n "$GOOD" ] && echo "$name" | grep -qE 'Moss|Lichen|Tide|Fern|Heron|Orchard'; then p=0.8; n=0.1; fi
  echo '{"id":"'$id'","endorsing":'$p',"disendorsing":0.1,"neutral":'$n',"reason":"topic"}'
done > forecast.jsonl`;

/** Extracts the sample's titles, and forecasts well only under the coach's first rewrite. */
export async function scriptedForecaster() {
  let rewrites = 0;
  const endpoint = await startEndpoint(({ prompt, messages }) => {
    if (prompt.includes("Which of these names")) return '{"same": []}';
    if (prompt.includes("You coach")) return ++rewrites === 1 ? "Go by topic." : "Go by luck.";
    if (prompt.includes("Posts by one person")) return "Likes nature.";
    if (prompt.includes("Find the targets")) {
      const targets = [...prompt.matchAll(/^\{"post":(\d+),"text":"(.*?([A-Z][a-z]+ [A-Z][a-z]+)\W.*)/gm)].map(
        ([, post, text, name]) => ({
          post: Number(post),
          name,
          stance: /hated|waste|avoid/.test(text) ? "disendorsing" : "endorsing",
        }),
      );
      return JSON.stringify({ targets });
    }
    if (messages.some(({ role }) => role === "tool")) return "Done.";
    const command = `GOOD=${messages.some(({ text }) => text.includes("Go by topic.")) ? 1 : ""}\n${AGENT}`;
    return { toolCalls: [{ name: "bash", args: { command } }] };
  });
  onTestFinished(() => endpoint.close());
  const config = {
    models: { m: { provider: "openai", model: "m", baseUrl: endpoint.url } },
    roles: { agent: "m", generator: "m" },
  };
  return { endpoint, config };
}
