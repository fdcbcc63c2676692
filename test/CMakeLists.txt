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
  target_precompile_headers(${name} PRIVATE test_support.h)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

file(GLOB tools CONFIGURE_DEPENDS cli/*_test.cc logs/*_test.cc report/*_test.cc run/sweep*_test.cc)
lwsim_test(tools_test ${tools})
file(GLOB native CONFIGURE_DEPENDS engine/*_test.cc stats/*_test.cc)
list(FILTER native EXCLUDE REGEX schedules_test)
lwsim_test(native_test ${native}
  kit/designs_test.cc
  locks/real_threads_test.cc
  run/options_test.cc
  run/search_test.cc
  workload/native_run_test.cc)

# ThreadSanitizer cannot follow fibers.
if(NOT LWSIM_SANITIZERS MATCHES thread)
  file(GLOB simulated CONFIGURE_DEPENDS check/*_test.cc engine/*schedules_test.cc)
  lwsim_test(sim_test ${simulated}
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
endif()

if(LWSIM_BUILD_PROGRAMS AND NOT LWSIM_SANITIZERS)
  add_test(NAME Validate.WhatDoesNotDependOnTiming
           COMMAND lwsim_main validate --quick pg2011 pg9.4 pg9.6 pg18)
  add_test(NAME Programs.BehaveAsAUserSeesThem
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs_test.sh
                   $<TARGET_FILE_DIR:lwsim_main>)
endif()

include(logs/Logs.cmake OPTIONAL)
include(report/Report.cmake OPTIONAL)
