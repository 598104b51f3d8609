import { hash } from "node:crypto";
import { Html, html } from "./html.js";
import { STYLE } from "./style.js";

export interface Page {
  readonly title: string;
  readonly body: Html;
  /** Each is called in the browser with `window`. Only its source gets there, so it can use nothing outside itself. */
  readonly scripts?: readonly ((window: never) => void)[];
  /** Added to the style sheet. */
  readonly style?: string;
  /** Lets it talk to the server that it came from. */
  readonly live?: boolean;
}

/** One file that may run its own style and script, and may fetch nothing unless it is live. */
export function pageOf({ title, body, scripts = [], style = "", live = false }: Page): string {
  const sheet = STYLE + style;
  const reach = live ? "connect-src 'self'; form-action 'self'" : "form-action 'none'";
  const script = scripts.map((run) => `(${run})(window);`).join("\n");
  const only = (source: string): string => `'sha256-${hash("sha256", source, "base64")}'`;
  const policy = `default-src 'none'; style-src ${only(sheet)}; script-src ${only(script)}; img-src data:; base-uri 'none'; ${reach}`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Html(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Sureline">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(sheet)}</style>
</head>
<body>
${body}
<script>${new Html(script)}</script>
</body>
</html>
`.markup;
}
