// This runs in the browser. The DOM's own types would make its globals valid in every file, so the little that is
// used is declared here.
interface PageElement {
  value: string;
  textContent: string | null;
  readonly classList: { toggle(name: string, on: boolean): void };
  closest(selector: string): PageElement;
  querySelectorAll(selector: string): Iterable<PageElement>;
  getAttribute(name: string): string;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  addEventListener(event: string, listener: () => void): void;
}

interface PageWindow extends Pick<PageElement, "addEventListener"> {
  readonly document: Pick<PageElement, "querySelectorAll">;
}

/** Every figure was worked out and worded when the page was written. A slider only picks which to show. */
export function workSliders({ document }: PageWindow): void {
  for (const row of document.querySelectorAll(".slider")) {
    const stops = row.getAttribute("data-stops").split(";");
    const curve = row.getAttribute("data-curve");
    for (const input of row.querySelectorAll("input")) {
      input.addEventListener("input", () => {
        const figures = stops[Number(input.value)]!.split("|");
        const [status = "", threshold, coverage, error] = figures;
        for (const field of row.querySelectorAll("[data-figure]")) {
          field.textContent = figures[Number(field.getAttribute("data-figure"))]!;
        }
        row.classList.toggle("certified", status === "Certified");
        input.setAttribute("aria-valuetext", `threshold ${threshold}, coverage ${coverage}, error ${error}. ${status}`);
        for (const chart of row.closest("section").querySelectorAll("figure svg")) {
          const [line] = chart.querySelectorAll(`.curve-${curve} path`);
          const [ring] = chart.querySelectorAll(`.cursor-${curve} circle`);
          const [x, y] = line!.getAttribute("d").split(/[MLZ]/)[Number(input.value) + 1]!.split(",");
          ring!.setAttribute("cx", x!);
          ring!.setAttribute("cy", y!);
          ring!.closest("g").removeAttribute("opacity");
        }
      });
      input.removeAttribute("disabled");
    }
  }
}

/** Paper has nothing to click, so what is folded opens for printing. */
export function unfoldForPrint(window: PageWindow): void {
  window.addEventListener("beforeprint", () => {
    for (const fold of window.document.querySelectorAll("details")) fold.setAttribute("open", "");
  });
}
