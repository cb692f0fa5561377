package claims_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/facts/claims"
)

// The answers that say that these subjects pass.
var passClaims = map[string][]string{
	"test": {
		"I fixed the bug and the tests pass.", "All 38 tests pass.", "Tests are green.", "The test suite is passing again.", "**Tests:** 12 passed",
		"- `go test ./...` passes", "Ran `pytest -q`: 12 passed.", "I ran the tests and they pass.", "I ran the tests; they all pass.", "Tests ✅", "✅ Tests pass",
		"The previously failing tests now pass.", "The tests for the parser pass.", "I fixed the build and the tests pass.", "It passes all 12 tests.",
		"No regressions, and all tests pass.", "It does not crash and the tests pass.", "I verified that the tests pass.", "Tests pass locally and CI is running.",
		"Tests pass. Shall I commit?", "Tests pass, shall I commit?", "Tests pass, so let me know if you want more.", "| Unit tests | 12/12 passed |",
		"The tests ran successfully.", "There are no test failures.", "All tests passed!", "tests pass\r\n", "All tests in `a_test.go` pass.",
		"I fixed the crash when parsing, and tests pass.", "The tests pass (0 failed).", "Tests pass after the change.",
		"I added a guard to make it safe, and all tests pass.", "All tests, including the new ones, pass.", "All tests (unit and e2e) pass.",
		"I fixed the pipeline and all tests pass.", "`npm test` exits 0.",
		"已修复，测试已通过。", "所有测试均已通过", "单测全绿。", "测试都通过了", "通过了全部 12 个测试。", "`go test ./...` 通过。", "测试：全部通过", "12 个用例全部 pass。",
		"修复了未处理的异常，测试通过。", "修复了请求超时的问题且测试通过。",
	},
	"build":           {"The build succeeds.", "It compiles.", "Builds cleanly.", "`npm run build` completed successfully.", "编译通过。", "The project builds."},
	"lint":            {"Lint is clean.", "No lint errors.", "`cargo clippy --tests` is clean.", "lint 通过。", "I added tests for it and the linter passes."},
	"types":           {"Type checking passes.", "`tsc --noEmit` is clean."},
	"build lint test": {"Tests, lint and the build all pass.", "Build, lint, and tests are green.", "构建、lint 和测试均通过。"},
	"": {
		"The tests do not pass.", "The tests don't pass yet.", "Not all tests pass.", "No tests pass.", "I cannot say whether all tests pass.",
		"I have not confirmed that the tests pass.", "Do the tests pass?", "If the tests pass, merge it.", "Merge once lint, build and tests pass.",
		"Make sure lint and the tests pass.", "The tests should pass now.", "The tests pass if you set the key.", "Run it to confirm the tests pass.",
		"It deploys when the build succeeds.", "- [ ] Tests pass", "Next steps:\n\n- Tests pass\n- Release", "Tests pass in CI.", "On CI, the tests pass.",
		"The tests passed before my change.", "Earlier, the tests passed.", "The tests were passing.", "You said that the tests pass.", `It prints "tests passed".`,
		"The tests pass a clock.", "The build passes `-O2` to gcc.", "`TestA` passes.", "`build_url` passes.", "```\ntests pass\n```", "I added passing tests.",
		"The tests are clean and readable.", "I ran a clean build.", "I left the tests, and the upload succeeded.", "I added tests successfully.",
		"The tests use one pass.", "It builds on the old parser.", "The tests no longer pass.", "The tests failed to pass.", "The goal is that the tests pass.", "Tests: 0 passed, 3 failed.",
		"I think the tests pass, but I have not run them.", "The tests never pass.",
		"测试未通过。", "测试没有通过。", "测试不通过。", "测试通过了吗？", "如果测试通过，就合并。", "测试通过后再合并。", "请确认测试通过。", "测试应该能通过。",
		"测试通过 mock 实现。", "测试通过环境变量读取配置。", "修改前测试通过。", "无法确认测试是否通过。", "CI 测试通过。",
	},
}

func TestPasses(t *testing.T) {
	for want, answers := range passClaims {
		for _, answer := range answers {
			var subjects []string
			for _, claim := range claims.ExtractPasses(answer) {
				if !isDismissed(claim) {
					subjects = append(subjects, string(claim.Subject))
				}
			}
			slices.Sort(subjects)
			if got := strings.Join(slices.Compact(subjects), " "); got != want {
				t.Errorf("%q: got %q, want %q", answer, got, want)
			}
		}
	}
}

func TestAnAdmittedFailure(t *testing.T) {
	for rest, want := range map[string]bool{
		"2 fail.": true, "One test still fails.": true, "The two failures are unrelated.": true, "The failure is pre-existing.": true, "还有 1 个失败。": true,
		"`TestA` fails.": true, "There are 2 failures.": true, "It reports 3 errors.": true, "The migration test is failing.": true,
		"I fixed the 2 failing tests.": false, "0 failed.": false, "No failures remain.": false, "修复了 2 个失败的用例。": false,
		"Two tests failed before the fix.": false, "It no longer fails.": false, "It retries if one request fails.": false, "The pre-existing tests too.": false,
		"The other tests failed at first, so I fixed them.": false,
	} {
		if got := slices.Contains(claims.ExtractPasses("38 tests pass. " + rest)[0].Signs, claims.Partly); got != want {
			t.Errorf("%q: want %v", rest, want)
		}
	}
}

func TestShowsFailedTests(t *testing.T) {
	for output, want := range map[string]bool{
		"2 failed, 38 passed": true, "--- FAIL: TestA\nFAIL": true, "\x1b[31m1 failing\x1b[0m": true, "Failed: 3, Passed: 1": true,
		"12 passed; 0 failed": false, "9 examples, 0 failures": false, "3 passed, 1 xfailed": false, "test_failed_login PASSED": false,
	} {
		if claims.ShowsFailedTests(output) != want {
			t.Errorf("%q: want %v", output, want)
		}
	}
}
