include(GoogleTest)

if(LWSIM_SANITIZERS MATCHES thread)
  # Those that use real threads. ThreadSanitizer cannot follow fibers.
  lwsim_sources_in(tests native run/sweep stats)
  list(APPEND tests
    cli/cli_test.cc
    engine/access/table_test.cc
    engine/allocation_test.cc
    engine/wal/wal_buffer_test.cc
    engine/xact/clog_test.cc
    engine/xact/proc_array_test.cc
    formats/trace_test.cc
    kit/designs_test.cc
    locks/real_threads_test.cc
    workload/mixed_workload_test.cc
    workload/native_run_test.cc)
else()
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
endif()

add_executable(unit_tests ${tests})
target_include_directories(unit_tests PRIVATE . ../lib)
target_compile_definitions(unit_tests PRIVATE LWSIM_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
# The library does the work, and tests are slow to optimise.
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE
  lwsim::cli lwsim_tools lwsim::testing absl::flat_hash_map absl::strings
  nlohmann_json::nlohmann_json GTest::gmock_main ZLIB::ZLIB lwsim::archive lwsim_allocator)
lwsim_compile_folders(unit_tests WITH_SUBFOLDERS)
target_precompile_headers(unit_tests PRIVATE test_support.h)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

add_test(NAME Layers.IncludesPointDown COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.sh)
add_test(NAME Names.NoTwoTypesShareOne COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/names_test.sh)

if(LWSIM_BUILD_PROGRAMS)
  # A script exits with 77 if it lacks Chromium or GNU parallel.
  function(lwsim_script_test name script argument)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${argument})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endfunction()
  set(program $<TARGET_FILE:lwsim_main>)
  lwsim_script_test(Golden.ResultsAreUnchanged golden/golden_test.sh ${program})
  lwsim_script_test(Programs.ReadAndCompareLogs logs/commands_test.sh ${program})
endif()
if(LWSIM_BUILD_PROGRAMS AND NOT LWSIM_SANITIZERS)
  add_test(NAME Validate.WhatDoesNotDependOnTiming
           COMMAND lwsim_main validate --quick pg2011 pg9.4 pg9.6 pg18)
  # A simulation repeats itself, so the fitted rates and counts must stay within their
  # targets. ProcArrayLock's share of the blocking is near the edge of its own, so that a
  # change of layout can move it in or out.
  add_test(NAME Validate.TheFittedCellsOfHaas2011
           COMMAND lwsim_main validate --quick haas-2011-u-c1 haas-2011-u-c32 haas-2011-u-c80)
  set_tests_properties(Validate.TheFittedCellsOfHaas2011 PROPERTIES
    PASS_REGULAR_EXPRESSION "[1-9][0-9]* targets met. [01] missed"
    FAIL_REGULAR_EXPRESSION "[0-9]%  MISS")
  lwsim_script_test(Report.IsDrawnInChromium report/html/browser_test.sh ${program})
  lwsim_script_test(Sweep.SurvivesAKillAndAFullDisk cli/resume_test.sh ${program})
  lwsim_script_test(Sweep.GivesTheSameResultsThroughGnuParallel cli/parallel_test.sh
                    ${program})
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} programs/*_test.sh)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    lwsim_script_test(Programs.${name} ${script} $<TARGET_FILE_DIR:lwsim_main>)
  endforeach()
endif()

include(logs/Fuzzer.cmake)
include(sql/Fuzzer.cmake)
