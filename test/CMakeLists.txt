include(GoogleTest)

function(lwsim_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE . ../lib)
  target_compile_definitions(${name} PRIVATE
    LWSIM_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  # The library does the work, and tests are slow to optimise.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE
    lwsim::cli lwsim_tools lwsim::testing absl::strings nlohmann_json::nlohmann_json GTest::gmock_main
    lwsim_allocator)
  lwsim_compile_folders(${name})
  target_precompile_headers(${name} PRIVATE test_support.h)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES)
endfunction()

# Those that use real threads. ThreadSanitizer cannot follow fibers.
lwsim_sources_in(native_tests cli config engine/access engine/xact native run run/sweep stats)
list(APPEND native_tests
  engine/allocation_test.cc
  engine/wal/wal_buffer_test.cc
  formats/trace_test.cc
  kit/designs_test.cc
  locks/real_threads_test.cc
  workload/native_run_test.cc)
lwsim_test(native_test ${native_tests})

if(NOT LWSIM_SANITIZERS MATCHES thread)
  file(GLOB_RECURSE other_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
  list(REMOVE_ITEM other_tests ${native_tests})
  lwsim_test(other_test ${other_tests})
  target_link_libraries(other_test PRIVATE absl::flat_hash_map ZLIB::ZLIB lwsim::archive)
endif()

add_test(NAME Layers.IncludesPointDown COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.sh)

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
