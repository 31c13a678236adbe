<?xml version="1.0" encoding="UTF-8"?>
<profile version="2" detail="inlines">
 <events>
  <event id="1" name="cpu-clock" definition="1:0:u" flags="stacks"/>
  <event id="2" name="wall" definition="wall" position="1" flags="stacks"/>
 </events>
 <runs>
  <run id="1" hash="0x803a5c44bd1c6e05" count="1" flags="measured" elapsed="262540273" user="60486000" cpu-wait="2958675" asleep="200061940" peak-memory="1912832" cpu-model="AMD EPYC" cores="2" kernel="7.3.0-fc-v793"/>
 </runs>
 <summary event="1" samples="57" period="57057057">
  <function name="work" self="100.00" total="100.00"/>
  <function name="live" self="0.00" total="100.00"/>
  <function name="__libc_start_call_main" self="0.00" total="50.88"/>
  <function name="__libc_start_main@@GLIBC_2.34" self="0.00" total="50.88"/>
  <function name="_start" self="0.00" total="50.88"/>
  <function name="main" self="0.00" total="50.88"/>
  <function name="clone3" self="0.00" total="49.12"/>
  <function name="start_thread" self="0.00" total="49.12"/>
 </summary>
 <summary event="2" samples="137" period="524077139">
  <function name="[wait: sleep]" self="38.20" total="38.20"/>
  <function name="[wait: join]" self="25.31" total="25.31"/>
  <function name="[wait: lock]" self="24.58" total="24.58"/>
  <function name="work" self="10.89" total="11.36"/>
  <function name="[wait: cpu]" self="0.53" total="0.53"/>
  <function name="[running]" self="0.34" total="0.34"/>
  <function name="[kernel]" self="0.15" total="0.15"/>
  <function name="live" self="0.00" total="74.14"/>
  <function name="__libc_start_call_main" self="0.00" total="49.94"/>
  <function name="__libc_start_main@@GLIBC_2.34" self="0.00" total="49.94"/>
  <function name="_start" self="0.00" total="49.94"/>
  <function name="main" self="0.00" total="49.94"/>
  <function name="clone3" self="0.00" total="49.51"/>
  <function name="start_thread" self="0.00" total="49.51"/>
  <function name="__nanosleep" self="0.00" total="38.20"/>
  <function name="clock_nanosleep@GLIBC_2.2.5" self="0.00" total="38.20"/>
  <function name="usleep" self="0.00" total="38.20"/>
  <function name="__futex_abstimed_wait_common" self="0.00" total="25.31"/>
  <function name="__futex_abstimed_wait_common64" self="0.00" total="25.31"/>
  <function name="__pthread_clockjoin_ex" self="0.00" total="25.31"/>
  <function name="__GI___lll_lock_wait" self="0.00" total="24.58"/>
  <function name="futex_wait" self="0.00" total="24.58"/>
  <function name="lll_mutex_lock_optimized" self="0.00" total="24.58"/>
  <function name="pthread_mutex_lock@@GLIBC_2.2.5" self="0.00" total="24.58"/>
 </summary>
 <contexts>
  <context id="1" comm="waits" thread="waits" process="waits" pid="22274" tid="22274" run="1"/>
  <context id="2" comm="waits" thread="waits" process="waits" pid="22274" tid="22278" run="1"/>
 </contexts>
 <objects>
  <object id="1" name="[kernel]" kind="kernel"/>
  <object id="2" name="[running]" kind="none"/>
  <object id="3" name="[wait]" kind="none"/>
  <object id="4" name="libc.so.6" path="/usr/lib/x86_64-linux-gnu/libc.so.6" build-id="f87f3a7b85ecfce76226e7540bdc6dff59f799d7" kind="user"/>
  <object id="5" name="waits" path="/srv/waits" build-id="0b071ff215acca88d91e5cd57405350eca0efd76" kind="user"/>
 </objects>
 <frames>
  <frame id="1" name="[kernel]"/>
  <frame id="2" name="[running]"/>
  <frame id="3" name="[wait: cpu]"/>
  <frame id="4" name="[wait: join]"/>
  <frame id="5" name="[wait: lock]"/>
  <frame id="6" name="[wait: sleep]"/>
  <frame id="7" name="__GI___lll_lock_wait" start="0x85d20"/>
  <frame id="8" name="__futex_abstimed_wait_common" start="0x85a70"/>
  <frame id="9" name="__libc_start_call_main" start="0x271d0"/>
  <frame id="10" name="__libc_start_main@@GLIBC_2.34" start="0x27280"/>
  <frame id="11" name="__nanosleep" start="0xd3580"/>
  <frame id="12" name="__pthread_clockjoin_ex" start="0x8a2d0"/>
  <frame id="13" name="_start" start="0x11a0"/>
  <frame id="14" name="clock_nanosleep@GLIBC_2.2.5" start="0xcec20"/>
  <frame id="15" name="clone3" start="0x108fe0"/>
  <frame id="16" name="live" start="0x1320"/>
  <frame id="17" name="main" start="0x10b0"/>
  <frame id="18" name="pthread_mutex_lock@@GLIBC_2.2.5" start="0x8ba90"/>
  <frame id="19" name="start_thread" start="0x88610"/>
  <frame id="20" name="usleep" start="0xfe970"/>
  <frame id="21" name="work" start="0x1290"/>
  <frame id="22" name="__futex_abstimed_wait_common64" inlined-into="8"/>
  <frame id="23" name="futex_wait" inlined-into="7"/>
  <frame id="24" name="lll_mutex_lock_optimized" inlined-into="18"/>
 </frames>
 <locations>
  <location id="1" object="1" frame="1"/>
  <location id="2" object="2" frame="2"/>
  <location id="3" object="3" frame="3"/>
  <location id="4" object="3" frame="4"/>
  <location id="5" object="3" frame="5"/>
  <location id="6" object="3" frame="6"/>
  <location id="7" object="4" offset="0x27249" frame="9"/>
  <location id="8" object="4" offset="0x27304" frame="10"/>
  <location id="9" object="4" offset="0x85b36" frame="22"/>
  <location id="10" object="4" offset="0x85d4b" frame="23"/>
  <location id="11" object="4" offset="0x88914" frame="19"/>
  <location id="12" object="4" offset="0x8a402" frame="12"/>
  <location id="13" object="4" offset="0x8bba1" frame="24"/>
  <location id="14" object="4" offset="0xcec85" frame="14"/>
  <location id="15" object="4" offset="0xd3592" frame="11"/>
  <location id="16" object="4" offset="0xfe9b4" frame="20"/>
  <location id="17" object="4" offset="0x10900b" frame="15"/>
  <location id="18" object="5" offset="0x1157" frame="17"/>
  <location id="19" object="5" offset="0x116d" frame="17"/>
  <location id="20" object="5" offset="0x11c0" frame="13"/>
  <location id="21" object="5" offset="0x12cc" frame="21"/>
  <location id="22" object="5" offset="0x12cf" frame="21"/>
  <location id="23" object="5" offset="0x12d3" frame="21"/>
  <location id="24" object="5" offset="0x12d7" frame="21"/>
  <location id="25" object="5" offset="0x12dc" frame="21"/>
  <location id="26" object="5" offset="0x1337" frame="16"/>
  <location id="27" object="5" offset="0x1346" frame="16"/>
  <location id="28" object="5" offset="0x1383" frame="16"/>
 </locations>
 <stacks>
  <stack id="1" locations="1"/>
  <stack id="2" locations="2"/>
  <stack id="3" locations="3"/>
  <stack id="4" locations="17 11"/>
  <stack id="5" extends="4" locations="26"/>
  <stack id="6" extends="5" locations="21"/>
  <stack id="7" extends="6" locations="3"/>
  <stack id="8" extends="5" locations="22"/>
  <stack id="9" extends="8" locations="3"/>
  <stack id="10" extends="5" locations="23"/>
  <stack id="11" extends="10" locations="3"/>
  <stack id="12" extends="5" locations="24"/>
  <stack id="13" extends="12" locations="3"/>
  <stack id="14" extends="5" locations="25"/>
  <stack id="15" extends="14" locations="3"/>
  <stack id="16" extends="4" locations="27 16 15 14 6"/>
  <stack id="17" extends="4" locations="28 13 10 5"/>
  <stack id="18" locations="20 8 7"/>
  <stack id="19" extends="18" locations="18"/>
  <stack id="20" extends="19" locations="26"/>
  <stack id="21" extends="20" locations="21"/>
  <stack id="22" extends="20" locations="22"/>
  <stack id="23" extends="20" locations="23"/>
  <stack id="24" extends="20" locations="24"/>
  <stack id="25" extends="20" locations="25"/>
  <stack id="26" extends="19" locations="27 16 15 14 6"/>
  <stack id="27" extends="18" locations="19 12 9 4"/>
 </stacks>
 <entries>
  <entry event="1" context="1" stack="21" samples="9" period="9009009"/>
  <entry event="1" context="1" stack="22" samples="4" period="4004004"/>
  <entry event="1" context="1" stack="23" samples="3" period="3003003"/>
  <entry event="1" context="1" stack="24" samples="9" period="9009009"/>
  <entry event="1" context="1" stack="25" samples="4" period="4004004"/>
  <entry event="1" context="2" stack="6" samples="5" period="5005005"/>
  <entry event="1" context="2" stack="8" samples="7" period="7007007"/>
  <entry event="1" context="2" stack="10" samples="3" period="3003003"/>
  <entry event="1" context="2" stack="12" samples="7" period="7007007"/>
  <entry event="1" context="2" stack="14" samples="6" period="6006006"/>
  <entry event="2" context="1" stack="2" samples="1" period="798899"/>
  <entry event="2" context="1" stack="21" samples="9" period="9002729"/>
  <entry event="2" context="1" stack="22" samples="4" period="4000498"/>
  <entry event="2" context="1" stack="23" samples="3" period="3006684"/>
  <entry event="2" context="1" stack="24" samples="9" period="9016367"/>
  <entry event="2" context="1" stack="25" samples="4" period="3998294"/>
  <entry event="2" context="1" stack="26" samples="1" period="100095036"/>
  <entry event="2" context="1" stack="27" samples="1" period="132621766"/>
  <entry event="2" context="2" stack="1" samples="1" period="771307"/>
  <entry event="2" context="2" stack="2" samples="1" period="1001001"/>
  <entry event="2" context="2" stack="3" samples="4" period="308788"/>
  <entry event="2" context="2" stack="6" samples="5" period="4985689"/>
  <entry event="2" context="2" stack="7" samples="11" period="351399"/>
  <entry event="2" context="2" stack="8" samples="7" period="7076309"/>
  <entry event="2" context="2" stack="9" samples="22" period="800725"/>
  <entry event="2" context="2" stack="10" samples="3" period="2991417"/>
  <entry event="2" context="2" stack="11" samples="7" period="269353"/>
  <entry event="2" context="2" stack="12" samples="7" period="6986830"/>
  <entry event="2" context="2" stack="13" samples="15" period="641227"/>
  <entry event="2" context="2" stack="14" samples="6" period="5987783"/>
  <entry event="2" context="2" stack="15" samples="14" period="400966"/>
  <entry event="2" context="2" stack="16" samples="1" period="100122632"/>
  <entry event="2" context="2" stack="17" samples="1" period="128841440"/>
 </entries>
</profile>
