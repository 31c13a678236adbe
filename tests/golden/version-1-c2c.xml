<?xml version="1.0" encoding="UTF-8"?>
<profile version="1" detail="inlines">
 <events>
  <event id="1" name="cpu-clock:u" definition="1:0:u" flags="stacks"/>
 </events>
 <summary event="1" samples="2496" period="998400000">
  <function name="count_misses" self="50.00" total="50.00"/>
  <function name="count_hits" self="49.96" total="49.96"/>
  <function name="handle_amd" self="0.04" total="0.04"/>
  <function name="__clone3" self="0.00" total="99.96"/>
  <function name="start_thread" self="0.00" total="99.96"/>
  <function name="__libc_start_main_impl" self="0.00" total="0.04"/>
  <function name="_start" self="0.00" total="0.04"/>
 </summary>
 <contexts>
  <context id="1" comm="sharing" thread="sharing" process="sharing" pid="25093" tid="25093" cpu="0"/>
  <context id="2" comm="sharing" thread="sharing" process="sharing" pid="25093" tid="25097" cpu="0"/>
  <context id="3" comm="sharing" thread="sharing" process="sharing" pid="25093" tid="25098" cpu="1"/>
 </contexts>
 <objects>
  <object id="1" name="sharing" path="/srv/sharing" build-id="f3a1397a403bce1629eea54d60f29d4f4dc4338d" kind="user"/>
 </objects>
 <frames>
  <frame id="1" name="__clone3" start="0x60c40"/>
  <frame id="2" name="__libc_start_main_impl" start="0x29b0"/>
  <frame id="3" name="_start" start="0x15a0"/>
  <frame id="4" name="count_hits" start="0x1770"/>
  <frame id="5" name="count_misses" start="0x17d0"/>
  <frame id="6" name="handle_amd" start="0x1990"/>
  <frame id="7" name="start_thread" start="0x12070"/>
 </frames>
 <locations>
  <location id="1" object="1" offset="0x15c0" frame="3"/>
  <location id="2" object="1" offset="0x17b0" frame="4"/>
  <location id="3" object="1" offset="0x1818" frame="5"/>
  <location id="4" object="1" offset="0x1820" frame="5"/>
  <location id="5" object="1" offset="0x199a" frame="6"/>
  <location id="6" object="1" offset="0x3687" frame="2"/>
  <location id="7" object="1" offset="0x1237b" frame="7"/>
  <location id="8" object="1" offset="0x60c6b" frame="1"/>
 </locations>
 <stacks>
  <stack id="1" locations="1 6 5"/>
  <stack id="2" locations="8 7"/>
  <stack id="3" extends="2" locations="2"/>
  <stack id="4" extends="2" locations="3"/>
  <stack id="5" extends="2" locations="4"/>
 </stacks>
 <accesses>
  <access id="1" source="0x4080030" flags="estimated"/>
  <access id="2" address="0x4bb340" source="0x6080026" region="pid 25093" offset="0x4bb340" variable="counters.hits" file="/srv/sharing.c" line="66" size="8" flags="estimated false-sharing"/>
  <access id="3" address="0x4bb348" source="0x6080026" region="pid 25093" offset="0x4bb348" variable="counters.misses" file="/srv/sharing.c" line="70" size="8" flags="estimated false-sharing"/>
 </accesses>
 <entries>
  <entry event="1" context="1" stack="1" access="1" samples="1" period="400000"/>
  <entry event="1" context="2" stack="3" access="2" samples="1247" period="498800000"/>
  <entry event="1" context="3" stack="4" access="3" samples="1242" period="496800000"/>
  <entry event="1" context="3" stack="5" access="1" samples="6" period="2400000"/>
 </entries>
</profile>
