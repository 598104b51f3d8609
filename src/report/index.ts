import { optionCheck } from "../core/options.js";
import type { ReportFiles, ReportOptions } from "./options.js";

export type { ReportFiles, ReportOptions };

const checkReport = optionCheck<ReportOptions & { readonly run: string }>("report")(
  "run",
  "out",
  "record",
  "charts",
  "dark",
  "lock",
  "questions",
  "includeText",
);

/** Reports on the run in a folder, calling no engine. With no output named, it writes report.html there. */
export async function report(options: ReportOptions & { readonly run: string }): Promise<ReportFiles> {
  checkReport(options);
  return (await import("./write.js")).reportOn(options.run, options);
}
