// This runs in the browser. The DOM's own types would make its globals valid in every file, so the little that is
// used is declared here.
interface PageEvent {
  readonly key: string;
  readonly repeat: boolean;
  readonly ctrlKey: boolean;
  readonly metaKey: boolean;
  readonly altKey: boolean;
  readonly isComposing: boolean;
  readonly target: unknown;
  preventDefault(): void;
}

interface PageElement {
  value: string;
  hidden: boolean;
  textContent: string;
  readonly dataset: Readonly<Record<string, string | undefined>>;
  readonly classList: { toggle(name: string, on: boolean): void };
  querySelector(selector: string): PageElement | null;
  querySelectorAll(selector: string): Iterable<PageElement>;
  addEventListener(event: string, listener: (event: PageEvent) => void): void;
  append(...children: PageElement[]): void;
  scrollIntoView(options: { block: string }): void;
  click(): void;
  focus(): void;
  submit(): void;
}

interface PageWindow {
  readonly document: PageElement;
  readonly location: { replace(url: string): void; reload(): void };
  readonly fetch: typeof fetch;
}

/** A button with `data-post` sends its `data-body`, then goes to `data-next` or shows the reply. */
export function workButtons(window: PageWindow): void {
  const { document, location } = window;
  const status = document.querySelector("#status")!;
  let busy = false;
  const say = (words: string, failed: boolean): void => {
    status.textContent = words;
    status.classList.toggle("failed", failed);
  };
  async function post({ post: path, body, next }: PageElement["dataset"]): Promise<void> {
    if (busy) return;
    busy = true;
    say(next === "" ? "Reading the files…" : "", false);
    const request = { method: "POST", headers: { "content-type": "application/json" }, body };
    const reply = (await window
      .fetch(path!, request)
      .then((response) => response.json())
      .catch(() => ({ error: { message: "The viewer did not answer. Is it still running?" } }))) as {
      message?: string;
      error?: { message: string };
    };
    // It stays busy while the next page loads, so that a second key press cannot relabel this case.
    if (!reply.error && next !== undefined) return next === "" ? location.reload() : location.replace(next);
    say(reply.error ? `Not done. ${reply.error.message}` : reply.message!, reply.error !== undefined);
    busy = false;
  }
  for (const button of document.querySelectorAll("[data-post]")) {
    button.addEventListener("click", () => post(button.dataset));
  }
  for (const form of document.querySelectorAll("form")) form.addEventListener("change", () => form.submit());
}

/** Nothing is selected until a key selects it, so Enter alone never gives a label. */
export function workQueue({ document }: PageWindow): void {
  const list = document.querySelector(".options");
  const search = document.querySelector("#search");
  const options = [...(list?.querySelectorAll("button") ?? [])];
  const keyed = [...document.querySelectorAll("[data-key]")];
  let [shown, selected] = [options, -1];
  const select = (place: number): void => {
    selected = place;
    for (const option of options) option.classList.toggle("selected", option === shown[place]);
    shown[place]?.scrollIntoView({ block: "nearest" });
  };
  const plain = (words: string): string =>
    words
      .toLowerCase()
      .replace(/[\s_()-]+/g, " ")
      .trim();

  search?.addEventListener("input", () => {
    const typed = plain(search.value);
    const rank = (option: PageElement): number => {
      const name = plain(option.dataset.name!);
      const within = (words: string): boolean => typed.split(" ").every((word) => words.includes(word));
      const about = `${name} ${plain(option.textContent)}`;
      return [name === typed, name.startsWith(typed), within(name), within(about)].indexOf(true);
    };
    const ranked = options.map((option) => ({ option, rank: rank(option) }));
    for (const { option, rank } of ranked) option.hidden = rank < 0;
    shown = ranked
      .filter(({ rank }) => rank >= 0)
      .sort((a, b) => a.rank - b.rank)
      .map(({ option }) => option);
    list!.append(...shown);
    select(typed === "" ? -1 : 0);
  });
  search?.focus();

  document.addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const step = list ? Number(key === "ArrowDown") - Number(key === "ArrowUp") : 0;
    const byKey = search?.value ? undefined : keyed.find(({ dataset }) => dataset.key === key);
    const target = key === "Enter" && (!search || event.target === search) ? shown[selected] : byKey;
    if (step !== 0 || target) event.preventDefault();
    if (step !== 0) select(Math.max(0, Math.min(shown.length - 1, selected + step)));
    else if (!event.repeat) target?.click();
  });
}
