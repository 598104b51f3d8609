import { section } from "../blocks.js";
import { comparisonBlocks } from "../sections/comparison.js";
import { conclusionBlocks, runWarnings } from "../sections/conclusion.js";
import type { Subject } from "../subject.js";
import { html } from "./html.js";
import { htmlOf } from "./render.js";
import { pageOf } from "./shell.js";

export function reportPage(subject: Subject): string {
  const { name } = subject.results;
  const blocks = [
    ...subject.questions.map((question) => section(question.id, conclusionBlocks(question), "card")),
    ...runWarnings(subject),
    ...subject.questions.map((question) => section(question.id, comparisonBlocks(question, subject), "chapter")),
  ];
  return pageOf({ title: name, body: html`<h1>${name}</h1>${htmlOf(blocks)}` });
}
