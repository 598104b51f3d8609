import { textOf } from "../../core/json.js";
import type { PreparedQuestion } from "../../core/prepare.js";

const NAME_BREAK = /[_\-./]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;

/** What a question says about each outcome: a choice's name in words, the description and its examples. May be "". */
export function optionTexts({ type, outcomes, descriptions }: PreparedQuestion): string[] {
  return outcomes.map((outcome, at) =>
    `${type === "choice" ? outcome.replace(NAME_BREAK, " ") : ""}\n${textOf(descriptions[at])}`.trim(),
  );
}
