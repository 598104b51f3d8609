import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions, Page } from "playwright-core";
import { calibrate, report } from "../../dist/index.js";
import { simulatedEngine, simulatedRun } from "../../test/simulated-run.js";
import { folder, launch } from "./browser.js";

const MARKUP = `</text></svg></script><img src=x onerror="document.title='ran'">&amp;`;

const { run } = await simulatedRun({
  name: MARKUP,
  out: join(folder, "run"),
  cases: 1000,
  questions: [MARKUP],
  options: [MARKUP, "__proto__", "10", "a_long_name_".repeat(9)],
  notes: { [MARKUP]: MARKUP },
  engines: [
    simulatedEngine("strong", { skill: 8, latencyMs: 200, usdPer1k: 0.5, model: MARKUP }),
    simulatedEngine("<b>&weak", { skill: 2, latencyMs: 20, usdPer1k: 0.01 }),
  ],
});
const lock = join(folder, "lock.json");
await calibrate({ run, out: lock, maxError: 0.06 });
const { files } = await report({ run, lock, out: join(folder, "report.html"), charts: folder });
const browser = await launch();
after(() => browser.close());

/** Opens a file, and fails on any console message, script error or request for something else. */
async function visit(path: string, options: BrowserContextOptions, look: (page: Page) => Promise<void>) {
  const page = await browser.newPage(options);
  const url = pathToFileURL(path).href;
  const faults: string[] = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  await page.goto(url);
  await look(page);
  assert.deepEqual(faults, []);
  await page.close();
}

for (const [device, options] of Object.entries<BrowserContextOptions>({
  desk: { viewport: { width: 1280, height: 800 } },
  "dark phone": { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
})) {
  test(`the slider leaves the certified threshold and comes back, on a ${device}`, () =>
    visit(files[0]!, options, async (page) => {
      const row = page.locator(".slider").first();
      const figures = () => row.locator("[data-figure]").allTextContents();
      const certified = await figures();
      assert.equal(certified.at(-1), "Certified");

      await row.getByRole("slider").press("ArrowLeft");
      const stricter = await figures();
      assert.equal(stricter.at(-1), "Not certified");
      assert.ok(Number(stricter[0]) > Number(certified[0]));
      assert.ok(Number.parseFloat(stricter[1]!) < Number.parseFloat(certified[1]!));
      const ring = page.locator("svg:visible .cursor-0 circle");
      const left = Number(await ring.getAttribute("cx"));

      await row.getByRole("slider").press("ArrowRight");
      assert.deepEqual(await figures(), certified);
      assert.ok(Number(await ring.getAttribute("cx")) > left);
      await row.getByRole("slider").press("End");
      assert.deepEqual(
        (await figures()).filter((_, at) => at === 1 || at === 4),
        ["100.0%", "$0.50"],
      );
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), options.viewport!.width);
    }));
}

test("names stay text", () =>
  visit(files[0]!, {}, async (page) => {
    assert.equal(await page.locator("h1").textContent(), MARKUP);
    assert.equal(await page.locator("img, svg b, .name b").count(), 0);
  }));

test("the page reads without scripts", () =>
  visit(files[0]!, { javaScriptEnabled: false }, async (page) => {
    assert.equal(await page.locator("figure svg:visible").count(), 6);
    assert.equal(await page.locator(".status").first().textContent(), "Certified");
  }));

test("printing opens what is folded", () =>
  visit(files[0]!, {}, async (page) => {
    assert.ok((await page.locator("details:not([open])").count()) > 0);
    await page.pdf();
    assert.equal(await page.locator("details:not([open])").count(), 0);
  }));

test("each chart is well-formed SVG", async () => {
  const charts = files.filter((file) => file.endsWith(".svg"));
  assert.equal(charts.length, 6);
  for (const chart of charts) {
    await visit(chart, {}, async (page) => assert.equal(await page.locator("parsererror, img").count(), 0));
  }
});
