include(GoogleTest)

function(lwsim_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE . ../lib)
  target_compile_definitions(${name} PRIVATE
    LWSIM_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  # The library does the work, and tests are slow to optimise.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE
    lwsim::cli lwsim::testing absl::strings nlohmann_json::nlohmann_json GTest::gmock_main
    lwsim_allocator)
  lwsim_compile_by_folder(${name} check engine locks logs report run sim workload)
  target_precompile_headers(${name} PRIVATE test_support.h)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES)
endfunction()

lwsim_test(native_test
  cli/cli_test.cc
  engine/allocation_test.cc
  engine/clog_test.cc
  engine/proc_array_test.cc
  engine/table_test.cc
  engine/wal_buffer_test.cc
  kit/designs_test.cc
  locks/real_threads_test.cc
  report/trace_test.cc
  run/options_test.cc
  run/search_test.cc
  run/sweep_test.cc
  stats/lock_stats_test.cc
  workload/native_run_test.cc)

# ThreadSanitizer cannot follow fibers.
if(NOT LWSIM_SANITIZERS MATCHES thread)
  lwsim_test(sim_test
    check/checker_test.cc
    check/faulty_locks_test.cc
    check/remedies_test.cc
    check/structures_test.cc
    check/wal_protocols_test.cc
    engine/schedules_test.cc
    engine/wal_schedules_test.cc
    kit/lock_trials_test.cc
    locks/atomic_lwlock_test.cc
    locks/spin_delay_test.cc
    locks/spin_lwlock_test.cc
    sim/caches_test.cc
    sim/cores_test.cc
    sim/machine_file_test.cc
    sim/simulate_test.cc
    workload/self_check_test.cc
    workload/simulated_run_test.cc
    workload/storage_test.cc
    workload/switches_test.cc)
  lwsim_test(tools_test
    logs/dialect_test.cc
    logs/log_reader_test.cc
    report/compare_test.cc
    report/json_reader_test.cc
    report/plots_test.cc
    report/report_test.cc)
  target_link_libraries(tools_test PRIVATE absl::flat_hash_map ZLIB::ZLIB)
endif()

if(LWSIM_BUILD_PROGRAMS)
  # A script exits with 77 if it lacks Chromium or GNU parallel.
  function(lwsim_script_test name script argument)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${argument})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endfunction()
  set(program $<TARGET_FILE:lwsim_main>)
  lwsim_script_test(Programs.ReadAndCompareLogs logs/commands_test.sh ${program})
endif()
if(LWSIM_BUILD_PROGRAMS AND NOT LWSIM_SANITIZERS)
  add_test(NAME Validate.WhatDoesNotDependOnTiming
           COMMAND lwsim_main validate --quick pg2011 pg9.4 pg9.6 pg18)
  lwsim_script_test(Programs.BehaveAsAUserSeesThem programs_test.sh
                    $<TARGET_FILE_DIR:lwsim_main>)
  lwsim_script_test(Report.IsDrawnInChromium report/browser_test.sh ${program})
  lwsim_script_test(Sweep.SurvivesAKillAndAFullDisk cli/resume_test.sh ${program})
  lwsim_script_test(Sweep.GivesTheSameResultsThroughGnuParallel cli/parallel_test.sh
                    ${program})
endif()

include(logs/Fuzzer.cmake)
