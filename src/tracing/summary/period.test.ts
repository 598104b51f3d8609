import { expect, it } from "vitest";
import { periodOf } from "./period.js";

it.each(["2027-03-02", "2027/3/2", "2027.03.02", "2 Mar 2027", "02-MAR-2027", "March 2, 2027"])("reads %s", (since) => {
  expect(periodOf({ since }).since).toBe(Date.UTC(2027, 2, 2));
});

it.each(["02/03/2027", "30 Feb 2027", "2 Smarch 2027"])("refuses %s", (since) => {
  expect(() => periodOf({ since })).toThrow("is not a time");
});
