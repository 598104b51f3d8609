import type { QueryResult } from "trino-client";
import { SurelineError, systemCode, usageError } from "../../core/errors.js";
import { isLoopback } from "../../engines/http/access.js";
import { optionalPackage } from "../../journal/optional.js";
import type { Warehouse } from "./queries.js";

/** The user and password come from TRINO_USER and TRINO_PASSWORD. */
export async function trinoWarehouse(url: string, table: string): Promise<Warehouse> {
  const { TRINO_USER: user = "sureline", TRINO_PASSWORD: password } = process.env;
  const server = checkedServer(url, Boolean(password));
  const name = checkedTable(table);
  const { Trino, BasicAuth } = await optionalPackage("trino-client", "--trino", () => import("trino-client"));
  const credentials = password ? { auth: new BasicAuth(user, password) } : { extraHeaders: { "X-Trino-User": user } };
  const client = Trino.create({ server, source: "sureline", ...credentials });

  async function rows<Row>(sql: string): Promise<Row[]> {
    const found: Row[] = [];
    try {
      const pages = await client.query(sql);
      for (let page = await pages.next(); ; page = await pages.next()) {
        const { error, columns = [], data = [] }: QueryResult = page.value;
        // The last result comes again with `done`. A query that fails at once has no other.
        if (error) throw queryError(error.errorName, table);
        if (page.done) break;
        for (const cells of data)
          found.push(Object.fromEntries(columns.map(({ name }, at) => [name, cells[at]])) as Row);
        if (page.value.stats?.state === "FINISHED" && !page.value.nextUri) return found;
      }
    } catch (error) {
      throw error instanceof SurelineError ? error : serverError(server, error);
    }
    throw serverError(server, undefined);
  }

  return {
    table: name,
    eachAnswer: (decisions) =>
      `${decisions} d CROSS JOIN unnest(transform(d.answers, a -> ROW(a))) AS each_one(answer)`,
    lengthOf: (list) => `cardinality(${list})`,
    partition: (columns) => columns,
    readingOrder: "written_ms",
    rows,
  };
}

function checkedServer(text: string, withPassword: boolean): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw usageError("--trino", "it is not an http or https URL.", "Write it as https://trino.internal:8443.");
  }
  if (url.username || url.password) {
    throw usageError("--trino", "the URL holds a user or a password.", "Set TRINO_USER and TRINO_PASSWORD.");
  }
  if (withPassword && url.protocol === "http:" && !isLoopback(url.hostname)) {
    throw usageError("--trino", `the password would go to ${url.host} unencrypted.`, "Use an https URL.");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

function checkedTable(table: string): string {
  if (/^[\w-]+\.[\w-]+\.[\w-]+$/.test(table)) return table.replace(/[\w-]+/g, '"$&"');
  throw usageError("--table", "it is not a full table name.", "Write it as catalog.schema.table.");
}

/** Trino's message may quote a file's content, so only the error's name is passed on. */
function queryError(name: string, table: string): SurelineError {
  if (/^(CATALOG|SCHEMA|TABLE|COLUMN)_NOT_FOUND$/.test(name)) {
    return usageError(
      "--table",
      `Trino has no table of events named ${table} (${name}).`,
      "Create it with _table.sql.",
    );
  }
  const text = { place: "Trino", problem: `the query failed (${name}).`, remedy: "Its list of queries shows why." };
  return new SurelineError("service", text);
}

/** The client's errors carry the password, so none is kept as a cause. */
function serverError(server: string, error: unknown): SurelineError {
  const status = (error as { response?: { status?: number } } | undefined)?.response?.status;
  const cause = status ? `HTTP ${status}` : (systemCode(error) ?? "not a reply from Trino");
  const remedy = status === 401 || status === 403 ? "Check TRINO_USER and TRINO_PASSWORD." : "Check the URL.";
  return new SurelineError("service", { place: server, problem: `the query got no result (${cause}).`, remedy });
}
