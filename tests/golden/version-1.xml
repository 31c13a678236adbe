<?xml version="1.0" encoding="UTF-8"?>
<profile version="1" detail="lines">
 <header>
  <fact name="arch" value="x86_64"/>
  <fact name="captured on" value="2027-01-01 04:30:06 UTC"/>
  <fact name="cmdline" value="profconv record -e page-faults/period=1/u -o version-1.data ./tree"/>
  <fact name="cpudesc" value="AMD EPYC"/>
  <fact name="hostname" value="example"/>
  <fact name="mode" value="file"/>
  <fact name="nrcpus avail" value="2"/>
  <fact name="nrcpus online" value="2"/>
  <fact name="os release" value="7.3.0-fc-v793"/>
  <fact name="perf version" value="profconv 0.1.0"/>
  <fact name="sample duration" value="1.271 ms"/>
  <fact name="total memory" value="24681188 kB"/>
 </header>
 <events>
  <event id="1" name="page-faults/period=1/u" definition="1:2:u" flags="stacks" cut-at-end-of-copy="63"/>
 </events>
 <summary event="1" samples="161" period="161">
  <function name="reserve_pages" self="39.13" total="39.13"/>
  <function name="leaf" self="37.89" total="37.89"/>
  <function name="mid" self="7.45" total="32.92"/>
  <function name="__libc_start_main_impl" self="2.48" total="60.25"/>
  <function name="run" self="1.86" total="47.20"/>
  <function name="__register_frame_info" self="1.24" total="1.24"/>
  <function name="__tunables_init" self="1.24" total="1.24"/>
  <function name="_dl_aux_init" self="1.24" total="1.24"/>
  <function name="_start" self="0.62" total="60.87"/>
  <function name="_dl_non_dynamic_init" self="0.62" total="1.86"/>
  <function name="__ctype_init" self="0.62" total="0.62"/>
  <function name="__lll_elision_init" self="0.62" total="0.62"/>
  <function name="__memmove_avx512_unaligned_erms" self="0.62" total="0.62"/>
  <function name="__run_exit_handlers" self="0.62" total="0.62"/>
  <function name="__strlen_evex" self="0.62" total="0.62"/>
  <function name="__wcsnlen" self="0.62" total="0.62"/>
  <function name="_int_malloc" self="0.62" total="0.62"/>
  <function name="do_tunable_update_val" self="0.62" total="0.62"/>
  <function name="strchr" self="0.62" total="0.62"/>
  <function name="strspn" self="0.62" total="0.62"/>
  <function name="__libc_start_call_main" self="0.00" total="47.83"/>
  <function name="main" self="0.00" total="47.20"/>
  <function name="recurse" self="0.00" total="12.42"/>
  <function name="inner" self="0.00" total="11.18"/>
  <function name="outer" self="0.00" total="11.18"/>
  <function name="__libc_init_first" self="0.00" total="1.86"/>
  <function name="_dl_new_object" self="0.00" total="1.24"/>
  <function name="frame_dummy" self="0.00" total="1.24"/>
  <function name="__libc_calloc" self="0.00" total="0.62"/>
  <function name="__libc_early_init" self="0.00" total="0.62"/>
  <function name="__libc_setup_tls" self="0.00" total="0.62"/>
  <function name="exit" self="0.00" total="0.62"/>
 </summary>
 <contexts>
  <context id="1" comm="tree" thread="tree" process="tree" pid="25087" tid="25087"/>
 </contexts>
 <objects>
  <object id="1" name="tree" path="/srv/tree" build-id="8696b44507bcffad53273e4001171e43cce9bda7" kind="user"/>
 </objects>
 <frames>
  <frame id="1" name="__ctype_init" start="0x422b0"/>
  <frame id="2" name="__libc_calloc" start="0x177d0"/>
  <frame id="3" name="__libc_early_init" start="0x35c30"/>
  <frame id="4" name="__libc_init_first" start="0x35d00"/>
  <frame id="5" name="__libc_setup_tls" start="0x3b70"/>
  <frame id="6" name="__libc_start_call_main" start="0x1aa0"/>
  <frame id="7" name="__libc_start_main_impl" start="0x2960"/>
  <frame id="8" name="__lll_elision_init" start="0x503f0"/>
  <frame id="9" name="__memmove_avx512_unaligned_erms" start="0x1abc0"/>
  <frame id="10" name="__register_frame_info" start="0x77650"/>
  <frame id="11" name="__run_exit_handlers" start="0x8a20"/>
  <frame id="12" name="__strlen_evex" start="0x2aca0"/>
  <frame id="13" name="__tunables_init" start="0x33a00"/>
  <frame id="14" name="__wcsnlen" start="0x56370"/>
  <frame id="15" name="_dl_aux_init" start="0x344f0"/>
  <frame id="16" name="_dl_new_object" start="0x5e3c0"/>
  <frame id="17" name="_dl_non_dynamic_init" start="0x34690"/>
  <frame id="18" name="_int_malloc" start="0x15490"/>
  <frame id="19" name="_start" start="0x1510"/>
  <frame id="20" name="do_tunable_update_val" start="0x338e0"/>
  <frame id="21" name="exit" start="0x8ce0"/>
  <frame id="22" name="frame_dummy" start="0x1600"/>
  <frame id="23" name="leaf" start="0x16b0" file="/srv/tree.c" line="5"/>
  <frame id="24" name="main" start="0x14f0" file="/srv/tree.c" line="41"/>
  <frame id="25" name="mid" start="0x1700" file="/srv/tree.c" line="19"/>
  <frame id="26" name="mid" start="0x1700" file="/srv/tree.c" line="20"/>
  <frame id="27" name="mid" start="0x1700" file="/srv/tree.c" line="21"/>
  <frame id="28" name="recurse" start="0x1770" file="/srv/tree.c" line="26"/>
  <frame id="29" name="recurse" start="0x1770" file="/srv/tree.c" line="28"/>
  <frame id="30" name="reserve_pages" start="0x1640" file="/srv/pages.h" line="17"/>
  <frame id="31" name="run" start="0x17a0" file="/srv/tree.c" line="33"/>
  <frame id="32" name="run" start="0x17a0" file="/srv/tree.c" line="34"/>
  <frame id="33" name="run" start="0x17a0" file="/srv/tree.c" line="35"/>
  <frame id="34" name="strchr" start="0x189b0"/>
  <frame id="35" name="strspn" start="0x69030"/>
  <frame id="36" name="outer" inlined-into="26" file="/srv/tree.c" line="14"/>
  <frame id="37" name="inner" inlined-into="36" file="/srv/tree.c" line="9"/>
  <frame id="38" name="inner" inlined-into="36" file="/srv/tree.c" line="10"/>
 </frames>
 <locations>
  <location id="1" object="1" offset="0x14ff" frame="24"/>
  <location id="2" object="1" offset="0x1510" frame="19"/>
  <location id="3" object="1" offset="0x1530" frame="19"/>
  <location id="4" object="1" offset="0x1620" frame="22"/>
  <location id="5" object="1" offset="0x1657" frame="30"/>
  <location id="6" object="1" offset="0x16d0" frame="23"/>
  <location id="7" object="1" offset="0x1709" frame="25"/>
  <location id="8" object="1" offset="0x1720" frame="37"/>
  <location id="9" object="1" offset="0x1740" frame="38"/>
  <location id="10" object="1" offset="0x1758" frame="27"/>
  <location id="11" object="1" offset="0x177f" frame="28"/>
  <location id="12" object="1" offset="0x1791" frame="29"/>
  <location id="13" object="1" offset="0x17aa" frame="31"/>
  <location id="14" object="1" offset="0x17b1" frame="32"/>
  <location id="15" object="1" offset="0x17bb" frame="33"/>
  <location id="16" object="1" offset="0x17c4" frame="33"/>
  <location id="17" object="1" offset="0x17cb" frame="33"/>
  <location id="18" object="1" offset="0x1b03" frame="6"/>
  <location id="19" object="1" offset="0x1b0a" frame="6"/>
  <location id="20" object="1" offset="0x2991" frame="7"/>
  <location id="21" object="1" offset="0x2998" frame="7"/>
  <location id="22" object="1" offset="0x29af" frame="7"/>
  <location id="23" object="1" offset="0x29bb" frame="7"/>
  <location id="24" object="1" offset="0x2e31" frame="7"/>
  <location id="25" object="1" offset="0x2fd5" frame="7"/>
  <location id="26" object="1" offset="0x3072" frame="7"/>
  <location id="27" object="1" offset="0x3080" frame="7"/>
  <location id="28" object="1" offset="0x30dc" frame="7"/>
  <location id="29" object="1" offset="0x3134" frame="7"/>
  <location id="30" object="1" offset="0x3146" frame="7"/>
  <location id="31" object="1" offset="0x31dd" frame="7"/>
  <location id="32" object="1" offset="0x31ff" frame="7"/>
  <location id="33" object="1" offset="0x3cf5" frame="5"/>
  <location id="34" object="1" offset="0x8b18" frame="11"/>
  <location id="35" object="1" offset="0x8cf9" frame="21"/>
  <location id="36" object="1" offset="0x1621f" frame="18"/>
  <location id="37" object="1" offset="0x17930" frame="2"/>
  <location id="38" object="1" offset="0x189b0" frame="34"/>
  <location id="39" object="1" offset="0x1ac3a" frame="9"/>
  <location id="40" object="1" offset="0x2aca0" frame="12"/>
  <location id="41" object="1" offset="0x3393f" frame="20"/>
  <location id="42" object="1" offset="0x33ac4" frame="13"/>
  <location id="43" object="1" offset="0x33b0a" frame="13"/>
  <location id="44" object="1" offset="0x344f0" frame="15"/>
  <location id="45" object="1" offset="0x34588" frame="15"/>
  <location id="46" object="1" offset="0x346f2" frame="17"/>
  <location id="47" object="1" offset="0x34706" frame="17"/>
  <location id="48" object="1" offset="0x35c4b" frame="3"/>
  <location id="49" object="1" offset="0x35d24" frame="4"/>
  <location id="50" object="1" offset="0x422b0" frame="1"/>
  <location id="51" object="1" offset="0x5046e" frame="8"/>
  <location id="52" object="1" offset="0x56370" frame="14"/>
  <location id="53" object="1" offset="0x5e3eb" frame="16"/>
  <location id="54" object="1" offset="0x5e408" frame="16"/>
  <location id="55" object="1" offset="0x69030" frame="35"/>
  <location id="56" object="1" offset="0x77650" frame="10"/>
  <location id="57" object="1" offset="0x7765d" frame="10"/>
 </locations>
 <stacks>
  <stack id="1" locations="2"/>
  <stack id="2" locations="3"/>
  <stack id="3" extends="2" locations="20"/>
  <stack id="4" extends="2" locations="21"/>
  <stack id="5" extends="2" locations="22"/>
  <stack id="6" extends="5" locations="44"/>
  <stack id="7" extends="5" locations="45"/>
  <stack id="8" extends="2" locations="23"/>
  <stack id="9" extends="8" locations="42"/>
  <stack id="10" extends="8" locations="43"/>
  <stack id="11" extends="2" locations="24 41"/>
  <stack id="12" extends="2" locations="25"/>
  <stack id="13" extends="2" locations="26"/>
  <stack id="14" extends="13" locations="38"/>
  <stack id="15" extends="13" locations="52"/>
  <stack id="16" extends="13" locations="55"/>
  <stack id="17" extends="2" locations="27"/>
  <stack id="18" extends="2" locations="28 33 39"/>
  <stack id="19" extends="2" locations="29"/>
  <stack id="20" extends="19" locations="48 50"/>
  <stack id="21" extends="19" locations="51"/>
  <stack id="22" extends="2" locations="30 49"/>
  <stack id="23" extends="22" locations="46"/>
  <stack id="24" extends="23" locations="53 40"/>
  <stack id="25" extends="23" locations="54 37 36"/>
  <stack id="26" extends="22" locations="47"/>
  <stack id="27" extends="2" locations="31 4"/>
  <stack id="28" extends="27" locations="56"/>
  <stack id="29" extends="27" locations="57"/>
  <stack id="30" extends="2" locations="32"/>
  <stack id="31" extends="30" locations="18 1"/>
  <stack id="32" extends="31" locations="13"/>
  <stack id="33" extends="32" locations="7 6"/>
  <stack id="34" extends="32" locations="8"/>
  <stack id="35" extends="32" locations="9 6"/>
  <stack id="36" extends="32" locations="10"/>
  <stack id="37" extends="31" locations="14 11 11 12 6"/>
  <stack id="38" extends="31" locations="15"/>
  <stack id="39" extends="31" locations="16"/>
  <stack id="40" extends="31" locations="17"/>
  <stack id="41" extends="30" locations="19 35 34"/>
  <stack id="42" locations="5"/>
 </stacks>
 <entries>
  <entry event="1" context="1" stack="1" samples="1" period="1"/>
  <entry event="1" context="1" stack="3" samples="1" period="1"/>
  <entry event="1" context="1" stack="4" samples="1" period="1"/>
  <entry event="1" context="1" stack="6" samples="1" period="1"/>
  <entry event="1" context="1" stack="7" samples="1" period="1"/>
  <entry event="1" context="1" stack="9" samples="1" period="1"/>
  <entry event="1" context="1" stack="10" samples="1" period="1"/>
  <entry event="1" context="1" stack="11" samples="1" period="1"/>
  <entry event="1" context="1" stack="12" samples="1" period="1"/>
  <entry event="1" context="1" stack="14" samples="1" period="1"/>
  <entry event="1" context="1" stack="15" samples="1" period="1"/>
  <entry event="1" context="1" stack="16" samples="1" period="1"/>
  <entry event="1" context="1" stack="17" samples="1" period="1"/>
  <entry event="1" context="1" stack="18" samples="1" period="1"/>
  <entry event="1" context="1" stack="20" samples="1" period="1"/>
  <entry event="1" context="1" stack="21" samples="1" period="1"/>
  <entry event="1" context="1" stack="24" samples="1" period="1"/>
  <entry event="1" context="1" stack="25" samples="1" period="1"/>
  <entry event="1" context="1" stack="26" samples="1" period="1"/>
  <entry event="1" context="1" stack="28" samples="1" period="1"/>
  <entry event="1" context="1" stack="29" samples="1" period="1"/>
  <entry event="1" context="1" stack="33" samples="30" period="30"/>
  <entry event="1" context="1" stack="34" samples="7" period="7"/>
  <entry event="1" context="1" stack="35" samples="11" period="11"/>
  <entry event="1" context="1" stack="36" samples="5" period="5"/>
  <entry event="1" context="1" stack="37" samples="20" period="20"/>
  <entry event="1" context="1" stack="38" samples="1" period="1"/>
  <entry event="1" context="1" stack="39" samples="1" period="1"/>
  <entry event="1" context="1" stack="40" samples="1" period="1"/>
  <entry event="1" context="1" stack="41" samples="1" period="1"/>
  <entry event="1" context="1" stack="42" samples="63" period="63"/>
 </entries>
</profile>
