<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="4" time="0.043" timestamp="2026-12-25T04:40:46.479077+00:00" hostname="host"><testcase classname="test_bad.Bad" name="test_wrong" time="0.001"><failure message="AssertionError: 1 != 2">self = &lt;test_bad.Bad testMethod=test_wrong&gt;

&gt;   def test_wrong(self): self.assertEqual(1, 2)
                          ^^^^^^^^^^^^^^^^^^^^^^
E   AssertionError: 1 != 2

test_bad.py:3: AssertionError</failure></testcase><testcase classname="test_good.Good" name="test_one" time="0.001" /><testcase classname="test_good.Good" name="test_two" time="0.000" /><testcase classname="test_off.Off" name="test_later" time="0.000"><skipped type="pytest.skip" message="later">/project/test_off.py:3: later</skipped></testcase></testsuite></testsuites>