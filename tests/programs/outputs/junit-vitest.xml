<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.007501248">
    <testsuite name="bad.test.js" timestamp="2026-12-25T04:41:16.339Z" hostname="host" tests="1" failures="1" errors="0" skipped="0" time="0.005694073">
        <testcase classname="bad.test.js" name="wrong" time="0.004570847">
            <failure message="no" type="Error">
Error: no
 ❯ bad.test.js:1:24
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="good.test.js" timestamp="2026-12-25T04:41:16.345Z" hostname="host" tests="2" failures="0" errors="0" skipped="0" time="0.001807175">
        <testcase classname="good.test.js" name="one" time="0.000776028">
        </testcase>
        <testcase classname="good.test.js" name="two" time="0.000095893">
        </testcase>
    </testsuite>
    <testsuite name="off.test.js" timestamp="2026-12-25T04:41:16.345Z" hostname="host" tests="1" failures="0" errors="0" skipped="1" time="0">
        <testcase classname="off.test.js" name="later" time="0">
            <skipped/>
        </testcase>
    </testsuite>
</testsuites>
