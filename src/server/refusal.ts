/** A request that is turned down. Its message goes to the caller, so it holds no key and no state text. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly status: number,
    /** A stable name for the cause, such as `body_too_large`. */
    readonly code: string,
    message: string,
    readonly headers?: Readonly<Record<string, string>>,
  ) {
    super(message);
  }
}

export function tooLarge(maxBytes: number): Refusal {
  return new Refusal(413, "body_too_large", `The body is over ${maxBytes} bytes, as sent or decompressed. Send less.`);
}
