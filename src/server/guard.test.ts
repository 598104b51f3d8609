import { describe, expect, it } from "vitest";
import { guard } from "./guard.js";

const TOKEN = "0123456789abcdef";
const HOST = "127.0.0.1:8484";
const verdict = (check, headers, method = "POST", url = "/") =>
  check({ method, url, headers: { host: HOST, ...headers } })?.code ?? "let in";

describe("without a token", () => {
  it.each(["0.0.0.0", "::", "", "192.0.2.1", "127.example.com"])("will not listen on %j", (host) => {
    expect(() => guard({ host })).toThrow(/no token\. Set SURELINE_TOKEN/);
  });

  it.each([
    [{ host: "localhost:9" }, "let in"],
    [{ host: "[::1]:8484" }, "let in"],
    [{ authorization: "Bearer anything" }, "let in"],
    [{ origin: `http://${HOST}` }, "let in"],
    [{ host: "rebound.example:8484", origin: "http://rebound.example:8484" }, "foreign_host"],
    [{ host: "127.0.0.1.example" }, "foreign_host"],
    [{ host: undefined }, "foreign_host"],
    [{ origin: "http://127.0.0.1:3000" }, "foreign_origin"],
    [{ origin: "null" }, "foreign_origin"],
    [{ "sec-fetch-site": "cross-site" }, "foreign_origin"],
  ])("judges %j as %s", (headers, expected) => {
    expect(verdict(guard(), headers)).toBe(expected);
  });

  it("lets a link open a page, but not a frame", () => {
    const from = (dest) => ({ "sec-fetch-site": "cross-site", "sec-fetch-dest": dest });
    expect(verdict(guard({ pages: true }), from("document"), "GET")).toBe("let in");
    expect(verdict(guard({ pages: true }), from("iframe"), "GET")).toBe("foreign_origin");
    expect(verdict(guard(), from("document"), "GET")).toBe("foreign_origin");
  });
});

describe("with a token", () => {
  const check = guard({ host: "0.0.0.0", token: TOKEN, openPaths: ["/health"] });

  it.each([
    [{ authorization: `Bearer ${TOKEN}`, host: "gateway.example" }, "let in"],
    [{ authorization: `Basic ${btoa(`me:${TOKEN}`)}` }, "let in"],
    [{ authorization: `Bearer ${TOKEN}x` }, "wrong_token"],
    [{}, "wrong_token"],
    [{ authorization: `Bearer ${TOKEN}`, origin: "https://page.example" }, "foreign_origin"],
  ])("judges %j as %s", (headers, expected) => {
    expect(verdict(check, headers)).toBe(expected);
  });

  it("leaves an open path open", () => {
    expect(verdict(check, {}, "GET", "/health")).toBe("let in");
  });

  it("refuses a short one without showing it", () => {
    expect(() => guard({ token: "hunter2" })).toThrow(/^(?!.*hunter2).*16 or more/);
  });
});
