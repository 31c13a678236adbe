<?xml version="1.0" encoding="UTF-8"?>
<profile version="2" detail="lines">
 <events>
  <event id="1" name="page-faults/period=1/u" definition="1:2:u" flags="stacks" cut-at-end-of-copy="63"/>
 </events>
 <runs>
  <run id="1" hash="0xbc577732b2be4f73" count="1" flags="measured" elapsed="2413842" system="2220000" cpu-wait="616159" peak-memory="1622016" cpu-model="AMD EPYC" cores="2" kernel="7.3.0-fc-v793">
   <label key="program" value="tree"/>
  </run>
 </runs>
 <summary event="1" samples="184" period="184">
  <function name="reserve_pages" self="33.70" total="33.70"/>
  <function name="leaf" self="33.15" total="33.15"/>
  <function name="mid" self="6.52" total="28.80"/>
  <function name="_dl_relocate_object" self="2.72" total="4.35"/>
  <function name="_dl_start" self="2.17" total="21.20"/>
  <function name="dl_main" self="2.17" total="17.39"/>
  <function name="__libc_early_init" self="2.17" total="4.35"/>
  <function name="_dl_map_object_from_fd" self="2.17" total="3.26"/>
  <function name="run" self="1.63" total="41.30"/>
  <function name="_start" self="1.09" total="64.67"/>
  <function name="__x86_cacheinfo_ifunc" self="1.09" total="1.09"/>
  <function name="_dl_allocate_tls_storage" self="1.09" total="1.09"/>
  <function name="__init_misc" self="0.54" total="1.09"/>
  <function name="__pthread_tunables_init" self="0.54" total="1.09"/>
  <function name="__GI___tunables_init" self="0.54" total="0.54"/>
  <function name="__ctype_init" self="0.54" total="0.54"/>
  <function name="__getrlimit" self="0.54" total="0.54"/>
  <function name="__internal_atexit" self="0.54" total="0.54"/>
  <function name="__lll_elision_init" self="0.54" total="0.54"/>
  <function name="__strnlen_ifunc" self="0.54" total="0.54"/>
  <function name="__strrchr_evex" self="0.54" total="0.54"/>
  <function name="__tunable_get_val@plt" self="0.54" total="0.54"/>
  <function name="__unregister_atfork" self="0.54" total="0.54"/>
  <function name="_dl_init_paths" self="0.54" total="0.54"/>
  <function name="_dl_load_cache_lookup" self="0.54" total="0.54"/>
  <function name="_dl_process_pt_gnu_property" self="0.54" total="0.54"/>
  <function name="_dl_setup_hash" self="0.54" total="0.54"/>
  <function name="do_lookup_x" self="0.54" total="0.54"/>
  <function name="handle_amd" self="0.54" total="0.54"/>
  <function name="memset" self="0.54" total="0.54"/>
  <function name="strcmp" self="0.54" total="0.54"/>
  <function name="__libc_start_main@@GLIBC_2.34" self="0.00" total="42.39"/>
  <function name="__libc_start_call_main" self="0.00" total="41.85"/>
  <function name="main" self="0.00" total="41.30"/>
  <function name="_dl_start_final" self="0.00" total="19.02"/>
  <function name="_dl_sysdep_start" self="0.00" total="18.48"/>
  <function name="recurse" self="0.00" total="10.87"/>
  <function name="inner" self="0.00" total="9.78"/>
  <function name="outer" self="0.00" total="9.78"/>
  <function name="_dl_map_object" self="0.00" total="3.80"/>
  <function name="_dl_catch_exception" self="0.00" total="3.26"/>
  <function name="_dl_map_object_deps" self="0.00" total="3.26"/>
  <function name="openaux" self="0.00" total="3.26"/>
  <function name="__pthread_early_init" self="0.00" total="2.17"/>
  <function name="elf_dynamic_do_Rela" self="0.00" total="2.17"/>
  <function name="elf_get_dynamic_info" self="0.00" total="2.17"/>
  <function name="elf_machine_rela" self="0.00" total="1.63"/>
  <function name="_dl_init" self="0.00" total="1.09"/>
  <function name="_dl_start_user" self="0.00" total="1.09"/>
  <function name="call_init" self="0.00" total="1.09"/>
  <function name="init_cacheinfo" self="0.00" total="1.09"/>
  <function name="init_tls" self="0.00" total="1.09"/>
  <function name="rtld_setup_main_map" self="0.00" total="1.09"/>
  <function name="__cxa_finalize" self="0.00" total="0.54"/>
  <function name="__do_global_dtors_aux" self="0.00" total="0.54"/>
  <function name="__run_exit_handlers" self="0.00" total="0.54"/>
  <function name="_dl_call_fini" self="0.00" total="0.54"/>
  <function name="_dl_fini" self="0.00" total="0.54"/>
  <function name="_dl_lookup_symbol_x" self="0.00" total="0.54"/>
  <function name="_dl_map_segments" self="0.00" total="0.54"/>
  <function name="call_init_paths" self="0.00" total="0.54"/>
  <function name="dl_init_cacheinfo" self="0.00" total="0.54"/>
  <function name="dl_platform_init" self="0.00" total="0.54"/>
  <function name="dl_vdso_vsym" self="0.00" total="0.54"/>
  <function name="elf_machine_lazy_rel" self="0.00" total="0.54"/>
  <function name="exit" self="0.00" total="0.54"/>
  <function name="init_cpu_features.constprop.0" self="0.00" total="0.54"/>
  <function name="resolve_map" self="0.00" total="0.54"/>
  <function name="rtld_timer_start" self="0.00" total="0.54"/>
  <function name="setup_vdso" self="0.00" total="0.54"/>
  <function name="setup_vdso_pointers" self="0.00" total="0.54"/>
  <function name="strnlen_ifunc_selector" self="0.00" total="0.54"/>
  <function name="tunable_is_name" self="0.00" total="0.54"/>
 </summary>
 <contexts>
  <context id="1" run="1" comm="tree" thread="tree" process="tree" pid="4519" tid="4519"/>
 </contexts>
 <objects>
  <object id="1" name="ld-linux-x86-64.so.2" path="/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" build-id="7ebc65e52f2bbea498b4040fa92f7238377aaba9" kind="user"/>
  <object id="2" name="libc.so.6" path="/usr/lib/x86_64-linux-gnu/libc.so.6" build-id="93ac61ec5a8eb1396f9fbd350e3169a558528a40" kind="user"/>
  <object id="3" name="tree" path="/srv/tree" build-id="2f4af423f15a346e84291e07ed6672c0f36875af" kind="user"/>
 </objects>
 <frames>
  <frame id="1" name="__GI___tunables_init" start="0x13970" file="./elf/dl-tunables.c" line="294"/>
  <frame id="2" name="__ctype_init" start="0x35360" file="./ctype/ctype-info.c" line="31"/>
  <frame id="3" name="__cxa_finalize" start="0x3df40" file="./stdlib/cxa_finalize.c" line="106"/>
  <frame id="4" name="__do_global_dtors_aux" start="0x1120"/>
  <frame id="5" name="__getrlimit" start="0xfd7e0" file="../sysdeps/unix/sysv/linux/getrlimit64.c" line="38"/>
  <frame id="6" name="__init_misc" start="0x108a40" file="./misc/init-misc.c" line="31"/>
  <frame id="7" name="__init_misc" start="0x108a40" file="./misc/init-misc.c" line="33"/>
  <frame id="8" name="__internal_atexit" start="0x3de50" file="./stdlib/cxa_atexit.c" line="43"/>
  <frame id="9" name="__libc_early_init" start="0x14fee0" file="./elf/libc_early_init.c" line="33"/>
  <frame id="10" name="__libc_early_init" start="0x14fee0" file="./elf/libc_early_init.c" line="35"/>
  <frame id="11" name="__libc_early_init" start="0x14fee0" file="./elf/libc_early_init.c" line="38"/>
  <frame id="12" name="__libc_early_init" start="0x14fee0" file="./elf/libc_early_init.c" line="41"/>
  <frame id="13" name="__libc_early_init" start="0x14fee0" file="./elf/libc_early_init.c" line="44"/>
  <frame id="14" name="__libc_start_call_main" start="0x271d0" file="../sysdeps/nptl/libc_start_call_main.h" line="58"/>
  <frame id="15" name="__libc_start_call_main" start="0x271d0" file="../sysdeps/nptl/libc_start_call_main.h" line="74"/>
  <frame id="16" name="__libc_start_main@@GLIBC_2.34" start="0x27280" file="../csu/libc-start.c" line="312"/>
  <frame id="17" name="__libc_start_main@@GLIBC_2.34" start="0x27280" file="../csu/libc-start.c" line="360"/>
  <frame id="18" name="__lll_elision_init" start="0x85b10" file="../sysdeps/unix/sysv/linux/x86/elision-conf.c" line="113"/>
  <frame id="19" name="__pthread_tunables_init" start="0x8b9b0" file="./nptl/pthread_mutex_conf.c" line="50"/>
  <frame id="20" name="__pthread_tunables_init" start="0x8b9b0" file="./nptl/pthread_mutex_conf.c" line="51"/>
  <frame id="21" name="__run_exit_handlers" start="0x3e3f0" file="./stdlib/exit.c" line="116"/>
  <frame id="22" name="__strnlen_ifunc" start="0x9f550" file="../sysdeps/x86_64/multiarch/strnlen.c" line="31"/>
  <frame id="23" name="__strrchr_evex" start="0x16a640" file="../sysdeps/x86_64/multiarch/strrchr-evex.S" line="78"/>
  <frame id="24" name="__tunable_get_val@plt" start="0x262c0"/>
  <frame id="25" name="__unregister_atfork" start="0xd45e0" file="./posix/register-atfork.c" line="82"/>
  <frame id="26" name="__x86_cacheinfo_ifunc" start="0xb0a60" file="../sysdeps/x86/cacheinfo.c" line="86"/>
  <frame id="27" name="_dl_allocate_tls_storage" start="0x113a0" file="../elf/dl-tls.c" line="482"/>
  <frame id="28" name="_dl_call_fini" start="0x10e0" file="./elf/dl-call_fini.c" line="43"/>
  <frame id="29" name="_dl_catch_exception" start="0x183b0" file="./elf/dl-error-skeleton.c" line="208"/>
  <frame id="30" name="_dl_fini" start="0x46d0" file="./elf/dl-fini.c" line="114"/>
  <frame id="31" name="_dl_init" start="0x4a90" file="./elf/dl-init.c" line="121"/>
  <frame id="32" name="_dl_init_paths" start="0x6170" file="./elf/dl-load.c" line="758"/>
  <frame id="33" name="_dl_load_cache_lookup" start="0x134c0" file="./elf/dl-cache.c" line="430"/>
  <frame id="34" name="_dl_lookup_symbol_x" start="0x9970" file="./elf/dl-lookup.c" line="776"/>
  <frame id="35" name="_dl_map_object" start="0x7eb0" file="./elf/dl-load.c" line="2139"/>
  <frame id="36" name="_dl_map_object" start="0x7eb0" file="./elf/dl-load.c" line="2272"/>
  <frame id="37" name="_dl_map_object_deps" start="0x2270" file="./elf/dl-deps.c" line="232"/>
  <frame id="38" name="_dl_map_object_from_fd" start="0x65d0" file="./elf/dl-load.c" line="1146"/>
  <frame id="39" name="_dl_map_object_from_fd" start="0x65d0" file="./elf/dl-load.c" line="1268"/>
  <frame id="40" name="_dl_map_object_from_fd" start="0x65d0" file="./elf/dl-load.c" line="1281"/>
  <frame id="41" name="_dl_map_object_from_fd" start="0x65d0" file="./elf/dl-load.c" line="1379"/>
  <frame id="42" name="_dl_map_object_from_fd" start="0x65d0" file="./elf/dl-load.c" line="1473"/>
  <frame id="43" name="_dl_process_pt_gnu_property" start="0x6570" file="./elf/dl-load.c" line="876"/>
  <frame id="44" name="_dl_relocate_object" start="0xdc20" file="./elf/dl-reloc.c" line="301"/>
  <frame id="45" name="_dl_setup_hash" start="0x104b0" file="./elf/dl-setup_hash.c" line="28"/>
  <frame id="46" name="_dl_start" start="0x1b770" file="./elf/rtld.c" line="522"/>
  <frame id="47" name="_dl_start" start="0x1b770" file="./elf/rtld.c" line="550"/>
  <frame id="48" name="_dl_start" start="0x1b770" file="./elf/rtld.c" line="566"/>
  <frame id="49" name="_dl_start" start="0x1b770" file="./elf/rtld.c" line="584"/>
  <frame id="50" name="_dl_start_user" start="0x1ab78"/>
  <frame id="51" name="_dl_sysdep_start" start="0x1a2d0" file="../sysdeps/unix/sysv/linux/dl-sysdep.c" line="110"/>
  <frame id="52" name="_dl_sysdep_start" start="0x1a2d0" file="../sysdeps/unix/sysv/linux/dl-sysdep.c" line="118"/>
  <frame id="53" name="_dl_sysdep_start" start="0x1a2d0" file="../sysdeps/unix/sysv/linux/dl-sysdep.c" line="140"/>
  <frame id="54" name="_start" start="0x1080"/>
  <frame id="55" name="_start" start="0x1ab70"/>
  <frame id="56" name="call_init" start="0x4950" file="./elf/dl-init.c" line="26"/>
  <frame id="57" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="1741"/>
  <frame id="58" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="1766"/>
  <frame id="59" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="1796"/>
  <frame id="60" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="1799"/>
  <frame id="61" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="1803"/>
  <frame id="62" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="2012"/>
  <frame id="63" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="2087"/>
  <frame id="64" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="2352"/>
  <frame id="65" name="dl_main" start="0x1bfc0" file="./elf/rtld.c" line="2427"/>
  <frame id="66" name="do_lookup_x" start="0x8d60" file="./elf/dl-lookup.c" line="348"/>
  <frame id="67" name="exit" start="0x3e680" file="./stdlib/exit.c" line="146"/>
  <frame id="68" name="handle_amd" start="0x14620" file="../sysdeps/x86/dl-cacheinfo.h" line="333"/>
  <frame id="69" name="init_cpu_features.constprop.0" start="0x15690" file="../sysdeps/x86/cpu-features.c" line="703"/>
  <frame id="70" name="init_tls" start="0x1b520" file="./elf/rtld.c" line="789"/>
  <frame id="71" name="leaf" start="0x11e0" file="/srv/tree.c" line="5"/>
  <frame id="72" name="main" start="0x1060" file="/srv/tree.c" line="41"/>
  <frame id="73" name="memset" start="0x21900" file="../sysdeps/x86_64/multiarch/../multiarch/memset-vec-unaligned-erms.S" line="252"/>
  <frame id="74" name="mid" start="0x1230" file="/srv/tree.c" line="19"/>
  <frame id="75" name="mid" start="0x1230" file="/srv/tree.c" line="20"/>
  <frame id="76" name="mid" start="0x1230" file="/srv/tree.c" line="21"/>
  <frame id="77" name="openaux" start="0x2230" file="./elf/dl-deps.c" line="64"/>
  <frame id="78" name="recurse" start="0x12a0" file="/srv/tree.c" line="26"/>
  <frame id="79" name="recurse" start="0x12a0" file="/srv/tree.c" line="28"/>
  <frame id="80" name="reserve_pages" start="0x1170" file="/srv/pages.h" line="17"/>
  <frame id="81" name="run" start="0x12d0" file="/srv/tree.c" line="33"/>
  <frame id="82" name="run" start="0x12d0" file="/srv/tree.c" line="34"/>
  <frame id="83" name="run" start="0x12d0" file="/srv/tree.c" line="35"/>
  <frame id="84" name="strcmp" start="0x224a0" file="../sysdeps/x86_64/multiarch/../multiarch/strcmp-sse2.S" line="160"/>
  <frame id="85" name="__pthread_early_init" inlined-into="13" file="../sysdeps/nptl/pthread_early_init.h" line="33"/>
  <frame id="86" name="__pthread_early_init" inlined-into="13" file="../sysdeps/nptl/pthread_early_init.h" line="54"/>
  <frame id="87" name="__pthread_early_init" inlined-into="13" file="../sysdeps/nptl/pthread_early_init.h" line="57"/>
  <frame id="88" name="_dl_map_segments" inlined-into="39" file="./dl-map-segments.h" line="176"/>
  <frame id="89" name="_dl_start_final" inlined-into="49" file="./elf/rtld.c" line="478"/>
  <frame id="90" name="_dl_start_final" inlined-into="49" file="./elf/rtld.c" line="497"/>
  <frame id="91" name="call_init" inlined-into="56" file="./elf/dl-init.c" line="74"/>
  <frame id="92" name="call_init_paths" inlined-into="61" file="./dl-main.h" line="112"/>
  <frame id="93" name="dl_init_cacheinfo" inlined-into="69" file="../sysdeps/x86/dl-cacheinfo.h" line="773"/>
  <frame id="94" name="dl_platform_init" inlined-into="52" file="../sysdeps/x86_64/dl-machine.h" line="206"/>
  <frame id="95" name="elf_dynamic_do_Rela" inlined-into="44" file="./elf/do-rel.h" line="99"/>
  <frame id="96" name="elf_dynamic_do_Rela" inlined-into="44" file="./elf/do-rel.h" line="147"/>
  <frame id="97" name="elf_dynamic_do_Rela" inlined-into="44" file="./elf/do-rel.h" line="169"/>
  <frame id="98" name="elf_get_dynamic_info" inlined-into="40" file="./elf/get-dynamic-info.h" line="45"/>
  <frame id="99" name="elf_get_dynamic_info" inlined-into="40" file="./elf/get-dynamic-info.h" line="84"/>
  <frame id="100" name="elf_get_dynamic_info" inlined-into="58" file="./get-dynamic-info.h" line="45"/>
  <frame id="101" name="elf_get_dynamic_info" inlined-into="58" file="./get-dynamic-info.h" line="85"/>
  <frame id="102" name="init_cacheinfo" inlined-into="26" file="../sysdeps/x86/cacheinfo.h" line="61"/>
  <frame id="103" name="init_cacheinfo" inlined-into="26" file="../sysdeps/x86/cacheinfo.h" line="80"/>
  <frame id="104" name="outer" inlined-into="75" file="/srv/tree.c" line="14"/>
  <frame id="105" name="rtld_setup_main_map" inlined-into="57" file="./elf/rtld.c" line="1153"/>
  <frame id="106" name="rtld_setup_main_map" inlined-into="57" file="./elf/rtld.c" line="1271"/>
  <frame id="107" name="rtld_timer_start" inlined-into="46" file="./elf/rtld.c" line="84"/>
  <frame id="108" name="setup_vdso" inlined-into="59" file="./setup-vdso.h" line="37"/>
  <frame id="109" name="setup_vdso_pointers" inlined-into="60" file="../sysdeps/unix/sysv/linux/dl-vdso-setup.h" line="30"/>
  <frame id="110" name="strnlen_ifunc_selector" inlined-into="22" file="../sysdeps/x86_64/multiarch/ifunc-avx2.h" line="40"/>
  <frame id="111" name="tunable_is_name" inlined-into="1" file="./elf/dl-tunables.h" line="140"/>
  <frame id="112" name="dl_vdso_vsym" inlined-into="109" file="../sysdeps/unix/sysv/linux/dl-vdso.h" line="52"/>
  <frame id="113" name="elf_machine_lazy_rel" inlined-into="95" file="../sysdeps/x86_64/dl-machine.h" line="534"/>
  <frame id="114" name="elf_machine_rela" inlined-into="96" file="../sysdeps/x86_64/dl-machine.h" line="271"/>
  <frame id="115" name="elf_machine_rela" inlined-into="97" file="../sysdeps/x86_64/dl-machine.h" line="462"/>
  <frame id="116" name="inner" inlined-into="104" file="/srv/tree.c" line="9"/>
  <frame id="117" name="inner" inlined-into="104" file="/srv/tree.c" line="10"/>
  <frame id="118" name="resolve_map" inlined-into="114" file="./elf/dl-reloc.c" line="170"/>
 </frames>
 <locations>
  <location id="1" object="1" offset="0x1129" frame="28"/>
  <location id="2" object="1" offset="0x2260" frame="77"/>
  <location id="3" object="1" offset="0x25c9" frame="37"/>
  <location id="4" object="1" offset="0x486d" frame="30"/>
  <location id="5" object="1" offset="0x4a1d" frame="91"/>
  <location id="6" object="1" offset="0x4b03" frame="31"/>
  <location id="7" object="1" offset="0x623e" frame="32"/>
  <location id="8" object="1" offset="0x6570" frame="43"/>
  <location id="9" object="1" offset="0x6a00" frame="88"/>
  <location id="10" object="1" offset="0x6aee" frame="38"/>
  <location id="11" object="1" offset="0x6df9" frame="98"/>
  <location id="12" object="1" offset="0x7078" frame="99"/>
  <location id="13" object="1" offset="0x72b2" frame="41"/>
  <location id="14" object="1" offset="0x7906" frame="42"/>
  <location id="15" object="1" offset="0x80c4" frame="36"/>
  <location id="16" object="1" offset="0x81e2" frame="35"/>
  <location id="17" object="1" offset="0x8d66" frame="66"/>
  <location id="18" object="1" offset="0x9a97" frame="34"/>
  <location id="19" object="1" offset="0xdda7" frame="44"/>
  <location id="20" object="1" offset="0xddcc" frame="44"/>
  <location id="21" object="1" offset="0xe011" frame="113"/>
  <location id="22" object="1" offset="0xe3a4" frame="118"/>
  <location id="23" object="1" offset="0xe6b4" frame="115"/>
  <location id="24" object="1" offset="0x104b0" frame="45"/>
  <location id="25" object="1" offset="0x113f6" frame="27"/>
  <location id="26" object="1" offset="0x113fd" frame="27"/>
  <location id="27" object="1" offset="0x13608" frame="33"/>
  <location id="28" object="1" offset="0x13a34" frame="111"/>
  <location id="29" object="1" offset="0x1465b" frame="68"/>
  <location id="30" object="1" offset="0x16176" frame="93"/>
  <location id="31" object="1" offset="0x18410" frame="29"/>
  <location id="32" object="1" offset="0x1a2f2" frame="51"/>
  <location id="33" object="1" offset="0x1a303" frame="94"/>
  <location id="34" object="1" offset="0x1a34e" frame="53"/>
  <location id="35" object="1" offset="0x1ab70" frame="55"/>
  <location id="36" object="1" offset="0x1ab77" frame="55"/>
  <location id="37" object="1" offset="0x1ab9f" frame="50"/>
  <location id="38" object="1" offset="0x1b5db" frame="70"/>
  <location id="39" object="1" offset="0x1b7ad" frame="47"/>
  <location id="40" object="1" offset="0x1b7c9" frame="107"/>
  <location id="41" object="1" offset="0x1ba07" frame="48"/>
  <location id="42" object="1" offset="0x1ba13" frame="48"/>
  <location id="43" object="1" offset="0x1bc90" frame="89"/>
  <location id="44" object="1" offset="0x1bccb" frame="90"/>
  <location id="45" object="1" offset="0x1c6a8" frame="105"/>
  <location id="46" object="1" offset="0x1c726" frame="106"/>
  <location id="47" object="1" offset="0x1cbd1" frame="100"/>
  <location id="48" object="1" offset="0x1ce18" frame="108"/>
  <location id="49" object="1" offset="0x1d550" frame="112"/>
  <location id="50" object="1" offset="0x1d7f0" frame="92"/>
  <location id="51" object="1" offset="0x1db14" frame="62"/>
  <location id="52" object="1" offset="0x1de38" frame="64"/>
  <location id="53" object="1" offset="0x1df4e" frame="65"/>
  <location id="54" object="1" offset="0x1e620" frame="101"/>
  <location id="55" object="1" offset="0x1eb1b" frame="63"/>
  <location id="56" object="1" offset="0x21932" frame="73"/>
  <location id="57" object="1" offset="0x224b6" frame="84"/>
  <location id="58" object="2" offset="0x262c0" frame="24"/>
  <location id="59" object="2" offset="0x27249" frame="14"/>
  <location id="60" object="2" offset="0x27250" frame="15"/>
  <location id="61" object="2" offset="0x272aa" frame="16"/>
  <location id="62" object="2" offset="0x27304" frame="17"/>
  <location id="63" object="2" offset="0x35360" frame="2"/>
  <location id="64" object="2" offset="0x3de7a" frame="8"/>
  <location id="65" object="2" offset="0x3e098" frame="3"/>
  <location id="66" object="2" offset="0x3e55c" frame="21"/>
  <location id="67" object="2" offset="0x3e699" frame="67"/>
  <location id="68" object="2" offset="0x85b8e" frame="18"/>
  <location id="69" object="2" offset="0x8b9b0" frame="19"/>
  <location id="70" object="2" offset="0x8b9db" frame="20"/>
  <location id="71" object="2" offset="0x9f550" frame="110"/>
  <location id="72" object="2" offset="0xb0a60" frame="102"/>
  <location id="73" object="2" offset="0xb0ab6" frame="103"/>
  <location id="74" object="2" offset="0xd45e0" frame="25"/>
  <location id="75" object="2" offset="0xfd7e0" frame="5"/>
  <location id="76" object="2" offset="0x108a40" frame="6"/>
  <location id="77" object="2" offset="0x108a62" frame="7"/>
  <location id="78" object="2" offset="0x14fee0" frame="9"/>
  <location id="79" object="2" offset="0x14fefb" frame="10"/>
  <location id="80" object="2" offset="0x14ff0b" frame="12"/>
  <location id="81" object="2" offset="0x14ff11" frame="11"/>
  <location id="82" object="2" offset="0x14ff1d" frame="85"/>
  <location id="83" object="2" offset="0x14ff61" frame="86"/>
  <location id="84" object="2" offset="0x14ff9d" frame="87"/>
  <location id="85" object="2" offset="0x16a640" frame="23"/>
  <location id="86" object="3" offset="0x106f" frame="72"/>
  <location id="87" object="3" offset="0x1080" frame="54"/>
  <location id="88" object="3" offset="0x10a0" frame="54"/>
  <location id="89" object="3" offset="0x1146" frame="4"/>
  <location id="90" object="3" offset="0x1187" frame="80"/>
  <location id="91" object="3" offset="0x1200" frame="71"/>
  <location id="92" object="3" offset="0x1239" frame="74"/>
  <location id="93" object="3" offset="0x1250" frame="116"/>
  <location id="94" object="3" offset="0x1270" frame="117"/>
  <location id="95" object="3" offset="0x1288" frame="76"/>
  <location id="96" object="3" offset="0x12af" frame="78"/>
  <location id="97" object="3" offset="0x12c1" frame="79"/>
  <location id="98" object="3" offset="0x12da" frame="81"/>
  <location id="99" object="3" offset="0x12e1" frame="82"/>
  <location id="100" object="3" offset="0x12eb" frame="83"/>
  <location id="101" object="3" offset="0x12f4" frame="83"/>
  <location id="102" object="3" offset="0x12fb" frame="83"/>
 </locations>
 <stacks>
  <stack id="1" locations="15 10"/>
  <stack id="2" locations="35"/>
  <stack id="3" locations="36"/>
  <stack id="4" extends="3" locations="39"/>
  <stack id="5" extends="3" locations="40"/>
  <stack id="6" extends="3" locations="41"/>
  <stack id="7" extends="3" locations="42"/>
  <stack id="8" extends="3" locations="43 24"/>
  <stack id="9" extends="3" locations="44"/>
  <stack id="10" extends="9" locations="32 28"/>
  <stack id="11" extends="9" locations="33 30 29"/>
  <stack id="12" extends="9" locations="34"/>
  <stack id="13" extends="12" locations="45"/>
  <stack id="14" extends="12" locations="46 8"/>
  <stack id="15" extends="12" locations="47"/>
  <stack id="16" extends="12" locations="48"/>
  <stack id="17" extends="12" locations="49 18 17"/>
  <stack id="18" extends="12" locations="50 7"/>
  <stack id="19" extends="12" locations="51 3 31 2"/>
  <stack id="20" extends="19" locations="15"/>
  <stack id="21" extends="20" locations="9 56"/>
  <stack id="22" extends="20" locations="11"/>
  <stack id="23" extends="20" locations="12"/>
  <stack id="24" extends="20" locations="13"/>
  <stack id="25" extends="20" locations="14 57"/>
  <stack id="26" extends="19" locations="16 27"/>
  <stack id="27" extends="12" locations="52"/>
  <stack id="28" extends="27" locations="19"/>
  <stack id="29" extends="27" locations="20"/>
  <stack id="30" extends="27" locations="21 71"/>
  <stack id="31" extends="27" locations="22"/>
  <stack id="32" extends="27" locations="23"/>
  <stack id="33" extends="32" locations="72"/>
  <stack id="34" extends="32" locations="73"/>
  <stack id="35" extends="12" locations="53"/>
  <stack id="36" extends="35" locations="68"/>
  <stack id="37" extends="35" locations="78"/>
  <stack id="38" extends="35" locations="79 63"/>
  <stack id="39" extends="35" locations="80"/>
  <stack id="40" extends="35" locations="81"/>
  <stack id="41" extends="35" locations="82 75"/>
  <stack id="42" extends="35" locations="83"/>
  <stack id="43" extends="35" locations="84"/>
  <stack id="44" extends="43" locations="69"/>
  <stack id="45" extends="43" locations="70 58"/>
  <stack id="46" extends="12" locations="54"/>
  <stack id="47" extends="12" locations="55 38"/>
  <stack id="48" extends="47" locations="25"/>
  <stack id="49" extends="47" locations="26"/>
  <stack id="50" locations="37 6 5"/>
  <stack id="51" extends="50" locations="76"/>
  <stack id="52" extends="50" locations="77 85"/>
  <stack id="53" locations="87"/>
  <stack id="54" locations="88"/>
  <stack id="55" extends="54" locations="61 64"/>
  <stack id="56" extends="54" locations="62"/>
  <stack id="57" extends="56" locations="59 86"/>
  <stack id="58" extends="57" locations="98"/>
  <stack id="59" extends="58" locations="92 91"/>
  <stack id="60" extends="58" locations="93"/>
  <stack id="61" extends="58" locations="94 91"/>
  <stack id="62" extends="58" locations="95"/>
  <stack id="63" extends="57" locations="99 96 96 97 91"/>
  <stack id="64" extends="57" locations="100"/>
  <stack id="65" extends="57" locations="101"/>
  <stack id="66" extends="57" locations="102"/>
  <stack id="67" extends="56" locations="60 67 66 4 1 89 65 74"/>
  <stack id="68" locations="90"/>
 </stacks>
 <entries>
  <entry event="1" context="1" stack="1" samples="1" period="1"/>
  <entry event="1" context="1" stack="2" samples="1" period="1"/>
  <entry event="1" context="1" stack="4" samples="1" period="1"/>
  <entry event="1" context="1" stack="5" samples="1" period="1"/>
  <entry event="1" context="1" stack="6" samples="1" period="1"/>
  <entry event="1" context="1" stack="7" samples="1" period="1"/>
  <entry event="1" context="1" stack="8" samples="1" period="1"/>
  <entry event="1" context="1" stack="10" samples="1" period="1"/>
  <entry event="1" context="1" stack="11" samples="1" period="1"/>
  <entry event="1" context="1" stack="13" samples="1" period="1"/>
  <entry event="1" context="1" stack="14" samples="1" period="1"/>
  <entry event="1" context="1" stack="15" samples="1" period="1"/>
  <entry event="1" context="1" stack="16" samples="1" period="1"/>
  <entry event="1" context="1" stack="17" samples="1" period="1"/>
  <entry event="1" context="1" stack="18" samples="1" period="1"/>
  <entry event="1" context="1" stack="21" samples="1" period="1"/>
  <entry event="1" context="1" stack="22" samples="1" period="1"/>
  <entry event="1" context="1" stack="23" samples="1" period="1"/>
  <entry event="1" context="1" stack="24" samples="1" period="1"/>
  <entry event="1" context="1" stack="25" samples="1" period="1"/>
  <entry event="1" context="1" stack="26" samples="1" period="1"/>
  <entry event="1" context="1" stack="28" samples="2" period="2"/>
  <entry event="1" context="1" stack="29" samples="2" period="2"/>
  <entry event="1" context="1" stack="30" samples="1" period="1"/>
  <entry event="1" context="1" stack="31" samples="1" period="1"/>
  <entry event="1" context="1" stack="33" samples="1" period="1"/>
  <entry event="1" context="1" stack="34" samples="1" period="1"/>
  <entry event="1" context="1" stack="36" samples="1" period="1"/>
  <entry event="1" context="1" stack="37" samples="1" period="1"/>
  <entry event="1" context="1" stack="38" samples="1" period="1"/>
  <entry event="1" context="1" stack="39" samples="1" period="1"/>
  <entry event="1" context="1" stack="40" samples="1" period="1"/>
  <entry event="1" context="1" stack="41" samples="1" period="1"/>
  <entry event="1" context="1" stack="42" samples="1" period="1"/>
  <entry event="1" context="1" stack="44" samples="1" period="1"/>
  <entry event="1" context="1" stack="45" samples="1" period="1"/>
  <entry event="1" context="1" stack="46" samples="1" period="1"/>
  <entry event="1" context="1" stack="48" samples="1" period="1"/>
  <entry event="1" context="1" stack="49" samples="1" period="1"/>
  <entry event="1" context="1" stack="51" samples="1" period="1"/>
  <entry event="1" context="1" stack="52" samples="1" period="1"/>
  <entry event="1" context="1" stack="53" samples="1" period="1"/>
  <entry event="1" context="1" stack="55" samples="1" period="1"/>
  <entry event="1" context="1" stack="59" samples="30" period="30"/>
  <entry event="1" context="1" stack="60" samples="7" period="7"/>
  <entry event="1" context="1" stack="61" samples="11" period="11"/>
  <entry event="1" context="1" stack="62" samples="5" period="5"/>
  <entry event="1" context="1" stack="63" samples="20" period="20"/>
  <entry event="1" context="1" stack="64" samples="1" period="1"/>
  <entry event="1" context="1" stack="65" samples="1" period="1"/>
  <entry event="1" context="1" stack="66" samples="1" period="1"/>
  <entry event="1" context="1" stack="67" samples="1" period="1"/>
  <entry event="1" context="1" stack="68" samples="62" period="62"/>
 </entries>
</profile>
