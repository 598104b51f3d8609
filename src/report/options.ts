export interface ReportOptions {
  /** The files to write: `.html` for the page, `.md` for a pull request, `.csv` for cases, `.json` for Mastering Jev. */
  readonly out?: string | readonly string[];
  /** Where to write the decision record, in Markdown. */
  readonly record?: string;
  /** A folder for each chart as SVG and as PNG. */
  readonly charts?: string;
  /** Draws those files for a dark background. */
  readonly dark?: boolean;
  /** The lock whose policies to show. By default sureline.lock.json, when it was fitted on this run's cases. */
  readonly lock?: string;
  /** Reports on only these questions. */
  readonly questions?: readonly string[];
  /** Puts the text of cases in the page and the CSV. */
  readonly includeText?: boolean;
}

export interface ReportFiles {
  /** Everything that was written. */
  readonly files: readonly string[];
  readonly warnings: readonly string[];
}
