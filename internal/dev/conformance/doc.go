// Package conformance holds only tests: one suite that every store must pass, and a benchmark that compares them.
package conformance
