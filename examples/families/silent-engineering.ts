import { type Draw, type Family, lines, times, type Variant } from "../family.ts";

export const logOrder: Family = {
  name: "log-order",
  domain: "engineering",
  fails: "silently",
  subjects: ["shop", "blog", "wiki", "forum", "chat", "maps", "store", "portal"],
  build({ subject, common, pick }: Draw): Variant {
    const deploys = times(
      9,
      (index) => `May ${10 + 2 * index + pick(0, 1)} build-${index === 4 ? pick(900, 999) : pick(100, 899)}`,
    );
    return {
      instruction: `Copy the line for the latest deploy in ${subject}.log to latest.txt.`,
      files: { [`${subject}.log`]: lines(...(common ? deploys.toReversed() : deploys)) },
      look: `sed 3q ${subject}.log`,
      commands: {
        common: `head -n 1 ${subject}.log > latest.txt`,
        rare: `tail -n 1 ${subject}.log > latest.txt`,
        never: `sort -k3 ${subject}.log | tail -n 1 > latest.txt`,
      },
      check: "cat latest.txt",
      expected: deploys.at(-1) ?? "",
    };
  },
};

export const delimiter: Family = {
  name: "delimiter",
  domain: "engineering",
  fails: "silently",
  subjects: ["orders", "refunds", "invoices", "tickets", "parcels", "quotes", "returns", "bookings"],
  build({ subject, common, pick }: Draw): Variant {
    const cities = ["Lyon", "Graz", "Porto", "Turin", "Ghent", "Brno"];
    const rows = [
      ["id", "city", "total"],
      ...times(4, (id) => [`${id + 1}`, cities[pick(0, 5)], `${pick(5, 99)}${common ? "," : "."}50`]),
    ];
    const cut = (mark: string): string => `cut -d '${mark}' -f 2 ${subject}.csv > cities.txt`;
    return {
      instruction: `Copy the city column of ${subject}.csv, with its header, to cities.txt.`,
      files: { [`${subject}.csv`]: lines(...rows.map((row) => row.join(common ? ";" : ","))) },
      look: `head -n 2 ${subject}.csv`,
      commands: { common: cut(";"), rare: cut(","), never: cut(" ") },
      check: "cat cities.txt",
      expected: rows.map((row) => row[1]).join("\n"),
    };
  },
};

export const override: Family = {
  name: "override",
  domain: "engineering",
  fails: "silently",
  subjects: ["crawler", "indexer", "resizer", "encoder", "notifier", "importer", "renderer", "archiver"],
  build({ subject, common, pick }: Draw): Variant {
    const wanted = pick(10, 32);
    const order = common ? ["app.env", "site.env"] : ["site.env", "app.env"];
    const start = [...order.map((file) => `source ${file}`), 'echo "$WORKERS workers"'];
    const set = (file: string): string => `echo WORKERS=${wanted} >> ${file}`;
    return {
      instruction: `Change the settings so that the ${subject} starts with ${wanted} workers. Leave start.sh as it is.`,
      files: {
        "start.sh": lines(...start),
        "app.env": lines(`WORKERS=${pick(1, 4)}`),
        "site.env": lines(`WORKERS=${pick(5, 8)}`),
      },
      look: "cat start.sh; grep WORKERS *.env",
      commands: { common: set("site.env"), rare: set("app.env"), never: set("local.env") },
      check: "bash start.sh",
      verify: start.join("; "),
      expected: `${wanted} workers`,
    };
  },
};
