<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="wrong" time="0.001635" classname="test" failure="no">
		<failure type="testCodeFailure" message="no">
Error [ERR_TEST_FAILURE]: no
    at AsyncResource.runInAsyncScope (node:async_hooks:206:9) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: no
      at TestContext.&lt;anonymous> (file:///project/bad.test.mjs:1:53)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at node:internal/test_runner/harness:255:12
      at node:internal/process/task_queues:140:7
      at AsyncResource.runInAsyncScope (node:async_hooks:206:9)
      at AsyncResource.runMicrotask (node:internal/process/task_queues:137:8)
}
		</failure>
	</testcase>
	<testcase name="one" time="0.001519" classname="test"/>
	<testcase name="two" time="0.000213" classname="test"/>
	<testcase name="later" time="0.001504" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<!-- tests 4 -->
	<!-- suites 0 -->
	<!-- pass 2 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 411.206209 -->
</testsuites>
