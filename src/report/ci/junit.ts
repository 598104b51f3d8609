import { html } from "../page/html.js";

export interface TestCase {
  readonly name: string;
  /** A `failure` was judged and found wanting; an `error` could not be judged. */
  readonly problem?: { readonly element: "failure" | "error"; readonly type: string };
  readonly lines: readonly string[];
}

export function junitXml(suite: string, cases: readonly TestCase[]): string {
  const total = (element: string): number => cases.filter(({ problem }) => problem?.element === element).length;
  const counts = `name="${xmlText(suite)}" tests="${cases.length}" failures="${total("failure")}" errors="${total("error")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts}>`,
    `  <testsuite ${counts}>`,
    ...cases.map((one) => `    <testcase classname="${xmlText(suite)}" name="${xmlText(one.name)}"${restOf(one)}`),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function restOf({ problem, lines }: TestCase): string {
  if (lines.length === 0) return "/>";
  const body = lines.map(xmlText).join("\n");
  if (!problem) return `><system-out>${body}</system-out></testcase>`;
  const { element, type } = problem;
  return `><${element} type="${type}" message="${xmlText(lines[0]!)}">${body}</${element}></testcase>`;
}

/** XML has no way to write control characters, halves of surrogate pairs or the last two code points of a plane. */
function xmlText(text: string): string {
  return html`${text.toWellFormed().replace(/[\ufffe\uffff]/g, "\ufffd")}`.markup;
}
