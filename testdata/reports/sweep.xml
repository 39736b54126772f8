<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="trigger-probe (simulated)" tests="6" failures="3" errors="0">
  <testsuite name="pdf" tests="5" failures="2" errors="0">
    <testcase name="should fire: a" classname="pdf"></testcase>
    <testcase name="should fire: writes" classname="pdf"></testcase>
    <testcase name="should fire: Sign &lt;this&gt; form" classname="pdf">
      <failure message="fired 0/1; docx won, in 1 of 1 run; 1 run errored: api_error: API Error: 400 malformed request">run 1, turn 1: Glob(*.md) found nothing; turn 2: Skill(docx); it answered: &#34;Send it to me.&#34;&#xA;run 2, error, api_error: API Error: 400 malformed request&#xA;</failure>
    </testcase>
    <testcase name="should stay out: writes too" classname="pdf"></testcase>
    <testcase name="passes the check on precision and recall" classname="pdf">
      <failure message="errored runs: 1; recall 0.667 is under 0.9"></failure>
    </testcase>
    <system-out>precision 1.00 (0.16-1.00); recall 0.67 (0.09-0.99)</system-out>
  </testsuite>
  <testsuite name="neighbours" tests="1" failures="1" errors="0">
    <testcase name="no changed skill takes a neighbour&#39;s query" classname="neighbours">
      <failure message="pdf wins 2 of 2 runs of &#34;Turn the scan into a memo&#34;, a query of docx; it passes under the base description"></failure>
    </testcase>
    <system-out>Descriptions changed: pdf. Neighbours&#39; positives that pass: docx 0 of 1. Not tried: 0 skills</system-out>
  </testsuite>
</testsuites>
