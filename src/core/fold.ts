/** Text as people compare it: case, Unicode form and stray spaces aside. */
export function fold(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/\u200b/g, "")
    .trim()
    .replace(/\s{2,}|[^\S ]/g, " ")
    .toLowerCase();
}
