const LONGEST_WORD = 40;
const [BLANK, SYMBOL, MARK, LETTER] = [1, 2, 3, 4];

/** By code point, filled in as characters are met. */
const classes = new Uint8Array(0x110000);

function classOf(code: number): number {
  classes[code] ||= classify(String.fromCodePoint(code));
  return classes[code]!;
}

function classify(character: string): number {
  if (/[\p{L}\p{N}]/u.test(character)) return LETTER;
  return /\p{M}/u.test(character) ? MARK : /\s/.test(character) ? BLANK : SYMBOL;
}

const widthOf = (code: number): number => (code > 0xffff ? 2 : 1);

/** Visits the span of each run of letters, digits and marks, and of each other character that is not blank. */
export function eachToken(text: string, visit: (start: number, end: number, isWord: boolean) => void): void {
  for (let end = 0; end < text.length; ) {
    const start = end;
    const first = text.codePointAt(start)!;
    const kind = classOf(first);
    end += widthOf(first);
    if (kind === BLANK) continue;
    for (let length = 1; kind >= MARK && length < LONGEST_WORD && end < text.length; length++) {
      const code = text.codePointAt(end)!;
      if (classOf(code) < MARK) break;
      end += widthOf(code);
    }
    visit(start, end, kind === LETTER || end - start > 2);
  }
}
