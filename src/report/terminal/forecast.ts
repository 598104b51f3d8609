import type { Forecast } from "../../bench/dry-run.js";
import { dollars, printable, whole } from "../../core/format.js";
import { table } from "./table.js";

/** What `bench --dry-run` prints. */
export function forecastText({ engines, requests, estimated_cost_usd }: Forecast): string {
  const cost = (usd: number | null): string => (usd === null ? "unknown price" : dollars(usd));
  const rows = engines.map((engine) => [engine.engine, whole(engine.requests), cost(engine.estimated_cost_usd)]);
  const total = engines.length > 1 ? [["total", whole(requests), cost(estimated_cost_usd)]] : [];
  return [
    table(["engine", "requests", "estimated cost"], [...rows, ...total]),
    ...engines.flatMap(({ engine, request }) =>
      request ? [`The first request to ${printable(engine)}:\nPOST ${request.url}\n${request.body}`] : [],
    ),
    "Nothing was sent. Costs assume three bytes a token; a vendor's own prompt can add to short requests.",
  ].join("\n\n");
}
