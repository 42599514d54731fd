import { refuses, same } from "../expect.cjs";
import semver from "./package/index.js";

function parsing() {
  for (const text of ["1.2.3", "v2.0.0-beta.1+build.5", "1.2", "01.2.3"]) same(semver.parse(text));
  same(semver.valid("=1.2.3", { loose: true }));
  same(semver.clean("  =v1.2.3 "));
  same(semver.coerce("release 4.7 final"));
  same(semver.coerce("1.2.3.4", { rtl: true }));
  same(semver.prerelease("1.0.0-alpha.3"));
  refuses(() => new semver.SemVer("one"));
}

function comparing() {
  same(semver.gt("1.2.3", "1.2.2"));
  same(semver.lt("1.0.0-alpha", "1.0.0"));
  same(semver.gte("2.0.0", "2.0.0"));
  same(semver.compare("1.0.0-alpha.2", "1.0.0-alpha.10"));
  same(semver.compare("1.0.0-rc", "1.0.0-beta.1"));
  same(semver.compareBuild("1.0.0+a", "1.0.0+b"));
  same(semver.cmp("1.2.3", "!=", "1.3.0"));
  same(semver.sort(["2.0.0", "1.10.0", "1.2.0"]));
  same(semver.diff("1.2.3", "1.4.0"));
  same(semver.diff("1.0.0-1", "1.0.0"));
}

function incrementing() {
  for (const part of ["major", "minor", "patch", "prerelease"]) same(semver.inc("1.2.3", part));
  same(semver.inc("1.2.0-rc.1", "minor"));
  same(semver.inc("1.2.3-beta.1", "prerelease", "beta"));
  same(semver.inc("1.2.3", "premajor", "alpha"));
}

function ranges() {
  for (const range of ["^1.2.3", "^0.2.x", "~1.2", "1.x || >=2.5.0", "1.2 - 2.3.4", ">1.2", "*"]) same(semver.validRange(range));
  same(semver.satisfies("1.4.0", "^1.2.3"));
  same(semver.satisfies("2.0.0", "~1.2"));
  same(semver.satisfies("1.3.0-beta", ">=1.3.0-alpha"));
  same(semver.satisfies("1.4.0-beta", "^1.2.3"));
}

function searching() {
  same(semver.maxSatisfying(["1.2.3", "1.9.0", "2.0.0"], "^1.2.3"));
  same(semver.minSatisfying(["1.9.0", "1.2.3", "0.9.0"], "^1.2.3"));
  same(semver.minVersion(">1.2.3 <2.0.0"));
  same(semver.gtr("3.0.0", "~1.2"));
  same(semver.ltr("1.2.5", "~1.2"));
  same(semver.intersects("^1.2.3", ">=1.9.0"));
  same(semver.intersects("<1.0.0", ">2.0.0"));
  same(semver.subset("~1.2.4", "^1.2.3"));
  same(semver.subset("^1.0.0", "~1.2"));
}

for (const check of [parsing, comparing, incrementing, ranges, searching]) check();
