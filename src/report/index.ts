import type { ReportFiles, ReportOptions } from "./options.js";

export type { ReportFiles, ReportOptions };

/** Reports on the run in a folder, calling no engine. With no output named, it writes report.html there. */
export async function report(options: ReportOptions & { readonly run: string }): Promise<ReportFiles> {
  return (await import("./write.js")).reportOn(options.run, options);
}
