<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gmon">
    <comment>gprof profile data</comment>
    <glob pattern="gmon.out" weight="60"/>
    <glob pattern="gmon.out.*" weight="60"/>
    <glob pattern="gmon.sum" weight="60"/>
    <magic priority="60">
      <match type="string" offset="0" value="gmon\001\000\000\000"/>
      <match type="string" offset="0" value="gmon\000\000\000\001"/>
    </magic>
  </mime-type>
  <mime-type type="text/x-gprof">
    <comment>gprof report</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.gprof"/>
    <magic priority="60">
      <match type="string" offset="0" value="Flat profile:\n"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-kcachegrind">
    <comment>Callgrind profile</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="callgrind.out*" weight="60"/>
    <glob pattern="cachegrind.out*" weight="60"/>
    <glob pattern="*.callgrind"/>
    <!-- Other types claim these process numbers as endings. A rival claim lets content decide. -->
    <glob pattern="*.123" weight="10"/>
    <glob pattern="*.602" weight="10"/>
    <glob pattern="*.669" weight="10"/>
    <magic priority="60">
      <match type="string" offset="0" value="# callgrind format"/>
      <match type="string" offset="0" value="desc: I1 cache:"/>
    </magic>
  </mime-type>
  <mime-type type="text/x-folded-stacks">
    <comment>Folded stacks</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.folded"/>
    <glob pattern="*.collapsed"/>
  </mime-type>
  <mime-type type="application/x-hotline">
    <comment>Hotline run</comment>
    <glob pattern="*.hotline"/>
    <magic priority="60">
      <match type="string" offset="0" value="\211Hotline"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <glob pattern="perf.data" weight="60"/>
    <glob pattern="perf.data.*" weight="60"/>
    <glob pattern="*.perf.data" weight="60"/>
    <magic priority="60">
      <match type="string" offset="0" value="PERFILE2"/>
      <match type="string" offset="0" value="2ELIFREP"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-pstats">
    <comment>Python profile</comment>
    <glob pattern="*.pstats"/>
    <magic priority="60">
      <match type="string" offset="0" value="{(\003\000\000\000"/>
      <match type="string" offset="0" value="{)\003" mask="0x7f7fff"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-heaptrack">
    <comment>heaptrack profile</comment>
    <glob pattern="heaptrack.*.*.gz" weight="60"/>
    <glob pattern="heaptrack.*.*.zst" weight="60"/>
  </mime-type>
  <mime-type type="application/x-java-flight-recording">
    <comment>Java flight recording</comment>
    <glob pattern="*.jfr"/>
    <magic priority="60">
      <match type="string" offset="0" value="FLR\000"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-gcov-json">
    <comment>gcov line counts</comment>
    <glob pattern="*.gcov.json" weight="60"/>
    <glob pattern="*.gcov.json.gz" weight="60"/>
  </mime-type>
  <mime-type type="application/x-pprof">
    <comment>pprof profile</comment>
    <glob pattern="*.pprof"/>
  </mime-type>
  <mime-type type="application/x-valgrind-massif">
    <comment>Massif heap profile</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="massif.out*" weight="60"/>
    <!-- As for Callgrind. -->
    <glob pattern="*.123" weight="10"/>
    <glob pattern="*.602" weight="10"/>
    <glob pattern="*.669" weight="10"/>
    <magic priority="60">
      <match type="string" offset="0" value="desc: ">
        <match type="string" offset="6:1024" value="\ntime_unit: "/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="text/x-rprof">
    <comment>R profile</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="Rprof.out" weight="60"/>
    <glob pattern="*.Rprof"/>
    <magic priority="60">
      <match type="string" offset="0" value="sample.interval="/>
      <match type="string" offset="3:37" value="profiling: sample.interval="/>
    </magic>
  </mime-type>
  <mime-type type="text/x-vtune-top-down">
    <comment>VTune top-down report</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0" value="Function Stack,CPU Time:"/>
      <match type="string" offset="0" value="Function Stack\tCPU Time:"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-lprof">
    <comment>Python line profile</comment>
    <glob pattern="*.lprof"/>
  </mime-type>
  <mime-type type="application/x-speedscope-json">
    <comment>speedscope profile</comment>
    <glob pattern="*.speedscope.json" weight="60"/>
  </mime-type>
  <mime-type type="application/x-cpuprofile">
    <comment>V8 CPU profile</comment>
    <glob pattern="*.cpuprofile"/>
  </mime-type>
  <mime-type type="application/x-trace-event-json">
    <comment>Trace events</comment>
    <glob pattern="*.trace.json" weight="60"/>
    <glob pattern="*.trace.json.gz" weight="60"/>
    <magic priority="60">
      <match type="string" offset="0" value="{&quot;traceEvents&quot;:"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-firefox-profile-json">
    <comment>Firefox Profiler profile</comment>
    <glob pattern="Firefox * profile.json" weight="60"/>
    <glob pattern="Firefox * profile.json.gz" weight="60"/>
    <magic priority="60">
      <match type="string" offset="0" value="{&quot;meta&quot;:">
        <match type="string" offset="8:2048" value="&quot;preprocessedProfileVersion&quot;"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
