import { expect, it } from "vitest";
import { eventsOf } from "./events.js";
import { packetHash } from "./packet-hash.js";

// The hashes are Python's: sha256(json.dumps(packet, sort_keys=True, ensure_ascii=False, separators=(",", ":"))).
const CHOICE = '{"state": {"b": 1.0, "a": "é"}, "options": {"y": null, "x": null}, "instructions": "Pick."}';
const CHOICE_HASH = "58b98a18e476be39c32c632ad8dbe4e3463cbbb358816381a1a7a8a21e28db88";

it.each([
  ["choice", CHOICE, CHOICE_HASH],
  [
    "choice",
    '{"state": {"10": 1e-07, "2": [1180591620717411303424, -0.0, true], "\\ud83d\\ude00": "a\\"1\\\\\\n", "\\uffee": null, "__proto__": 1e+22}, "options": {"10": {"b": 1, "a": 2}, "2": "x"}, "instructions": "Pick."}',
    "7d31e2699822c363e97b8a399fa2003f459de7cda39ad4679d625959df30b5c1",
  ],
  [
    "noul",
    '{"state": "s", "instructions": "Is it?", "criteria": null}',
    "18358cbbc6e61a4d99dcb4f1571013ad5e07da05f7c19c153847cabc389f2065",
  ],
  [
    "score",
    '{"state": 3.5, "levels": ["low", 2.0], "instructions": "Rate."}',
    "3c76dc818a3d5f8770b1714ebc99de220b6c929309b9ca55d1433f62eb3eeeb0",
  ],
])("hashes a %s request as Python does", (type, request, hash) => {
  expect(packetHash(`{"request": ${request}}`, type)).toBe(hash);
});

it("refuses a request that was changed after it was recorded", () => {
  const fields = `"schema_version": 1, "event": "decision", "decision_id": "d", "backend": {"name": "b"}, "phase": "p",
    "source": "provider", "status": "ok", "request_attempted": true, "latency_ms": 1, "packet_hash": "${CHOICE_HASH}"`;
  const read = (text) => eventsOf(JSON.parse(text), text, "a.jsonl", 2);
  const line = `{${fields}, "request": ${CHOICE}}`;
  expect(read(line)).toHaveLength(2);
  expect(() => read(line.replace("é", "e"))).toThrow("a.jsonl:2: the request does not match its `packet_hash`");
});
